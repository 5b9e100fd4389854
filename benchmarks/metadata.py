"""Headline, date and author on the sealed sites, beside trafilatura, and what they cost.

python -m benchmarks.metadata DATA
"""

import time
from collections import Counter, defaultdict

import trafilatura

import crawlsift
from crawlsift.analysis import html
from training.data import data_folder
from training.metadata.corpus import LABELLED, matches, read_examples

FIELDS = ("headline", "date", "author")


def ours(example):
    page = crawlsift.analyze(example.html.decode(), url=example.url)
    return {field: getattr(page, field) for field in (*FIELDS, "license")}


def peer(example):
    found = trafilatura.extract_metadata(example.html.decode(), default_url=example.url)
    return {"headline": found.title, "date": found.date, "author": found.author}


def outcomes(example, found):
    """Yield rows of the table, and the column in which the page counts."""
    for field in FIELDS:
        value, gold = found[field], example.gold.get(field)
        if gold:
            is_right = value and matches(field, value, gold)
            yield (field, example.source), "right" if is_right else "wrong" if value else "missing"
            yield (field, example.source), "to the letter" if value == gold.strip() else None
        elif field != "headline" and example.is_no_article:
            yield (field, f"{example.source}, no article"), "given" if value else "none"
        elif field != "headline" and example.source == "trafilatura" and example.gold:
            yield (field, "trafilatura, unlabelled"), "given" if value else "none"
    if "license" in found and (gold := example.gold.get("license")):
        terms = "-".join(t for t in ("by", "nc", "nd", "sa") if t in gold.lower())
        is_right = f"/{terms}/" in (found["license"] or "")
        yield ("license", example.source), "right" if is_right else "wrong or missing"


def report(name, extractor, examples):
    table = defaultdict(Counter)
    for example in examples:
        for row, column in outcomes(example, extractor(example)):
            table[row][column] += 1
    print(name)
    for (field, source), counts in sorted(table.items()):
        total = counts.total() - counts.pop(None, 0) - counts["to the letter"]
        shares = (f"{column} {n} ({n / total:.3f})" for column, n in sorted(counts.items()))
        print(f"  {field:9}{source:25}{total:4}  {', '.join(shares)}")


def report_cost(examples):
    seconds = Counter()

    def timed(function):
        def call(*arguments, **options):
            start = time.thread_time()
            result = function(*arguments, **options)
            seconds[function.__name__] += time.thread_time() - start
            return result

        return call

    html.page_metadata, html.detect_language = map(
        timed, (html.page_metadata, html.detect_language)
    )
    for example in examples:
        timed(crawlsift.analyze)(example.html, url=example.url)
    for name, spent in seconds.items():
        print(f"{name}: {spent / len(examples) * 1e3:.2f} ms, {spent / seconds['analyze']:.1%}")


if __name__ == "__main__":
    examples = read_examples(data_folder(__doc__), (*LABELLED, "manuals"))
    sealed = [example for example in examples if example.is_sealed]
    report("crawlsift", ours, sealed)
    report(f"trafilatura {trafilatura.__version__}", peer, sealed)
    report_cost(sealed)
