"""What the model of meanings makes of a page's skimmed passages."""

from dataclasses import dataclass

from crawlsift.analysis.problems.meaning import MEANINGS, MeaningModel
from crawlsift.analysis.problems.skim import PROSE_OF_A_LONG_PAGE, Passage, Place, Skim
from crawlsift.page import Kind


@dataclass(frozen=True, slots=True)
class Reading:
    passages: list[Passage]
    chances: dict[Kind | None, list[float]]
    """For each passage, the probability that it is a notice of that kind."""

    def meaning(self, kind: Kind, least_chance: float = 0.5) -> list[Passage]:
        """Return such passages, the likeliest first."""
        chances = self.chances[kind]
        rows = [row for row, chance in enumerate(chances) if chance >= least_chance]
        return [self.passages[row] for row in sorted(rows, key=lambda row: -chances[row])]


def read_passages(skim: Skim, model: MeaningModel) -> Reading:
    """A long page that is a notice says so in its title or a heading."""
    passages = skim.passages
    if skim.prose_length >= PROSE_OF_A_LONG_PAGE:
        passages = [passage for passage in passages if passage.place is not Place.TEXT]
    columns = model.chances([passage.text for passage in passages]).T.tolist()
    return Reading(passages, dict(zip(MEANINGS, columns, strict=True)))
