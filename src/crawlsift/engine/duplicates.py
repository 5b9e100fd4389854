"""Putting each good page into a group of duplicates, whose head is its earliest page.

Only heads are in the index, so a new page is compared with a few candidates however many pages,
and however many copies of one, the collection holds.
"""

from crawlsift.analysis.duplicates import FrameOf, are_duplicates, have_other_pictures
from crawlsift.analysis.site_frame import SiteFrame
from crawlsift.page import Page
from crawlsift.store.collection import Collection
from crawlsift.store.duplicates import DuplicateTable, Signature
from crawlsift.store.omissions import MergedPages
from crawlsift.store.rows import Row
from crawlsift.urls import duplicate_key
from crawlsift.values import changed


def settle_groups(collection: Collection) -> None:
    """Group the pages that have no group, or got it before their sites were known in full."""
    collection.sites.forget_frames()
    collection.duplicates.dissolve_provisional()
    for page in collection.duplicates.unassigned():
        assign_group(collection, page, is_final=True)


def assign_group(collection: Collection, page: Page, *, is_final: bool = False) -> Page:
    """Return a stored, ok page with its ``duplicate_of``."""
    table = collection.duplicates
    own = table.signature(page.id)

    def frame_of(compared: Page) -> SiteFrame:
        if not is_final:
            table.mark_provisional(own)
        return collection.sites.frame_of(compared)

    with table.locked(own):
        head = _find_head(table, page, own, frame_of)
        if head is not None and (head.fetched_us, head.seq) < (own.fetched_us, own.seq):
            collection.omissions.leave_out(MergedPages(head.page.id, head.key, own.seq))
            return changed(page, duplicate_of=head.page.id if head.key != own.key else None)
        former = head.page.id if head else None
        collection.omissions.leave_out(MergedPages(page.id, own.key, own.seq, former))
        table.index_head(own)
    return changed(page, duplicate_of=None) if page.duplicate_of else page


def _find_head(table: DuplicateTable, page: Page, own: Signature, frame_of: FrameOf) -> Row | None:
    canonical = duplicate_key(page.canonical) if page.canonical else own.key
    candidates = table.candidates(own)
    # A page without text can only be known by its bytes.
    lookups: list[tuple[str, str | int | None]] = [("id", candidates.group_with_same_bytes)]
    if page.text:
        lookups.append(("id", candidates.group_with_same_text))
        lookups.append(("id", table.of_key(canonical) if canonical != own.key else None))
        lookups += [("seq", seq) for seq in candidates.heads_sharing_bands]
    tried = {own.seq}
    for number, (column, value) in enumerate(lookups):
        head = table.head(column, value) if value else None
        if head is None or head.seq in tried:
            continue
        tried.add(head.seq)
        other = head.uncorrected  # Copies stay copies when a person corrects the text of one.
        pictures_differ = have_other_pictures(page, own.pictures, head.pictures)
        has_same_bytes = number == 0 and other.text == page.text and not pictures_differ
        is_hinted = canonical == head.key or other.canonical == page.url
        if has_same_bytes or are_duplicates(
            page, other, is_canonical=is_hinted, pictures_differ=pictures_differ, frame_of=frame_of
        ):
            return head
    return None
