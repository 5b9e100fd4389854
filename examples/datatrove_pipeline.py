"""crawlsift as the reader of a datatrove pipeline, in place of WarcReader and Trafilatura.

Run it as `python datatrove_pipeline.py WARC_FOLDER OUTPUT_FOLDER`. Either may be a URL of fsspec's.
It needs `pip install datatrove orjson`.
"""

import sys

from datatrove.executor import LocalPipelineExecutor
from datatrove.pipeline.readers.base import BaseDiskReader
from datatrove.pipeline.writers import JsonlWriter

import crawlsift

METADATA = ("url", "fetched_at", "title", "lang", "author", "date")


class CrawlsiftReader(BaseDiskReader):
    """Gives the main text of each ok page, and counts the others by their reason."""

    name = "crawlsift"

    def read_file(self, filepath):
        # datatrove runs a task on each core already. A file that cannot be read to its end raises,
        # and so its task is not marked as completed.
        pages = crawlsift.audit(self.data_folder.resolve_paths(filepath), workers=0)
        for page in pages:
            if reason := reason_to_drop(page):
                self.stat_update(f"dropped_{reason}")
            else:
                record = page.to_dict()
                wanted = {name: record[name] for name in ("id", "text", *METADATA)}
                yield self.get_document_from_dict(wanted, filepath, page.id)
        self.stat_update("damage", value=len(pages.summary["damage"]))


def reason_to_drop(page):
    if not page.ok:
        return next((p.kind for p in page.problems if p.makes_junk), page.reason or page.outcome)
    if page.noindex:
        return "noindex"
    if page.duplicate_of:
        return "duplicate"
    return None if page.text else "no_text"


if __name__ == "__main__":
    warcs, output = sys.argv[1:]
    pipeline = [
        CrawlsiftReader(warcs, glob_pattern="*.warc*"),
        # datatrove's filters and deduplication go here.
        JsonlWriter(f"{output}/pages"),
    ]
    LocalPipelineExecutor(pipeline, tasks=1, logging_dir=f"{output}/logs").run()
