"""DokuWiki and MediaWiki with seeded articles. The current text of each is a real page."""

import os
import random
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import parse_qsl

from benchmarks.loss.real.hosting import PHP, PHP_PACKAGES, php_site, require, run, truth_of
from benchmarks.loss.scoring import Truth
from benchmarks.loss.writing import Writer

_DOKUWIKI = Path("/usr/share/dokuwiki")
_DOKUWIKI_DATA = "pages attic media media_attic meta media_meta cache index locks tmp log"
# Without `indexdelay`, new pages ask not to be indexed for five days.
_DOKUWIKI_SETTINGS = """<?php
$conf['savedir'] = __DIR__;
$conf['indexdelay'] = 0;
$conf['updatecheck'] = 0;
$conf['dnslookups'] = 0;
"""
_MEDIAWIKI = Path("/usr/share/mediawiki")


def _articles(chance: random.Random, front_page: str, count: int) -> dict[str, str]:
    """Text that both wikis read alike: a tree of articles with cross-links, stubs and red links."""
    write = Writer(chance, "en")
    names = [front_page, *(write.name() for _ in range(count))]
    articles = {}
    for index, name in enumerate(names):
        is_stub = index % 5 == 4
        blocks = [write.sentence()] if is_stub else [write.paragraph() for _ in range(3)]
        linked = [*names[2 * index + 1 : 2 * index + 3], chance.choice(names)]
        linked += [write.name()] * (index % 4 == 0)
        articles[name] = "\n\n".join([*blocks, "See also " + ", ".join(f"[[{n}]]" for n in linked)])
    return articles


@contextmanager
def dokuwiki(seed: int) -> Iterator[Truth]:
    require(PHP_PACKAGES | {"dokuwiki": str(_DOKUWIKI)})
    articles = _articles(random.Random(f"dokuwiki {seed}"), "start", 60)

    def identify(target: str) -> str | None:
        path, _, query = target.partition("?")
        fields = dict(parse_qsl(query))
        is_article = path in ("/", "/doku.php") and set(fields) <= {"id"}
        return fields.get("id", "start") if is_article else None

    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name in _DOKUWIKI_DATA.split():
            (folder / name).mkdir()
        for name, text in articles.items():
            (folder / "pages" / f"{name.lower()}.txt").write_text(f"====== {name} ======\n{text}")
        (folder / "local.php").write_text(_DOKUWIKI_SETTINGS)
        (folder / "first.php").write_text("<?php define('DOKU_CONF', __DIR__ . '/');")
        with php_site(_DOKUWIKI, folder, "-d", f"auto_prepend_file={folder}/first.php") as site:
            yield truth_of(site, ["/"], {name.lower(): "" for name in articles}, identify)


def _mediawiki_page(target: str) -> str | None:
    path, _, query = target.partition("?")
    fields = dict(parse_qsl(query))
    name = fields.pop("title", path.removeprefix("/index.php/"))
    return None if fields else name


@contextmanager
def mediawiki(seed: int) -> Iterator[Truth]:
    require(
        PHP_PACKAGES | {"mediawiki": str(_MEDIAWIKI), "php-sqlite3": "/usr/share/doc/php-sqlite3"}
    )
    articles = _articles(random.Random(f"mediawiki {seed}"), "Main_Page", 30)
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        settings = folder / "LocalSettings.php"
        environment = os.environ | {"MW_CONFIG_FILE": str(settings)}
        for name, text in articles.items():
            (folder / f"{name}.txt").write_text(text)
        with php_site(_MEDIAWIKI, folder, env=environment) as site:
            run(
                *(*PHP, _MEDIAWIKI / "maintenance/install.php", "--dbtype=sqlite"),
                *(f"--dbpath={folder}", f"--confpath={folder}", f"--server={site.origin}"),
                *("--scriptpath=", "--skins=Vector", "--pass=only-on-loopback", "Notes", "Admin"),
                env=environment,
            )
            with settings.open("a") as file:
                file.write(f"$wgCacheDirectory = '{folder}/cache';\n$wgJobRunRate = 0;\n")
            importer = _MEDIAWIKI / "maintenance/importTextFiles.php"
            run(*PHP, importer, "--overwrite", *sorted(folder.glob("*.txt")), env=environment)
            yield truth_of(site, ["/"], dict.fromkeys(articles, ""), _mediawiki_page)
