"""Inline SVG that stretches to any width. Labels are HTML, so that they keep their size."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from datetime import timedelta

from crawlsift.features.report.markup import Markup, tag
from crawlsift.features.report.timeline import Column

# So that one page in a million can still be seen.
_LEAST_PERCENT = 0.8


def bar(parts: Mapping[str, int], whole: int) -> Markup:
    """Parts are named by the class that gives them their colour."""
    shapes, start = [], 0.0
    for name, count in parts.items():
        if count:
            width = max(_LEAST_PERCENT, 100 * count / whole)
            x = min(start, 100 - width)
            shapes.append(tag("rect", x=f"{x:.4g}", width=f"{width:.4g}", height=1, class_=name))
            start += width
    return _drawing(shapes, "0 0 100 1", class_="bar", aria_hidden="true")


def over_time(columns: Sequence[Column]) -> Markup:
    """Junk has a panel and a scale of its own, or good pages would dwarf it."""
    junk = sum((column.junk for column in columns), Counter[str]())
    legend = (tag("span", kind, class_=f"key {colour_of(kind)}") for kind, _ in junk.most_common())
    ticks = dict.fromkeys(_label(columns, n) for n in (0, len(columns) // 2, len(columns) - 1))
    return tag(
        "figure",
        _panel("Good captures", columns, [{"ok": column.ok} for column in columns]),
        _panel(
            "Junk, retries included",
            columns,
            [{kind: column.junk[kind] for kind in junk} for column in columns],
        ),
        tag("div", (tag("span", tick) for tick in ticks), class_="spread note"),
        tag("figcaption", legend),
    )


def colour_of(kind: str) -> str:
    return f"kind k-{kind.replace('_', '-')}"


def _panel(name: str, columns: Sequence[Column], stacks: Sequence[Mapping[str, int]]) -> Markup:
    peak = max(sum(stack.values()) for stack in stacks)
    shapes = (
        shape
        for number, stack in enumerate(stacks)
        for shape in _stacked(stack, number, peak, _label(columns, number))
    )
    caption = tag("span", name), tag("span", f"up to {peak:,}")
    drawing = _drawing(
        list(shapes), f"0 0 {len(stacks)} 100", class_="panel", role="img", aria_label=name
    )
    return tag("div", tag("div", caption, class_="spread note"), drawing)


def _stacked(stack: Mapping[str, int], number: int, peak: int, when: str) -> Iterator[Markup]:
    top = 100.0
    for name, count in stack.items():
        if count:
            height = max(_LEAST_PERCENT, 100 * count / peak)
            top -= height
            yield tag(
                "rect",
                tag("title", f"{when}: {count:,} {name}"),
                x=f"{number + 0.1:.1f}",
                y=f"{top:.1f}",
                width=0.8,
                height=f"{height:.1f}",
                class_="ok" if name == "ok" else colour_of(name),
            )


def _label(columns: Sequence[Column], number: int) -> str:
    step = columns[1].start - columns[0].start
    if step < timedelta(minutes=1):
        return f"{columns[number].start:%H:%M:%S}"
    digits = (
        16 if step < timedelta(days=1) else 10 if step.days < 28 else 7 if step.days < 365 else 4
    )
    return columns[number].start.isoformat(" ")[:digits]


def _drawing(shapes: Sequence[Markup], box: str, **attributes: object) -> Markup:
    return tag("svg", shapes, viewBox=box, preserveAspectRatio="none", **attributes)
