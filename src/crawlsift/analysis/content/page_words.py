"""What tells the type of a page, as words. Made-up ones start with "q"."""

import re

from crawlsift.analysis.document import Document

_LINKED_TYPE = re.compile(r'"@type": ?"(\w+)')
_DISCUSSING = re.compile(r"forum|discuss|topic|thread|question|communit|comments|bbs")


def describe_page(document: Document, url: str | None) -> str:
    words = [f"qo{kind[:10]}" for kind in document.meta_contents("og:type")[:1]]
    names = {name.partition(":")[0] for name in document.meta_names if ":" in name}
    words += [f"qm{name}" for name in sorted(names & {"article", "product"})]
    linked_data = "".join([source[:3000] for source in document.linked_data[:5]])
    words += [f"qt{kind}" for kind in dict.fromkeys(_LINKED_TYPE.findall(linked_data))]
    if url:
        steps = list(filter(None, url[:300].partition("?")[0].split("/")[3:]))
        slug = max((step.count("-") + step.count("_") for step in steps), default=0)
        words += [f"qd{'abcde'[min(len(steps), 4)]}", f"qs{'abccddde'[min(slug, 7)]}"]
        words += ["qforum"] if _DISCUSSING.search(url, 0, 60) else []
        words += [
            step
            for step in [*steps, *url[:100].partition("//")[2].split(".")[:1]]
            if len(step) < 16
        ]
    return " ".join(words)
