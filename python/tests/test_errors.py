"""Bad input raises an error that says what to change, in Python's spellings."""

import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import table, tones

import tinytwin
from tinytwin import BudgetError, DataError, OverwriteError, SettingError
from tinytwin import TinyTwinClassifier as Classifier
from tinytwin import TinyTwinDetector as Detector
from tinytwin import TinyTwinEvents as Events
from tinytwin import TinyTwinRegressor as Regressor

X, y = (part.to_numpy() for part in table("tests/data/iris-train.csv"))
WINDOWS, PACES = tones(9)


def refusal(kind, message, call, *arguments, **keywords):
    """The error, as it arrives from one of joblib's workers."""
    with pytest.raises(ValueError, match=message) as raised:
        call(*arguments, **keywords)
    assert type(raised.value) is kind and "--" not in str(raised.value)
    return pickle.loads(pickle.dumps(raised.value))


@pytest.mark.parametrize(
    ("keywords", "setting", "message"),
    [
        ({"budget": "4 XB"}, "budget", '^budget cannot be "4 XB": give a size such as'),
        ({"false_reject": 2}, "false_reject", "^false_reject must"),
        ({"kernel": "linear"}, "kernel", 'preset="paper"'),
        ({"rank": -1}, "rank", '^rank cannot be "-1"'),
        ({"rank": True}, "rank", "^rank cannot be True or False"),
        ({"threads": 0}, "threads", '^threads cannot be "0"'),
        ({"core": "m7"}, "core", '^core must be one of m0, m4f, rv32, not "m7"'),
        ({"robust": 1}, "robust", "^robust must be True or False"),
        ({"sweep": "yes"}, "sweep", "^sweep must be True or False"),
        (
            {"refine": np.True_, "preset": "paper"},
            "refine",
            "does not go with the paper",
        ),
        ({"hop": 5}, "hop", "^hop needs window"),
    ],
)
def test_a_bad_setting(keywords, setting, message):
    error = refusal(SettingError, message, Classifier(**keywords).fit, X, y)
    assert error.setting == setting


def test_a_bad_setting_of_a_method(wine):
    data = table("tests/data/wine-test.csv")
    for setting, call, arguments, keywords in [
        ("window", Classifier(window=8).fit, (WINDOWS, PACES), {}),
        ("rate", wine.evaluate, data, {"rate": 0}),
        ("examples", wine.adapt, data, {"examples": 0}),
        ("examples", wine.adapt, data, {"examples": -1}),
        ("format", wine.export, ["a.txt"], {}),
        ("name", wine.export, ["a.h"], {"name": "2 b"}),
        ("address", wine.export, ["a.hex"], {}),
        ("address", wine.export, ["a.h"], {"address": 0x30000}),
        ("family", wine.export, ["a.uf2"], {"address": 0x30000}),
        ("family", wine.export, ["a.uf2"], {"address": 0x30000, "family": "z80"}),
    ]:
        error = refusal(SettingError, setting, call, *arguments, **keywords)
        assert error.setting == setting
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("limit", "others", "message"),
    [
        ("budget", {}, "too small for this data; the smallest that fits is"),
        ("ram", {}, r"the least that works is ram=\d+"),
        ("instructions", {}, r"the least that works is instructions=\d+"),
        ("max_memory", {"method": "ls-svm"}, "raise max_memory"),
    ],
)
def test_a_limit_that_is_too_low_gives_one_that_works(limit, others, message):
    model = Classifier(**{limit: 10}, **others)
    least = refusal(BudgetError, message, model.fit, X, y).least
    assert list(least) == [limit]
    assert model.set_params(**least).fit(X, y).score(X, y) > 0.5


@pytest.mark.parametrize(
    ("estimator", "data", "message"),
    [
        (Classifier(), (X, ["one"] * len(X)), "TinyTwinDetector"),
        (Classifier(), (X, X[:, 0]), "use TinyTwinRegressor"),
        (Classifier(), (np.ones((1001, 1)), range(1001)), "limit of 1000 classes"),
        (Classifier(), (X, y[1:]), "give one for each"),
        (Classifier(), (X[:2], [1, "1"]), "both spelled '1'"),
        (Classifier(), (X, y, ["me"] * len(X)), "only one group"),
        (Classifier(), (np.ones((9, 2, 2, 2)), PACES), "4 dimensions"),
        (Classifier(), (np.ones((9, 2, 0)), PACES), "windows have 0 samples"),
        (Classifier(), (np.ones((9, 0, 8)), PACES), "no whole cases"),
        (Classifier(), (np.ones((9, 999, 8)), PACES), "999 channels are over the"),
        (Classifier(), (np.ones((9, 20000)), PACES), "20000 features"),
        (
            Classifier(),
            (pd.DataFrame({"x": 0.5, "at": pd.date_range("2024", periods=9)}), PACES),
            "'at' holds times",
        ),
        (Events(), (X, ["none"] * len(X)), "event"),
    ],
)
def test_bad_data(estimator, data, message):
    refusal(DataError, message, estimator.fit, *data)


def test_bad_data_names_its_row():
    labels = [*y[:7], None, *y[8:]]
    assert refusal(DataError, r"^y\[7\] is None", Classifier().fit, X, labels).row == 7
    labels = ["long"] * 100 + ["short"] * 20
    message = r"^X\[100\]: .* pass a shorter window"
    assert refusal(DataError, message, Classifier(window=30).fit, X, labels).row == 100


@pytest.mark.filterwarnings("ignore:overflow")
def test_scikit_learn_checks_the_arrays_first():
    refusal(ValueError, "too large", Classifier().fit, X * 1e300, y)
    refusal(ValueError, "could not convert", Regressor().fit, X, y)
    refusal(ValueError, "0 sample", Detector().fit, np.ones((0, 3)))


def test_a_label_that_looks_like_a_flag_is_quoted_as_it_is():
    with pytest.raises(DataError, match='"--robust off"'):
        Classifier().fit(X, ["--robust off"] * len(X))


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
        error = refusal(OverwriteError, "pass force=True", write, "mine.h")
        assert error.path == Path("mine.h")
    refusal(tinytwin.TinyTwinError, "mine.h", tinytwin.load, "mine.h")
    assert Path("mine.h").read_text() == "int mine;"
    wine.export("mine.h", force=True)
    for use in (tinytwin.load, wine.save, wine.export):
        with pytest.raises(FileNotFoundError):
            use("absent/a.h")


def test_a_report_replaces_another_file_only_by_force():
    model = Detector().fit(X)
    for write in (model.fit, model.evaluate):
        Path("mine.html").write_text("mine")
        with pytest.raises(OverwriteError, match="pass force=True"):
            write(X, np.ones(len(X)), report="mine.html")
        assert Path("mine.html").read_text() == "mine"
        write(X, np.ones(len(X)), report="mine.html", force=True)
        assert "Will it fit?" in Path("mine.html").read_text()


def test_a_warning_points_at_the_users_line():
    with pytest.warns(tinytwin.TinyTwinWarning, match="^learner is ignored") as caught:
        Classifier(budget=500, precision="f32", learner=True).fit(X, y)
    assert caught[0].filename == __file__
