"""What a summary says of the collection's own WARCs that are gone."""

from crawlsift.events import DamagedInput
from crawlsift.store.collection import Collection

_REMEDY = (
    "the captures that were there cannot be replayed or exported as WARC; restore the file, or"
    " crawl into a new collection"
)


def missing_archives(collection: Collection) -> list[DamagedInput]:
    damage = []
    for name, (size, recorded) in collection.archives.losses().items():
        what = "is missing" if size is None else f"is cut short, at {size:,} of {recorded:,} bytes"
        damage.append(DamagedInput(name, size or 0, f"this WARC {what}, and {_REMEDY}"))
    return damage
