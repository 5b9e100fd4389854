"""What a page's verdict and text would be under another model, once it is audited again."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice
from typing import NamedTuple

from crawlsift.analysis.corrections import major_kinds
from crawlsift.analysis.reading import Reading
from crawlsift.analysis.safety import analyze_safely
from crawlsift.analysis.settings import AnalysisSettings
from crawlsift.analysis.soft_errors import SiteContext, judge_in_site
from crawlsift.analysis.template import learn_site_template, strip_template
from crawlsift.analysis.trained import TrainedModel
from crawlsift.analysis.trained.terms import profile_of
from crawlsift.engine.recorder import read_site
from crawlsift.page import Kind, Page, Problem, Severity
from crawlsift.store.collection import Collection
from crawlsift.store.model_changes import PageChange
from crawlsift.store.rereading import reading_of
from crawlsift.store.rows import Row
from crawlsift.store.sites import TEMPLATE_SAMPLE
from crawlsift.store.spellings import Note
from crawlsift.urls import origin_of

_LONGEST_QUOTE = 160


class _Trial(NamedTuple):
    row: Row
    kinds: frozenset[Kind]
    old_text: str
    new_text: str
    """Like the other, the model's own: with the site's template, and without corrections."""

    @property
    def is_ok(self) -> bool:
        return not any(Problem(kind, Severity.MAJOR, 1, ()).makes_junk for kind in self.kinds)

    @property
    def differs(self) -> bool:
        return self.kinds != major_kinds(self.row.page) or self.old_text != self.new_text


class Comparison:
    """It analyses a page under the model that judged it and under the new one, and lays the
    difference on its record. So what a user's detectors or lists found is not put down to a model.
    """

    def __init__(self, collection: Collection, model: TrainedModel) -> None:
        self.unread = 0
        self._collection, self._model = collection, model
        self._thresholds = _thresholds_of(collection)
        self._site = lru_cache(maxsize=1)(lambda origin: read_site(collection, origin))

    def of_origin(
        self, origin: str | None, rows: Iterable[Row], *, are_all: bool
    ) -> Iterator[PageChange]:
        """Other texts make another template, which takes out a block that all pages gain."""
        trials = map(self._trial, rows)
        first = list(islice(trials, TEMPLATE_SAMPLE))
        old = new = self._collection.omissions.repeated_blocks(origin)
        is_telling = are_all or len(first) == TEMPLATE_SAMPLE
        if origin and is_telling and any(trial.differs for trial in first):
            new = learn_site_template({t.row.key: t.new_text for t in first if t.is_ok})
        for trial in chain(first, trials):
            change = _change(trial, *self._texts(trial, old, new))
            if change.changes_verdict or change.changes_text:
                yield change

    def _trial(self, row: Row) -> _Trial:
        kinds, text = major_kinds(row.page), row.uncorrected.text or ""
        reading = self._reading(row)
        if reading is None or not self._can_differ(reading):
            return _Trial(row, kinds, text, text)
        old, new = (self._judged(row, reading, model) for model in (reading.model, self._model))
        if row.correction.problems is None:
            before, after = major_kinds(old), major_kinds(new)
            kinds = kinds - (before - after) | (after - before)
        return _Trial(row, kinds, old.text or "", new.text or "")

    def _reading(self, row: Row) -> Reading | None:
        if not row.uncorrected.model:  # It is no HTML page, and no model has a say.
            return None
        reading = reading_of(self._collection, row, keep_repeated=True)
        self.unread += reading is None
        return reading

    def _can_differ(self, reading: Reading) -> bool:
        if reading.model.name == self._model.name:
            return False
        subject = reading.html_page().subject()
        profile = profile_of(subject.document, subject.url)
        return reading.model.reaches(profile) or self._model.reaches(profile)

    def _judged(self, row: Row, reading: Reading, model: TrainedModel) -> Page:
        settings = AnalysisSettings(
            thresholds=self._thresholds,
            favor=reading.favor,
            selectors=reading.selectors,
            model=model,
            with_sketch=False,
        )
        analysis, own, site = analyze_safely(reading.capture, settings), row.page, SiteContext()
        # A revisit was read from its original, which may have had another URL.
        page = replace(
            analysis.page, id=own.id, url=own.url, seed=own.seed, fetched_at=own.fetched_at
        )
        if origin := origin_of(row.key):
            lookalikes = self._collection.sites.lookalikes(origin, row.uncorrected)
            site = replace(self._site(origin), lookalikes=lookalikes)
        threshold = self._thresholds.get(Kind.ERROR, 0.0)
        return judge_in_site(replace(analysis, page=page), site, threshold=threshold)

    def _texts(self, trial: _Trial, old: frozenset[int], new: frozenset[int]) -> tuple[str, str]:
        """Return the text before and after, under these two templates."""
        row = trial.row
        if not (row.page.ok and trial.is_ok):
            old = new = frozenset()
        is_touched = trial.old_text != trial.new_text or old != new
        if row.has_corrected_text and is_touched and (reading := self._reading(row)):
            return _text(reading, old), _text(replace(reading, model=self._model), new)
        return strip_template(trial.old_text, old), strip_template(trial.new_text, new)


def _text(reading: Reading, template: frozenset[int]) -> str:
    context = replace(reading.capture.context, template=template)
    return replace(reading, capture=replace(reading.capture, context=context)).extraction().text


def _change(trial: _Trial, old_text: str, new_text: str) -> PageChange:
    page, origin = trial.row.page, origin_of(trial.row.key)
    old, new = (Counter(filter(str.strip, text.split("\n"))) for text in (old_text, new_text))
    return PageChange(
        id=page.id,
        url=page.url,
        site=f"{origin}/" if origin else "file:",
        before=sorted(map(str, major_kinds(page))),
        after=sorted(map(str, trial.kinds)),
        added=list(map(_quote, (new - old).elements())),
        dropped=list(map(_quote, (old - new).elements())),
    )


def _quote(block: str) -> str:
    return block if len(block) <= _LONGEST_QUOTE else f"{block[: _LONGEST_QUOTE - 1]}…"


def _thresholds_of(collection: Collection) -> dict[Kind, float]:
    given = (collection.notes.get(Note.JUDGING_FLAGS) or {}).get("--threshold", "")
    pairs = (word.split("=") for word in given.split())
    return {Kind(kind): float(score) for kind, score in pairs}
