"""Pages that say they are a discussion, by their address or their markup.

There the replies are the content, though the markup may call them comments.
"""

import re

from crawlsift.analysis.document import Document

_TYPE = re.compile(r"\b(?:DiscussionForumPosting|QAPage)\b")
_STATED_TYPE = re.compile(r'"@type": ?"(?:DiscussionForumPosting|QAPage)"')
_GENERATOR = re.compile(
    r"forum|discourse|vbulletin|bb\b|bbpress|discuz|xenforo|flarum|vanilla|phpwind|\bsmf\b",
    re.IGNORECASE,
)
_ADDRESS = re.compile(
    r"""//(?:[\w-]+\.)?(?: \w*forums? | foros? | \w*bbs | boards | discuss(?:ions?)? )\.[\w-]+\.
      | /(?: forums? | foros? | bbs | boards | discussions? | threads? )/.*\d
      | /(?: forums? | discussions? )(?: [/-]topic | /thread | /[\w-]+/\w )
      | /(?: (?:view|show)(?:topic|thread) | thread-\d | t/[^/]+/\d+ | t5/ | r/\w+/comments/ )
      | /(?: topics? | questions? )/\d{2}
      | [?&;](?: topic | threadid )=\d
    """,
    re.VERBOSE,
)
_LONGEST_ADDRESS = 300


def is_discussion(document: Document, url: str | None) -> bool:
    types = document.elements.attribute("itemtype")
    return bool(
        _ADDRESS.search((url or document.references.canonical or "")[:_LONGEST_ADDRESS].lower())
        or any(_GENERATOR.search(name[:100]) for name in document.meta_contents("generator"))
        or _TYPE.search(b" ".join(types.values(types.rows, longest=60)).decode(errors="ignore"))
        or any(_STATED_TYPE.search(source, 0, 3000) for source in document.linked_data[:5])
    )
