"""From windows to compiled C. `scripts/wheel` also runs this file, by itself."""

import subprocess

import numpy as np

from tinytwin import TinyTwinClassifier

PROGRAM = """
#include <stdio.h>
#include "tones.h"

int main(void) {
    float window[TONES_FEATURES];
    while (fread(window, sizeof window, 1, stdin)) puts(tones_class_name(tones_predict(window)));
    return 0;
}
"""


def test_the_header_gives_the_estimators_answers(tmp_path):
    random = np.random.default_rng(0)
    y = np.arange(340) % 3
    turns = 0.2 * (1 + y[:, None, None]) * np.arange(40) + random.uniform(
        0, 6, (340, 3, 1)
    )
    X = (np.sin(turns) + random.normal(0, 1.2, turns.shape)).astype(np.float32)
    model = TinyTwinClassifier(budget="1KB").fit(X[:40], y[:40])
    model.export(tmp_path / "tones.h")

    (tmp_path / "main.c").write_text(PROGRAM)
    subprocess.run(["cc", "-std=c99", "main.c", "-o", "main"], cwd=tmp_path, check=True)
    samples = X[40:].transpose(0, 2, 1).tobytes()
    printed = subprocess.run(
        tmp_path / "main", input=samples, capture_output=True, check=True
    )
    assert list(map(int, printed.stdout.split())) == model.predict(X[40:]).tolist()
    # With some mistakes, agreement is not merely both being right.
    assert 0.6 < model.score(X[40:], y[40:]) < 1
