"""Bad input gets the command line's message, in Python's spellings."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import table, tones

import tinytwin
from tinytwin import TinyTwinClassifier as Classifier
from tinytwin import TinyTwinDetector as Detector
from tinytwin import TinyTwinEvents as Events
from tinytwin import TinyTwinRegressor as Regressor

X, y = (part.to_numpy() for part in table("tests/data/iris-train.csv"))
WINDOWS, PACES = tones(9)


@pytest.mark.parametrize(
    ("estimator", "data", "message"),
    [
        (Classifier(budget="4 XB"), (X, y), "'4 XB' for 'budget': give a size such as"),
        (
            Classifier(budget=10),
            (X, y),
            "too small for this data; the smallest that fits is",
        ),
        (Classifier(ram=10), (X, y), r"the least that works is ram=\d+"),
        (Classifier(false_reject=2), (X, y), "^false_reject must"),
        (Classifier(kernel="linear"), (X, y), 'preset="paper"'),
        (Classifier(rank=-1), (X, y), "'-1' for 'rank'"),
        (Classifier(threads=0), (X, y), "'0' for 'threads'"),
        (Classifier(hop=5), (X, y), "hop needs window"),
        (Classifier(window=60), (X, y), r"^X\[\d+\]: .* pass a shorter window"),
        (Classifier(window=8), (WINDOWS, PACES), "already windows of 32 samples"),
        (Classifier(), (X, ["one"] * len(X)), "use TinyTwinDetector"),
        (Classifier(), (X, X[:, 0]), "use TinyTwinRegressor"),
        (Classifier(), (np.ones((1001, 1)), range(1001)), "limit of 1000 classes"),
        (Classifier(), (X, y[1:]), "give one for each"),
        (Classifier(), (X, [*y[:-1], None]), r"y\[\d+\] is None"),
        (Classifier(), (X[:2], [1, "1"]), "both spelled '1'"),
        (Classifier(), (X, y, ["me"] * len(X)), "only one group"),
        (Classifier(), (X * 1e300, y), "too large"),
        (Classifier(), (np.ones((9, 2, 2, 2)), PACES), "4 dimensions"),
        (Classifier(), (np.ones((9, 2, 0)), PACES), "windows have 0 samples"),
        (Classifier(), (np.ones((9, 0, 8)), PACES), "no whole cases"),
        (
            Classifier(),
            (np.ones((9, 999, 8)), PACES),
            "999 channels are over the limit",
        ),
        (Classifier(), (np.ones((9, 20000)), PACES), "20000 features"),
        (
            Classifier(),
            (pd.DataFrame({"x": 0.5, "at": pd.date_range("2024", periods=9)}), PACES),
            "'at' holds times",
        ),
        (Regressor(), (X, y), "could not convert"),
        (Detector(), (np.ones((0, 3)),), "0 sample"),
        (Events(), (X, ["none"] * len(X)), "event"),
    ],
)
@pytest.mark.filterwarnings("ignore:overflow")
def test_fit(estimator, data, message):
    with pytest.raises(ValueError, match=message) as raised:
        estimator.fit(*data)
    assert "--" not in str(raised.value)


def test_a_failed_fit_leaves_the_earlier_model():
    model = Classifier(budget=300).fit(X, y)
    with pytest.raises(ValueError):
        model.fit(X[:, :2], ["one"] * len(X))
    assert model.score(X, y) > 0.9


def test_input_of_another_shape_than_the_models():
    rows, windows = Detector().fit(X), Detector().fit(tones(12)[0])
    for model, given, message in [
        (rows, np.ones((3, 4, 8)), "it has windows and the model takes rows"),
        (windows, np.ones((3, 2, 31)), "windows of 31 samples and the model takes 32"),
        (windows, np.ones((31, 2)), "no recording has the 32 samples"),
        (windows, np.ones((3, 32, 2)), "expecting 2"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.predict(given)


def test_files(wine):
    Path("mine.h").write_text("int mine;")
    for write in (wine.save, wine.export):
        with pytest.raises(ValueError, match="pass force=True"):
            write("mine.h")
    with pytest.raises(ValueError, match="mine.h"):
        tinytwin.load("mine.h")
    assert Path("mine.h").read_text() == "int mine;"
    wine.export("mine.h", force=True)
    with pytest.raises(ValueError, match="^address is needed"):
        wine.export("a.hex")
    for use in (tinytwin.load, wine.save, wine.export):
        with pytest.raises(FileNotFoundError):
            use("absent/a.h")


def test_a_report_replaces_another_file_only_by_force():
    model = Detector().fit(X)
    for write in (model.fit, model.evaluate):
        Path("mine.html").write_text("mine")
        with pytest.raises(ValueError, match="pass force=True"):
            write(X, np.ones(len(X)), report="mine.html")
        assert Path("mine.html").read_text() == "mine"
        write(X, np.ones(len(X)), report="mine.html", force=True)
        assert "Will it fit?" in Path("mine.html").read_text()


def test_a_warning_points_at_the_users_line():
    with pytest.warns(tinytwin.TinyTwinWarning, match="^learner is ignored") as caught:
        Classifier(budget=500, precision="f32", learner=True).fit(X, y)
    assert caught[0].filename == __file__
