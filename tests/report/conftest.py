from dataclasses import replace
from io import BytesIO

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.datasets import load_diabetes

import permimp
from permimp.output.charts.figures import charts_of
from permimp.output.charts.importance import MOST_FEATURES
from permimp.output.charts.picture import Picture
from permimp.report.document.blocks import Paragraph, TableBlock, plain
from permimp.report.write import build_document

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=x onerror=alert(1)>',
    "a|b",
    "_x_ *y* `z` ~~w~~",
    "[link](https://example.org) ![i](x.png) [a][b]",
    "$x^2$ \\alpha \\",
    "{{ 7*7 }} {% raw %} {0}",
    "</verbatim></p><h2>&amp; &#60;",
    "</w:t></w:r>]]>",
    "# 1. - > www.example.org",
    "年 龄，（组） ",
]
OWN_SHEETS = ("Characteristics", "Cohorts")


def analyse(frame, **options):
    quick = {"target": "y", "model": "linear", "repeats": 4, "lang": "en"}
    results = permimp.analyze(frame, **quick | options).results
    # The other methods test their own parts, and test_chapter.py the whole.
    own = {name: it for name, it in results.further.items() if name in OWN_SHEETS}
    return replace(results, further=own)


def with_options(results, **changes):
    return replace(results, options=results.options.model_copy(update=changes))


def signal(weights, rows=160, noise=0.3):
    """Independent features x1, x2, …, and their weighted sum plus noise as y."""
    generator = np.random.default_rng(0)
    X = generator.normal(size=(rows, len(weights)))
    frame = pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(len(weights))])
    return frame.assign(y=X @ np.array(weights) + noise * generator.normal(size=rows))


def blank_figures(results, keyed=False):
    """Drawing is slow, and tested elsewhere."""
    png = BytesIO()
    Image.new("L", (60, 30), "grey").save(png, "png")
    shown = min(len(results.importance), MOST_FEATURES)
    picture = Picture(png.getvalue(), b"<svg/>", 6.0, 3.0, shown, 0, keyed)
    return dict.fromkeys(charts_of(results), picture)


def document_of(results, **options):
    return build_document(with_options(results, **options), blank_figures(results))


def thesis_text(document):
    """The paragraphs that are meant to be pasted."""
    paragraphs = [block for block in document.blocks if isinstance(block, Paragraph)]
    texts = (plain(block.text) for block in paragraphs if block.style != "advice")
    return "\n".join(texts).replace("\u00a0", " ")


@pytest.fixture(params=["en", "zh"])
def lang(request):
    return request.param


@pytest.fixture(scope="session")
def diabetes():
    return load_diabetes(as_frame=True, scaled=False).frame.rename(columns={"target": "y"})


@pytest.fixture(scope="session")
def regression(diabetes):
    """With every optional table: a category, a cluster, a group and other models."""
    return analyse(
        diabetes[:300],
        scoring="neg_root_mean_squared_error",
        categorical=["sex"],
        group={"body": ["bmi", "bp"]},
        unit={"y": "points"},
        compare="random_forest,gboost,svm,knn,linear",
        cv_repeats=2,
    )


@pytest.fixture(scope="session")
def classification():
    frame = signal([3, 1.5, 0, 0], noise=1)
    return analyse(frame.assign(y=np.where(frame.y > 0, "high", "low")), scoring="f1_macro")


@pytest.fixture(scope="session")
def hostile():
    """Hostile text as names, classes, a unit and a group, and one name with nowhere to break."""
    frame = signal([2] * (len(HOSTILE) + 1))
    frame["kind"] = np.resize(HOSTILE[:5], len(frame))
    frame["bell"] = np.resize([1.5, 2.5, 4.0], len(frame))
    labels = {f"x{j + 1}": name for j, name in enumerate([*HOSTILE, "W" * 150])}
    return analyse(
        frame,
        scoring="neg_mean_absolute_error",
        label=labels | {"y": HOSTILE[0], "bell": "bell\x07\nring"},
        unit={"y": HOSTILE[3]},
        group={HOSTILE[4]: ["x1", "x2"]},
    )


def tables_of(results, **options):
    blocks = document_of(results, **options).blocks
    return {it.label.anchor: it for it in blocks if isinstance(it, TableBlock)}
