"""What a recrawl and ``export --since`` call a change, where pages vary by themselves."""

import uuid
from collections import Counter
from datetime import UTC, datetime
from itertools import count

from tests.jobs.test_recrawl import CAPTCHA
from tests.support.prose import article, prose
from tests.support.running import exported, run_crawl, run_recrawl
from tests.support.server import reply


class Club:
    """Each page ends in what ``footer`` returns at that request."""

    def __init__(self, serve, folder, footer, pages=2, **options):
        self.names = [f"/{number}" for number in range(pages)]
        self.folder, self.footer, self.terms = folder, footer, {}
        self.site = serve(dict.fromkeys(self.names, self._page) | {"/": article("", *self.names)})
        run_crawl(self.site.url, collection=folder, **options)

    def changed(self, **options):
        """Recrawl, and return the pages that it and the export agree to call changed."""
        self.site.requests.clear()
        since = datetime.now(UTC).isoformat()
        again = run_recrawl(self.folder, **options)
        self.extra_requests = len(self.site.targets) - len(again.pages)
        changes = exported(self.folder, "--since", since)
        found = again.summary["recrawl"]
        assert (found["changed"], found["unchanged"]) == (
            len(changes),
            len(self.names) + 1 - len(changes),
        )
        return sorted(record["url"].removeprefix(self.site.origin) for record in changes)

    def _page(self, request):
        lines = (self.terms.get(request.target, ""), prose(request.target), self.footer())
        return article(request.target, extra="".join(f"<p>{line}</p>" for line in lines))


def test_a_clock_is_no_change_and_needs_no_second_request(serve, tmp_path):
    club = Club(serve, tmp_path, lambda: f"This page was made at {datetime.now(UTC).isoformat()}.")
    assert (club.changed(), club.extra_requests) == ([], 0)
    assert all("was made at" in record["text"] for record in exported(tmp_path)[1:])


def test_edits_that_look_volatile_are_changes(serve, tmp_path):
    edits = [
        ("Applications close on {}.", "3 March", "17 April"),
        ("The pool is open from {}.", "12:00", "11:30"),
        ("The card is good for {} visits.", 12, 6),
        ("Pay to the account {}.", "DE89370400440532013000", "DE02120300000000202051"),
    ]
    club = Club(serve, tmp_path, lambda: f"Your request has the id {uuid.uuid4()}.", pages=6)
    for version in (0, 1):
        for name, (line, *values) in zip(club.names, edits, strict=False):
            club.terms[name] = line.format(values[version])
        assert club.changed() == club.names[:4]
    assert club.changed() == []


def test_what_varies_is_learnt_for_the_site_and_for_later_runs(serve, tmp_path, store):
    def footer():
        return f"Your request has the id {uuid.uuid4()}."

    club = Club(serve, tmp_path, footer, pages=30, store=store)
    assert club.changed() == []
    assert 3 <= club.extra_requests < 15
    assert (club.changed(), club.extra_requests) == ([], 0)


def test_a_counter_hides_no_figure_of_its_wording(serve, tmp_path):
    visits = count(100)
    club = Club(serve, tmp_path, lambda: f"We allow {next(visits)} visits a year.", pages=5)
    assert club.changed() == []
    for allowed in (12, 6):
        club.terms["/4"] = f"We allow {allowed} visits a year."
        assert club.changed() == ["/4"]


def test_the_second_request_is_outside_the_page_limit(serve, tmp_path):
    visits = count(100)
    club = Club(serve, tmp_path, lambda: f"This page has had {next(visits)} readers.")
    assert (club.changed(page_limit=3), club.extra_requests) == ([], 2)


def test_a_page_stays_changed_if_the_second_request_fails(serve, tmp_path):
    club = Club(serve, tmp_path, lambda: "This page has had 7 readers.", pages=1)
    club.footer, page, asked = lambda: "This page has had 8 readers.", club._page, Counter()

    def once(request):
        asked.update([request.target])
        return page(request) if asked[request.target] == 1 else reply(status=503)

    club.site.routes["/0"] = once
    assert (club.changed(), club.extra_requests) == (["/0"], 1)


def test_second_requests_do_not_blunt_the_sense_for_walls(serve, tmp_path):
    visits = count(100)
    club = Club(serve, tmp_path, lambda: f"{next(visits)} readers.", pages=60)
    answered = count()
    club.site.routes |= dict.fromkeys(
        club.names, lambda request: club._page(request) if next(answered) < 20 else CAPTCHA
    )
    assert any("answers with walls" in notice.message for notice in run_recrawl(tmp_path).notices)
