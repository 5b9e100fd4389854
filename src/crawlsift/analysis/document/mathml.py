"""Presentation MathML as TeX, for formulas that do not bring their source along."""

import re
import unicodedata
from collections.abc import Callable

from turbohtml import Element, Text

_DEEPEST = 40


def _commands(pairs: str) -> dict[str, str]:
    return {pair[0]: f"\\{pair[1:]}" for pair in pairs.split()}


_SYMBOLS = {
    **_commands("""
        αalpha βbeta γgamma δdelta ϵepsilon εvarepsilon ζzeta ηeta θtheta ϑvartheta ιiota κkappa
        λlambda μmu µmu νnu ξxi πpi ϖvarpi ρrho ϱvarrho σsigma ςvarsigma τtau υupsilon ϕphi φvarphi
        χchi ψpsi ωomega ΓGamma ΔDelta ΘTheta ΛLambda ΞXi ΠPi ΣSigma ΥUpsilon ΦPhi ΨPsi ΩOmega
        ∑sum ∏prod ∐coprod ∫int ∬iint ∭iiint ∮oint ⋃bigcup ⋂bigcap ⨁bigoplus ⨂bigotimes ⋁bigvee
        ⋀bigwedge ±pm ∓mp ×times ÷div ⋅cdot ·cdot ∘circ ∙bullet ⋆star ⊕oplus ⊗otimes ⊙odot ∪cup
        ∩cap ∖setminus ∧wedge ∨vee ¬neg ≤leq ≥geq ⩽leqslant ⩾geqslant ≠neq ≈approx ≡equiv ∼sim
        ≃simeq ≅cong ∝propto ≪ll ≫gg ≺prec ≻succ ∈in ∉notin ∋ni ⊂subset ⊃supset ⊆subseteq
        ⊇supseteq ⊥perp ⊤top ∥parallel ⊢vdash ⊨models →to ←leftarrow ↔leftrightarrow
        ⇒Rightarrow ⇐Leftarrow ⇔Leftrightarrow ⟶longrightarrow ⟹Longrightarrow ↦mapsto ↑uparrow
        ⟺Longleftrightarrow ↓downarrow ∞infty ∂partial ∇nabla ∀forall ∃exists ∅emptyset ℏhbar ℓell
        ℜRe ℑIm ℵaleph ℘wp ∠angle †dagger …ldots ⋯cdots ⋮vdots ⋱ddots ⟨langle ⟩rangle ⌊lfloor
        ⌋rfloor ⌈lceil ⌉rceil ‖Vert √surd \\backslash {{ }} $$ %% && ## __
    """),
    "−": "-",
    "∣": "|",
    "∗": "*",
    "′": "'",
    "″": "''",
    "‴": "'''",
    "~": r"\sim",
    "^": r"\wedge",
    **dict.fromkeys("\u2061\u2062\u2063\u2064\u200b", ""),  # Invisible operators.
}
_ACCENTS = {
    **_commands("^hat ˆhat \u0302hat ~tilde ˜tilde \u0303tilde →vec \u20d7vec ˙dot \u0307dot .dot"),
    **_commands("¨ddot \u0308ddot ˇcheck ˘breve ´acute ˉbar \u0304bar \u0305bar ⏞overbrace"),
    **dict.fromkeys("¯‾_―", r"\overline"),
}
_UNDERLINES = {"⏟": r"\underbrace", **dict.fromkeys("_¯‾―\u0332", r"\underline")}
_FONTS = {
    "double-struck": r"\mathbb",
    "fraktur": r"\mathfrak",
    "script": r"\mathcal",
    "bold-italic": r"\boldsymbol",
    "bold": r"\mathbf",
    "sans-serif": r"\mathsf",
    "monospace": r"\mathtt",
}
_FUNCTION = re.compile(
    r"(?:arc)?(?:sin|cos|tan)|(?:sin|cos|tan|cot)h|cot|sec|csc|exp|l[gn]|log|lim(?:inf|sup)?"
    r"|m(?:ax|in)|sup|inf|de[gt]|dim|gcd|arg|ker|hom|Pr"
)
_TAKES_LIMITS = re.compile(
    r"\\(?:sum|(?:co)?prod|o?i*int|big\w+|lim\w*|max|min|sup|inf|\w+brace\{.*)"
)
_BASE = re.compile(r"\\[A-Za-z]+|\d+|\\?.|\\math\w+\{\w+\}")
_ENDS_IN_COMMAND = re.compile(r"\\[A-Za-z]+$")
_LONGEST_COMMAND = 24
_FENCES = {*"()[]|", *(_SYMBOLS[fence] for fence in "{}⟨⟩⌊⌋⌈⌉‖")}
_IN_TEXT = str.maketrans(
    {
        **{sign: f"\\{sign}" for sign in "{}$%&#_"},
        "\\": r"\textbackslash{}",
        "^": r"\textasciicircum{}",
        "~": r"\textasciitilde{}",
    }
)


def tex_of_mathml(formula: Element) -> str:
    return _tex(formula, 0).strip()


def local_name(element: Element) -> str:
    """Publishers' XHTML writes ``<mml:mi>``."""
    return element.tag.rpartition(":")[2]


def _tex(element: Element, depth: int) -> str:
    name = local_name(element)
    if name in ("mi", "mn", "mo") or depth > _DEEPEST:
        return _token(element)
    if name in ("mtext", "ms"):
        words = re.sub(r"\s+", " ", element.text)
        return rf"\text{{{words.translate(_IN_TEXT)}}}" if words.strip() else r"\," * len(words)
    if name == "mspace":
        return "" if (element.attr("width") or "0").startswith(("-", "neg")) else r"\,"
    if name in ("annotation", "annotation-xml", "mphantom", "script", "style"):
        return ""
    children = [child for child in element.children if isinstance(child, Element)]
    if not children:
        return _token(element)
    if name not in _LAYOUTS and name not in _SCRIPTED:
        return _row(element, depth)
    parts = [_tex(child, depth + 1) for child in children]
    if name in _SCRIPTED:
        return _scripted(name, parts, [child.text.strip() for child in children[1:]])
    return _LAYOUTS[name](element, parts)


def _row(row: Element, depth: int) -> str:
    parts = [
        _tex(child, depth + 1) if isinstance(child, Element) else _symbols(child.text)
        for child in row.children
        if isinstance(child, Element | Text)
    ]
    return _fenced(list(filter(None, parts)))


def _fenced(parts: list[str]) -> str:
    """Brackets grow with a matrix, and those around a fraction without a bar make a binomial."""
    if len(parts) in (2, 3) and parts[0] in _FENCES and parts[1].startswith(r"\begin"):
        closing = parts[2] if len(parts) == 3 else "."
        if closing in _FENCES or closing == ".":
            return _joined([r"\left", parts[0], parts[1], r"\right", closing])
    if parts[::2] == ["(", ")"] and len(parts) == 3 and parts[1].startswith(_STACK):
        return r"\binom" + parts[1].removeprefix(_STACK)
    return _joined(parts)


def _joined(parts: list[str]) -> str:
    joined: list[str] = []
    for part in filter(None, parts):
        if joined and part[0].isalnum() and _ENDS_IN_COMMAND.search(joined[-1][-_LONGEST_COMMAND:]):
            joined.append(" ")
        joined.append(part)
    return "".join(joined)


def _token(element: Element) -> str:
    text = "".join(element.text.split()).strip("\u2061")
    if _FUNCTION.fullmatch(text):
        return f"\\{text}"
    font = _FONTS.get(element.attr("mathvariant") or "")
    is_upright = len(text) > 1 or element.attr("mathvariant") == "normal"
    if font is None and is_upright and text.isascii() and text.isalpha():
        font = r"\mathrm"
    return f"{font}{{{_symbols(text)}}}" if font and text else _symbols(text)


def _symbols(text: str) -> str:
    return _joined([_symbol(sign) for sign in text if not sign.isspace()])


def _symbol(sign: str) -> str:
    """Unicode has a letter of its own for each font of mathematics."""
    if sign in _SYMBOLS or not unicodedata.decomposition(sign).startswith("<font>"):
        return _SYMBOLS.get(sign, sign)
    name = unicodedata.name(sign).lower().replace("bold italic", "bold-italic")
    plain = _symbols(unicodedata.normalize("NFKC", sign))
    return next((f"{font}{{{plain}}}" for key, font in _FONTS.items() if key in name), plain)


def _argument(tex: str) -> str:
    return tex if len(tex) == 1 and tex.isalnum() else f"{{{tex}}}"


def _scripted(name: str, parts: list[str], signs: list[str]) -> str:
    base = parts[0]
    is_beside = name.startswith("msu") or _TAKES_LIMITS.fullmatch(base)
    if is_beside and not (_BASE.fullmatch(base) or _TAKES_LIMITS.fullmatch(base)):
        base = base if base.endswith((")", "]")) else f"{{{base}}}"
    for mark, script, sign in zip(_SCRIPTED[name], parts[1:], signs, strict=False):
        accents = _ACCENTS if mark == "^" else _UNDERLINES
        if is_beside:
            is_prime = mark == "^" and script and not script.strip("'")
            base += script if is_prime else mark + _argument(script)
        elif accents.get(sign) == r"\overline" and _BASE.fullmatch(base):
            base = rf"\bar{{{base}}}"
        elif sign in accents:
            base = f"{accents[sign]}{{{base}}}"
        else:
            base = rf"\{'over' if mark == '^' else 'under'}set{{{script}}}{{{base}}}"
    return base


def _fraction(fraction: Element, parts: list[str]) -> str:
    has_bar = not re.fullmatch(r"0(?:\.0*)?[a-z]*", fraction.attr("linethickness") or "")
    return (r"\frac" if has_bar else _STACK) + f"{{{parts[0]}}}{{{_joined(parts[1:])}}}"


def _in_brackets(fenced: Element, parts: list[str]) -> str:
    opening, closing, separators = (
        usual if (given := fenced.attr(name)) is None else "".join(given.split())
        for name, usual in (("open", "("), ("close", ")"), ("separators", ","))
    )
    inside = parts[:1]
    for number, part in enumerate(parts[1:]):
        inside += [_symbols(separators[number : number + 1] or separators[-1:]), part]
    return _fenced(list(filter(None, (_symbols(opening), _joined(inside), _symbols(closing)))))


def _with_many_scripts(element: Element, parts: list[str]) -> str:
    names = [local_name(child) for child in element.children if isinstance(child, Element)]
    cut = names.index("mprescripts") if "mprescripts" in names else len(parts)
    before, after = (
        "".join(
            "{}" * (number > 0 and number % 2 == 0) + "_^"[number % 2] + _argument(script)
            for number, script in enumerate(scripts)
            if script
        )
        for scripts in (parts[cut + 1 :], parts[1:cut])
    )
    return f"{'{}' * bool(before)}{before}{{{parts[0]}}}{after}"


def _matrix(_: Element, rows: list[str]) -> str:
    return r"\begin{matrix}" + r" \\ ".join(rows) + r"\end{matrix}"


def _enclosed(element: Element, parts: list[str]) -> str:
    notation = element.attr("notation") or ""
    lines = {"radical": r"\sqrt", "top": r"\overline", "bottom": r"\underline"}
    command = r"\cancel" if "strike" in notation else lines.get(notation, r"\boxed")
    return f"{command}{{{_joined(parts)}}}"


_STACK = r"\genfrac{}{}{0pt}{}"
_SCRIPTED = {
    "msub": "_",
    "msup": "^",
    "msubsup": "_^",
    "munder": "_",
    "mover": "^",
    "munderover": "_^",
}
_LAYOUTS: dict[str, Callable[[Element, list[str]], str]] = {
    "mfrac": _fraction,
    "msqrt": lambda _, parts: rf"\sqrt{{{_joined(parts)}}}",
    "mroot": lambda _, parts: rf"\sqrt[{_joined(parts[1:])}]{{{parts[0]}}}",
    "mfenced": _in_brackets,
    "menclose": _enclosed,
    "mmultiscripts": _with_many_scripts,
    "mtable": _matrix,
    "mtr": lambda _, cells: " & ".join(cells),
    "mlabeledtr": lambda _, cells: " & ".join((*cells[1:], cells[0])),
    "maction": lambda _, choices: choices[0],
}
