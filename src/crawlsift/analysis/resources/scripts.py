"""The modules that JavaScript imports. Only what is written out counts; nothing is run."""

import re
from collections.abc import Iterator

from crawlsift.analysis.links import LinkResolver
from crawlsift.analysis.resources.findings import Findings
from crawlsift.analysis.resources.import_maps import is_bare, mapped
from crawlsift.analysis.result import Import, ImportMap
from crawlsift.analysis.uses import Named, Use
from crawlsift.capture import Capture

_COMMENT = r"//[^\n\r]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/)?"
_GAP = rf"(?:\s++|{_COMMENT})*+"
_STRING = r""""(?:[^"\\\n]++|\\\r?[\s\S])*+"?|'(?:[^'\\\n]++|\\\r?[\s\S])*+'?"""
_LITERAL = rf"(?P<literal>{_STRING}|`[^`$\\]*+`)"
_NAMES = rf"\{{(?:[\w$,\s]++|{_COMMENT}|{_STRING})*+\}}"
_START = r"(?<![\w$#])(?<![^.]\.)"
_STATEMENTS = {
    "import": re.compile(
        rf"{_GAP}(?:(?P<call>\(){_GAP}|(?:[\w$*,\s]++|{_COMMENT}|{_NAMES})*+)"
        rf"(?:{_LITERAL}(?(call)(?={_GAP}[,)])))?"
    ),
    "export": re.compile(
        rf"{_GAP}(?:\*{_GAP}(?:as{_GAP}(?:[\w$]++|{_STRING}))?|{_NAMES}){_GAP}from{_GAP}{_LITERAL}"
    ),
    "URL": re.compile(rf"{_GAP}\({_GAP}{_LITERAL}{_GAP},{_GAP}import\.meta\.url"),
}
_KEYWORD = rf"{_START}(?:import|export|URL)(?![\w$])"
# Strings and all that cannot matter are passed over inside the regex engine.
_NEXT_TOKEN, _NEXT_TOKEN_IN_TEMPLATE = (
    re.compile(
        rf"""(?:[^"'`/ieU{braces}]++|{_STRING}|(?!{_KEYWORD})[ieU])*+"""
        rf"({_COMMENT}|import|export|URL|.)",
        re.DOTALL,
    )
    for braces in ("", "{}")
)
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]++|\\.|\$(?!\{))*+(\$\{|`)?", re.DOTALL)
_REGEX_BODY = re.compile(r"(?:[^/\\\[\n]++|\\.|\[(?:[^\]\\\n]++|\\.)*+\]?)*+(/)?")
_BEFORE_REGEX = re.compile(
    r"(?<![\w$.])(?:return|typeof|case|in|of|do|else|void|throw|yield|await|delete|default)$"
)
_BEFORE_CONDITION = re.compile(r"(?<![\w$.])(?:if|while|for)\s*$")
# With a fixed start, the search takes a fifth of the time.
_MAY_IMPORT = re.compile(r"""port(?:(?<=import)(?:[\s"'{*(/]|\.meta)|(?<=export)\s*+[*{/])""")
_ESCAPE = re.compile(r"\\(?:x([\da-fA-F]{2})|u(?![dD][89a-fA-F])([\da-fA-F]{4})|(.))", re.DOTALL)
_FILE_NAME = re.compile(r"\.\w++(?:[?#]|$)")
_LOOK_BACK = 200


def read_script(capture: Capture, body: bytes, findings: Findings) -> None:
    add_imports(body.decode("utf-8-sig", errors="replace"), findings, findings.resolver, {})


def add_imports(
    source: str, findings: Findings, resolver: LinkResolver, import_map: ImportMap
) -> None:
    for specifier, use in dict.fromkeys(imports_of(source)):
        url = None if is_bare(specifier) else resolver.resolve(specifier)
        wanted = Import(resolver.base or "", url or specifier)
        if url := mapped(wanted, import_map) or url:
            findings.add([(url, use)])
        findings.imports.append(wanted)


def imports_of(source: str) -> Iterator[Named]:
    """Yield the specifiers of imports and re-exports, and of ``new URL(x, import.meta.url)``."""
    if not _MAY_IMPORT.search(source):
        return
    for keyword, statement in _statements(source):
        literal = statement["literal"]
        if len(literal) < 3 or literal[0] != literal[-1]:
            continue
        specifier = _ESCAPE.sub(_unescaped, literal[1:-1])
        if keyword != "URL":
            is_call = keyword == "import" and statement["call"]
            yield specifier, Use.ON_DEMAND if is_call else Use.SCRIPT
        elif _FILE_NAME.search(specifier):  # Else it is a folder to which a script adds a name.
            yield f"./{specifier}" if is_bare(specifier) else specifier, Use.ON_DEMAND


def _statements(source: str) -> Iterator[tuple[str, re.Match[str]]]:
    """Walk the code, as opposed to comments, strings, templates and regular expressions."""
    position = no_regex_before = 0
    open_braces: list[str] = []  # Counted only inside the ${...} of templates.
    comment_end = code_end = -1
    while found := (_NEXT_TOKEN_IN_TEMPLATE if open_braces else _NEXT_TOKEN).match(
        source, position
    ):
        token, start, previous, position = found[1], found.start(1), position, found.end()
        if code := source[previous:start].rstrip():
            code_end = previous + len(code)
        elif previous != comment_end:
            code_end = previous
        if token in _STATEMENTS:
            if statement := _STATEMENTS[token].match(source, position):
                position = statement.end()
                if statement["literal"]:
                    yield token, statement
        elif token == "{":
            open_braces.append(token)
        elif token == "`" or (token == "}" and open_braces.pop() == "${"):
            position = _past_template_text(source, position, open_braces)
        elif token == "/":
            may_be_regex = start >= no_regex_before and _expects_value(source, code_end)
            if may_be_regex and (body := _REGEX_BODY.match(source, position)):
                no_regex_before = body.end()
                position = body.end() if body[1] else position
        elif token != "}":
            comment_end = position


def _past_template_text(source: str, position: int, open_braces: list[str]) -> int:
    text = _TEMPLATE_TEXT.match(source, position)
    if text and text[1] == "${":
        open_braces.append("${")
    return text.end() if text else position


def _expects_value(source: str, end: int) -> bool:
    """Whether a slash after this much of the code opens a regular expression, or divides."""
    code = source[max(0, end - _LOOK_BACK) : end]
    if code.endswith(")"):
        depth = 0
        for index in range(len(code) - 1, -1, -1):
            depth += (code[index] == ")") - (code[index] == "(")
            if not depth:
                return bool(_BEFORE_CONDITION.search(code, max(0, index - 10), index))
        return False
    if code[-1:].isalnum():
        return bool(_BEFORE_REGEX.search(code, max(0, len(code) - 8)))
    return not code.endswith(("]", "_", "$", '"', "'", "`", "/", ".", "++", "--"))


def _unescaped(escape: re.Match[str]) -> str:
    return escape[3] or chr(int(escape[1] or escape[2], 16))
