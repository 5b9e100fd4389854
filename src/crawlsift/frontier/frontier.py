"""The frontier of one run: the stored queue, with everything that decides about its URLs."""

from crawlsift.capture import Reason
from crawlsift.features.forms.plugin import FormWatch
from crawlsift.features.mirrors.plugin import MirrorWatch
from crawlsift.frontier.changes import Tracker
from crawlsift.frontier.links import Discovery
from crawlsift.frontier.plugin import Economies, Economy
from crawlsift.frontier.plugins.traps import TrapWatch
from crawlsift.frontier.plugins.url_rules import UrlRuleWatch
from crawlsift.frontier.priority import Course
from crawlsift.frontier.robots_cache import RobotsCache
from crawlsift.frontier.scope import Scope
from crawlsift.options.declarations import Options
from crawlsift.options.settings import secrets_of
from crawlsift.store.collection import Collection


class Frontier:
    def __init__(
        self, collection: Collection, options: Options, course: Course, *, has_new_seeds: bool
    ) -> None:
        """Bring what earlier runs left in line with this command."""
        self.collection = collection
        self.options = options
        self.course, self.budget = course, course.budget
        self.scope = Scope(collection.seeds.all())
        self.discovery = Discovery(collection, self.scope, course, secrets_of(options))
        if has_new_seeds:
            collection.queue.reopen_all()
            self.discovery.apply_changed_scope()
        if has_new_seeds or collection.is_shared:  # Whoever brought them may have died since.
            self.discovery.add_seeds()
        self._lift_restrictions()
        self.tracker = Tracker(collection, renders_all=options.browser == "always")
        self.robots = RobotsCache(collection, options)
        self.traps = TrapWatch(collection, self.discovery.probe_at)
        self.forms = FormWatch(collection, options, self.traps)
        self.economies = Economies(collection, self.scope, self._economies())
        collection.hosts.wake_all()
        collection.commit()

    def catch_up_on_budget(self) -> None:
        """Count the pages that other runs have stored meanwhile."""
        if self.budget.is_limited and self.collection.is_shared and self.course.counts_all_runs:
            self.budget.recount(self.collection.seeds.pages())

    def _lift_restrictions(self) -> None:
        """Queue again what was skipped for want of a flag that is given now."""
        if self.options.allow_private:
            self.collection.queue.reopen_all(f"{Reason.PRIVATE_ADDRESS} ")
        if secrets_of(self.options):  # Without them, robots.txt may have been refused as well.
            self.collection.hosts.expire_robots()
        for host in self.options.ignore_robots:
            self.collection.queue.reopen_all(f"{Reason.ROBOTS} {host}")
            self.collection.hosts.forget_crawl_delay(host)

    def _economies(self) -> list[Economy]:
        collection = self.collection
        economies: list[Economy] = [self.traps, self.forms, UrlRuleWatch(collection)]
        if self.options.skip_mirrors:
            keep, request = self.options.keep_site, self.discovery.request_soon
            economies.append(MirrorWatch(collection, keep=keep, request=request))
        else:
            collection.queue.reopen_all("mirror ")
        return economies
