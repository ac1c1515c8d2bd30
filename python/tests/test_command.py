"""Arrays give what the command gives for the same data in a file."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import ROOT, command, command_json, table, tones

import tinytwin
from tinytwin import (
    TinyTwinClassifier,
    TinyTwinDetector,
    TinyTwinEvents,
    TinyTwinRegressor,
    _native,
)

WINE, NEW_WINE = (ROOT / f"tests/data/wine-{part}.csv" for part in ("train", "test"))


def trained(*words):
    command("train", *words, "-o", "a.model")
    return Path("a.model").read_bytes()


def test_a_table_and_its_figures(wine):
    summary = command_json("train", WINE, "--budget=1KB", "-o", "a.model")
    del summary["advice"]
    assert summary.items() <= wine.summary_.items()
    assert wine.to_bytes() == Path("a.model").read_bytes()
    X, y = table(NEW_WINE)
    assert (
        command_json("eval", "a.model", NEW_WINE).items() <= wine.evaluate(X, y).items()
    )
    assert wine.inspect() == command_json("inspect", "a.model")
    lines = command("predict", "a.model", NEW_WINE, "--scores").split()[1:]
    assert list(wine.predict(X)) == [line.split(",")[0] for line in lines]
    shares = np.array([line.split(",")[1:] for line in lines], float)
    assert wine.predict_proba(X) == pytest.approx(shares, abs=1e-4)
    assert wine.predict_unknown(X * 9).all() and wine.predict_unknown(X).mean() < 0.2


def test_groups_gaps_and_numbered_classes():
    X, y = table("tests/data/iris-train.csv")
    X.iloc[::7, 1] = np.nan
    y = y.map({"setosa": 10, "versicolor": 9, "virginica": -1})
    people = np.arange(len(y))[::-1] % 5
    X.assign(person=people, label=y).to_csv("a.csv", index=False)
    model = TinyTwinClassifier(budget=400, seed=3, robust=False).fit(X, y, people)
    flags = ["--budget", "400", "--seed", "3", "--robust", "off", "--group", "person"]
    assert model.to_bytes() == trained("a.csv", *flags)
    assert model.predict(X).tolist() == list(
        map(int, command("predict", "a.model", "a.csv").split())
    )


def test_a_regression():
    X, y = (part[:200] for part in table("tests/data/airfoil-train.csv"))
    X.join(y).to_csv("a.csv", index=False)
    model = TinyTwinRegressor(budget=500).fit(X, y)
    assert model.to_bytes() == trained("a.csv", "--budget=500", "--task=regression")
    assert (
        model.predict(X) == np.float32(command("predict", "a.model", "a.csv").split())
    ).all()


def test_windows_are_captures():
    X, y = tones(30)
    blocks = [
        "".join(f"{a},{b},{label}\n" for a, b in window.T)
        for window, label in zip(X, y)
    ]
    Path("a.csv").write_text("\n".join(blocks))
    model = TinyTwinClassifier(budget=600).fit(X, y)
    assert model.to_bytes() == trained("a.csv", "--budget=600")
    assert list(model.predict(X)) == command("predict", "a.model", "a.csv").split()
    assert model.score(*tones(30, seed=1)) > 0.9
    assert (
        command_json("eval", "a.model", "a.csv").items() <= model.evaluate(X, y).items()
    )


def test_anomalies_in_a_stream():
    healthy = ROOT / "examples/fan/healthy/slow.monday.csv"
    model = TinyTwinDetector(budget="1KB", window=64, hop=16).fit(pd.read_csv(healthy))
    assert model.to_bytes() == trained(
        healthy,
        *["--task", "anomaly", "--budget", "1KB", "--window", "64", "--hop", "16"],
    )
    friday = ROOT / "examples/fan/friday.csv"
    Path("a.csv").write_text(
        command("predict", "a.model", friday, "--when", "--scores")
    )
    told, X = pd.read_csv("a.csv").fillna(""), table(friday)[0]
    ends = told["sample"].to_numpy()
    assert -model.score_samples(X)[ends] == pytest.approx(
        told.score.to_numpy(), abs=1e-4
    )
    answers = model.predict(X)
    assert (answers[ends] == np.where(told.label == "anomaly", -1, 1)).all()
    assert (answers[ends[:-1] + 15] == answers[ends[:-1]]).all() and set(answers) == {
        -1,
        1,
    }
    assert list(model.predict_cause(X)[ends]) == list(told.cause)


def test_events():
    monday, tuesday = (
        ROOT / f"examples/gestures/{day}.csv" for day in ("monday", "tuesday")
    )
    model = TinyTwinEvents(budget="1KB", hop=12).fit(*table(monday))
    assert model.to_bytes() == trained(
        monday, *["--task", "events", "--budget", "1KB", "--hop", "12"]
    )
    X, y = table(tuesday)
    lines = [f"{event.sample},{event.label}" for event in model.predict(X)]
    assert lines == command("predict", "a.model", tuesday).split() and len(lines) > 8
    figures = command_json("eval", "a.model", tuesday, "--rate=50")
    assert figures.items() <= model.evaluate(X, y, rate=50).items()
    assert model.score(X, y) == figures["f1"]
    assert tinytwin.load("a.model").predict(X) == model.predict(X)


def test_adapting_with_a_new_class(wine):
    X, y = (part[:6] for part in table(NEW_WINE))
    X, y = X.mul([1, 1, 1, 1, 1, 3], axis=0), [*y[:5], "another"]
    X.assign(label=y).to_csv("a.csv", index=False)
    wine.save("a.model")
    command("adapt", "a.model", "a.csv", "-o", "b.model")
    adapted = wine.adapt(X, y)
    assert adapted.to_bytes() == Path("b.model").read_bytes()
    assert list(adapted.classes_) == ["another", *wine.classes_]
    assert list(adapted.predict(X)) == y
    assert list(adapted.classes_[adapted.predict_proba(X).argmax(axis=1)]) == y
    assert wine.to_bytes() == Path("a.model").read_bytes()


def test_an_audit_finds_the_label_that_was_changed():
    X, y = table("tests/data/iris-train.csv")
    at = int((y == "setosa").argmax())
    y[at] = "virginica"
    X.assign(label=y).to_csv("a.csv", index=False)
    suspects = TinyTwinClassifier().audit(X, y)
    assert suspects[0][:2] == (at, "setosa")
    listed = command_json("audit", "a.csv")["suspects"]
    assert suspects == [
        (row["line"] - 2, row["suggested"], row["score"]) for row in listed
    ]


@pytest.mark.parametrize("ending", ["h", "rs", "zip", "hex", "uf2"])
def test_every_export(wine, ending):
    slot = (
        {"address": 0x101F0000, "family": "rp2040"} if ending in ("hex", "uf2") else {}
    )
    wine.save("a.model")
    Path("theirs").mkdir()
    command(
        "export",
        "a.model",
        "-o",
        f"theirs/wine.{ending}",
        *(f"--{k}={v}" for k, v in slot.items()),
    )
    wine.export(Path(f"wine.{ending}"), **slot)
    assert (
        Path(f"wine.{ending}").read_bytes()
        == Path(f"theirs/wine.{ending}").read_bytes()
    )


def test_reports(wine):
    model = TinyTwinClassifier(budget="1KB").fit(*table(WINE), report="fit.html")
    accuracy = model.evaluate(*table(NEW_WINE), report="test.html")["accuracy"]
    assert model.to_bytes() == wine.to_bytes()
    assert "class_2" in Path("fit.html").read_text()
    assert f"{100 * accuracy:.0f}"[:2] in Path("test.html").read_text()


def test_a_baseline_and_a_floor(wine):
    X, y = table(WINE)
    swapped = TinyTwinClassifier(budget="1KB", steps=50).fit(X, np.roll(y, 45))
    figures = wine.evaluate(*table(NEW_WINE), baseline=swapped, at_least="90%")
    assert figures["verdict"] == "better"
    before = figures["baseline"]["accuracy"]["before"]
    assert before == pytest.approx(swapped.score(*table(NEW_WINE)))
    with pytest.raises(tinytwin.DataError, match="at_least"):
        swapped.evaluate(*table(NEW_WINE), at_least=0.9)


def test_the_keywords_and_the_parsers_settings_agree():
    # The class is the task, and the shape of X says whether there are captures.
    settings = set(_native.SETTINGS) - {"task", "no_captures"}
    assert set(TinyTwinEvents().get_params()) - {"verbose"} == settings


def test_the_command_fails_as_the_binary_does_and_needs_no_scikit_learn():
    def run(*words):
        line = [sys.executable, "-X", "importtime", "-m", "tinytwin", *words]
        return subprocess.run(line, capture_output=True, text=True, check=False)

    assert [
        run(*words).returncode for words in (["inspect", "absent"], ["inspect"])
    ] == [1, 2]
    version = run("--version")
    assert version.stdout == f"tinytwin {tinytwin.__version__}\n"
    assert "sklearn" not in version.stderr


def test_clips_of_sound_are_an_array_and_only_keeps_some_labels():
    def clips(part):
        files = sorted((ROOT / "examples/words" / part).glob("*.wav"))
        samples = [np.fromfile(file, "<i2", offset=44) for file in files]
        return np.stack(samples)[:, None], [file.name.split(".")[0] for file in files]

    model = TinyTwinClassifier(rate=16000, only=["yes"], budget="2KB", steps=200)
    model.fit(*clips("train")).save("words.model")
    assert model.classes_.tolist() == ["other", "yes"]
    assert len(command_json("inspect", "words.model")["window"]["bands"]) == 19
    printed = command("predict", "words.model", ROOT / "examples/words/test").split()
    assert model.predict(clips("test")[0]).tolist() == printed
    accuracy = command_json("eval", "words.model", ROOT / "examples/words/test")[
        "accuracy"
    ]
    assert model.score(*clips("test")) == pytest.approx(accuracy) and accuracy > 2 / 3


def test_the_package_has_the_text_of_each_licence():
    originals = [*ROOT.glob("LICENSE-*"), ROOT / "trainer/vendor/uplot/LICENSE"]
    copies = (ROOT / "python").glob("LICENSE-*")
    assert {file.read_text() for file in copies} == {f.read_text() for f in originals}
    assert (
        'license-files = ["LICENSE-*"]' in (ROOT / "python/pyproject.toml").read_text()
    )
