"""Made-up text in any amount: the same for one name, and different for another."""

import random

from tests.support.server import reply

WORDS = """
    river village harbour garden winter market bridge forest letter window mountain evening
    carries follows reaches covers shapes crosses holds opens feeds guards
    quiet narrow ancient bright heavy distant gentle common hidden wooden
""".split()  # noqa: SIM905


def prose(name, sentences=4):
    chance = random.Random(str(name))
    return " ".join(
        "The {} {} {} the {} {} near the {}.".format(*chance.choices(WORDS, k=6))
        for _ in range(sentences)
    )


def article(name, *links, title=None, extra="", head=""):
    paragraphs = "".join(f"<p>{prose((name, number))}</p>" for number in range(4))
    anchors = "".join(f'<a href="{link}">more</a> ' for link in links)
    title = title or prose(name, 1)
    return reply(f"<title>{title}</title>{head}<article>{paragraphs}{extra}</article>{anchors}")
