"""The order in which a run takes its URLs."""

from crawlsift.analysis.result import Analysis
from crawlsift.frontier.budget import PageBudget
from crawlsift.page import Page, Role
from crawlsift.request import Candidate, Task


class Course:
    """Breadth-first. A focused crawl and a recrawl each override a part of this."""

    lookahead = 32
    """How many of a host's URLs may be chosen at once."""
    most_unjudged = 8
    """Verdicts come later than answers. So many of a host's pages are fetched on trust."""
    size_at_start = 0
    """Bytes of the archive that do not count against the size limit."""
    rejudges_links = False
    """Whether a known link can gain by being found again."""
    counts_all_runs = True
    """Whether the page limits are the collection's, as opposed to this run's."""

    def __init__(self, budget: PageBudget) -> None:
        self.budget = budget

    def place(
        self, found: list[Candidate], source: Task, analysis: Analysis | None
    ) -> list[Candidate]:
        """Give URLs their places in the queue. ``analysis`` is that of the page that names them."""
        return found

    def spends_budget(self, task: Task, page: Page) -> bool:
        return is_new_page(task, page)

    def advance(self, now: float, *, is_idle: bool) -> bool:
        """Release more work if it is time. Return whether any may still come."""
        return False

    def end(self, *, is_interrupted: bool) -> None:
        """Called when a run ends in good order."""


def is_new_page(task: Task, page: Page) -> bool:
    return page.role is Role.PAGE and page.has_content and not task.is_revisit
