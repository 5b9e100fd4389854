"""What comparing texts makes of real manuals whose fingerprints agree.

    python -m benchmarks.replicas_texts /usr/share/doc/debian-handbook/html/*/

Each folder becomes a site. Skipping is simulated: the shared pages come in a random order.
"""

import random
import sys
import tempfile
from pathlib import Path

from crawlsift import audit
from crawlsift.features.mirrors.detection import detect
from crawlsift.features.mirrors.queries import MirrorQueries
from crawlsift.features.mirrors.suspicion import SpotChecks, Trial
from crawlsift.features.mirrors.texts import TextComparison
from crawlsift.store.collection import Collection
from tests.support.archives import warc_record
from tests.support.server import reply

DRAWS = 20


def collect(folders, scratch):
    with (scratch / "sites.warc").open("wb") as archive:
        for number, folder in enumerate(folders):
            for file in sorted(folder.rglob("*.html")):
                url = f"http://site{number}.test/{file.relative_to(folder)}"
                archive.write(warc_record(url, reply(file.read_bytes())))
    for _ in audit(scratch / "sites.warc", collection=scratch / "c"):
        pass
    return scratch / "c"


def pages_lost(roots, pages, chance):
    """Return how many differing pages stay skipped, or None if the copy is crawled whole."""
    rest = iter(chance.sample(pages, len(pages)))
    trial, checks, lost = Trial(*roots), SpotChecks(), 0
    for path, fingerprints, differs in rest:
        trial.add(path, fingerprints, texts_differ=differs)
        if trial.is_confirmed or trial.is_acquitted:
            break
    for _, _, differs in rest if trial.is_confirmed else ():
        if checks.is_due() and differs:
            return None
        lost += differs
    return lost if trial.is_confirmed else None


def main(folders):
    with (
        tempfile.TemporaryDirectory() as scratch,
        Collection.open_to_read(collect(folders, Path(scratch))) as collection,
    ):
        texts, chance = TextComparison(collection), random.Random(0)
        similar = [f for f in detect(list(MirrorQueries(collection).sites())) if f.is_replica]
        print("| Pair | Pages | Differing | Listed | Runs that skip | Lost in such a run |")
        for finding in similar:
            one, other = roots = finding.comparison.roots
            ours, theirs = (s.pages(r.prefix) for s, r in zip(finding.sites, roots, strict=True))
            pages = [
                (path, (ours[path], theirs[path]), texts.differ(one.url + path, other.url + path))
                for path in sorted(ours.keys() & theirs.keys())
                if None not in (ours[path], theirs[path])
            ]
            runs = [pages_lost(roots, pages, chance) for _ in range(DRAWS)]
            losses = [lost for lost in runs if lost is not None]
            print(
                f"| {' '.join(folders[int(root.host[4:-5])].name for root in roots)}",
                len(pages),
                sum(differs for _, _, differs in pages),
                texts.verified(finding).is_replica,
                f"{len(losses)} of {DRAWS}",
                f"{sum(losses) / max(len(losses), 1):.1f} |",
                sep=" | ",
            )


if __name__ == "__main__":
    main(list(map(Path, sys.argv[1:])))
