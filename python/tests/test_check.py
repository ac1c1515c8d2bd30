"""`check` finds spoilt recordings in arrays, and `fit` stops for them."""

import numpy as np
import pytest

from tinytwin import DataError, TinyTwinClassifier, TinyTwinWarning

PACES = np.repeat([2, 6], 8)


def windows():
    noise = np.random.default_rng(0).normal(0, 0.1, (len(PACES), 2, 64))
    return np.sin(PACES[:, None, None] * np.arange(64) / 10) + noise


def test_a_spoilt_window_is_named_and_stops_a_fit_until_that_is_overruled():
    X, model = windows(), TinyTwinClassifier(budget="1KB", steps=50)
    assert model.check(X, PACES)["problems"] == []
    X[11, 1] = 0
    (problem,) = model.check(X, PACES)["problems"]
    assert (problem["kind"], problem["channel"], problem["line"]) == ("dead", "2", 11)
    with pytest.raises(DataError, match=r"X\[11\].*allow_problems=True"):
        model.fit(X, PACES)
    with pytest.warns(TinyTwinWarning, match=r"X\[11\]"):
        model.set_params(allow_problems=True).fit(X, PACES)


def test_samples_with_no_labels_get_a_page(tmp_path):
    found = TinyTwinClassifier().check(windows()[0].T, report=tmp_path / "page.html")
    assert (found["channels"], found["classes"]) == (["1", "2"], {})
    assert '"rows":64' in (tmp_path / "page.html").read_text()
