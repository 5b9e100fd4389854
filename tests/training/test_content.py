import numpy as np
import pytest

from crawlsift.analysis.content import extract
from crawlsift.analysis.content.features import read_features
from crawlsift.analysis.content.links import read_links
from crawlsift.analysis.content.model import shipped_model
from crawlsift.analysis.content.network import Pass
from crawlsift.analysis.document import parse_document
from tests.analysis.test_content import PARAGRAPHS, URL, article
from training.content.backward import TrainingPass
from training.content.labels import importance_of, labels_from_text
from training.content.learning import Lesson, Schedule, fit
from training.content.metrics import set_score


def read(html):
    document = parse_document(html.encode(), charset="utf-8")
    return document, read_features(document, read_links(document, URL), URL)


def test_the_gradient_of_every_layer_is_the_slope_of_the_results():
    model, random = shipped_model(), np.random.default_rng(0)
    inputs = model.inputs(read(article("<ul class='list'><li>a map<li>a survey</ul>"))[1])
    way = TrainingPass(model.weights, inputs)
    of_scores, of_types = (random.normal(size=len(r)).astype(np.float32) for r in way.forward())
    gradients = {name: np.zeros_like(array) for name, array in model.weights.items()}
    way.backward(of_scores, of_types, gradients)

    def loss(name, step):
        scores, types = Pass(model.weights | {name: model.weights[name] + step}, inputs).forward()
        return scores @ of_scores + types @ of_types

    for name, gradient in gradients.items():
        slope = np.linalg.norm(gradient)
        step = gradient / slope * np.float32(1e-3)
        assert (loss(name, step) - loss(name, -step)) / 2e-3 == pytest.approx(slope, rel=0.05), name


def test_fitting_learns_the_labels_of_like_pages():
    def page(number):
        return article(f'<div class="info"><p>{number} {PARAGRAPHS[number][::-1]}</p></div>')

    lessons = []
    for document, features in map(read, map(page, range(3))):
        labels = labels_from_text(document, "\n".join(PARAGRAPHS)).astype(np.float32)
        importance = importance_of(features, labels).astype(np.float32)
        lessons.append(Lesson("river.test", features, labels, importance))
    schedule = Schedule(epochs=60, pages_per_step=3, rate=0.002)
    adapted, unseen = fit(shipped_model(), lessons, schedule), read(page(3))[0]
    assert PARAGRAPHS[3][::-1] in extract(unseen, base_url=URL).text
    assert extract(unseen, base_url=URL, model=adapted).text == "\n\n".join(PARAGRAPHS)


def test_short_blocks_are_labelled_by_their_neighbours():
    document, _ = read(article("<table><tr><td>News<td>1820</table>"))
    gold = "\n".join([*PARAGRAPHS[:2], "News | 1820", *PARAGRAPHS[2:]])
    assert labels_from_text(document, gold).tolist() == [0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 0]


@pytest.mark.parametrize(
    ("name", "precision", "recall"),
    [
        ("wcxb-dev", 4 / 5, 4 / 6),
        ("zyte", 1 / 2, 1 / 3),
        ("daniel", 4 / 6, 4 / 8),
        ("trafilatura", 1 / 2, 1 / 3),
    ],
)
def test_metrics(name, precision, recall):
    record = {"text": "aa bb cc dd ee ff", "with": ["aa bb", "ee", "ff"], "without": ["xx", "yy"]}
    score = set_score(name, [record], ["aa\nbb cc dd xx"])
    assert score[:2] == pytest.approx((precision, recall))
