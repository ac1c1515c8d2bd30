import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tinytwin import TinyTwinClassifier

ROOT = Path(__file__).parents[2]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def command(*words):
    """What the command prints."""
    line = [sys.executable, "-m", "tinytwin", *map(str, words)]
    return subprocess.run(line, check=True, stdout=subprocess.PIPE, text=True).stdout


def command_json(*words):
    return json.loads(command(*words, "--json"))


def table(path):
    """A file's features, and its last column."""
    frame = pd.read_csv(ROOT / path)
    return frame.iloc[:, :-1], frame.iloc[:, -1]


def tones(count, seed=0):
    """Windows of two channels, whose class is their pace."""
    random = np.random.default_rng(seed)
    paces = np.arange(count) % 3
    turns = 0.2 * (1 + paces[:, None, None]) * np.arange(32) + random.uniform(
        0, 6, (count, 2, 1)
    )
    X = (np.sin(turns) + random.normal(0, 0.2, turns.shape)).astype(np.float32)
    return X, np.array(["slow", "even", "fast"])[paces]


@pytest.fixture(scope="session")
def wine():
    return TinyTwinClassifier(budget="1KB").fit(*table("tests/data/wine-train.csv"))
