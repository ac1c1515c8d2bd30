"""Input that is far outside the training data."""

import numpy as np
import pytest

from tinytwin import DataError, TinyTwinClassifier, TinyTwinRegressor

X = np.random.default_rng(0).uniform(100, 500, (200, 2))


def test_a_wild_reading_has_no_confidence() -> None:
    y = X[:, 0] > 300
    model = TinyTwinClassifier(budget="1KB").fit(X, y)
    rows = [[120, 300], [120, 1e6]]
    assert model.out_of_range(rows).tolist() == [-1, 1]
    assert model.predict_unknown(rows)[1]
    sure, wild = model.predict_proba(rows)
    assert sure[0] > 0.9 and wild.tolist() == [0.5, 0.5]
    with pytest.raises(DataError, match="times the training data"):
        model.evaluate(X * 50, y)


def test_an_estimate_holds_its_edge_and_then_is_nan() -> None:
    model = TinyTwinRegressor(budget="1KB").fit(X, X[:, 0] / 10)
    rows = [[600, 300], [4095, 300]]
    near, far = model.predict(rows)
    assert near > 48 and np.isnan(far)
    assert np.isfinite(model.score(rows, [60, 409]))
