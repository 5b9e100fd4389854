"""Small audited collections, and labels for them."""

from crawlsift import audit
from crawlsift.labels import LabelFile, PageLabel
from tests.support.archives import warc_record
from tests.support.prose import prose
from tests.support.running import exported
from tests.support.server import reply

MISSING = reply("<title>Page not found</title><h1>404: page not found</h1>")
CITED = '<a href="http://b.test/cited">a survey</a>'
EXTRA = f"""<p>{prose("cited", 3)} It follows {CITED}.</p><p>Ask <a href="/boats">our boatman</a>
about the tide before you set out.</p><p>{prose("end")}</p></article>
<footer><p>Printed in the village</p><p>Imprint</p><p>Imprint</p></footer><article>"""


class Audited:
    def __init__(self, folder, *records):
        self.warc, self.path = folder / "input.warc", folder / "collection"
        self.warc.write_bytes(b"".join(records))
        list(audit(self.warc, collection=self.path, workers=0))
        self.ids = [record["id"] for record in exported(self.path, "--all")]
        self.labels = LabelFile(self.path)

    def judge(self, number, *kinds):
        self.labels.add([PageLabel(id=self.ids[number], problems=frozenset(kinds))])

    def undo(self):
        self.labels.refresh()
        self.labels.undo(self.labels.last_step()[0].step)

    def again(self):
        return audit(self.path, collection=self.path, workers=0)

    def kept(self):
        return [self.ids.index(record["id"]) for record in exported(self.path)]


def record(path, response, day=1, **fields):
    return warc_record(
        f"http://a.test/{path}", response, date=f"2020-01-0{day}T00:00:00Z", **fields
    )
