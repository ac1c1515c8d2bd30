"""How training shares the interpreter."""

import _thread
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import numpy as np
import pytest
from conftest import ROOT, table

from tinytwin import TinyTwinClassifier


def test_other_threads_run_progress_shows_and_ctrl_c_stops_an_endless_fit(capsys):
    model = TinyTwinClassifier(steps=10**7, refine=True, verbose=True)
    shown = []

    def interrupt():
        while "searching" not in "".join(shown):
            time.sleep(0.05)
            shown.append(capsys.readouterr().err)
        _thread.interrupt_main()

    # A shell's background jobs ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(*table("tests/data/vehicle-train.csv"))
    assert "tinytwin: searching, " in "".join(shown)
    assert not model.__sklearn_is_fitted__()


def test_numpy_makes_no_copy_of_32_bit_rows(wine):
    X = np.tile(table("tests/data/wine-test.csv")[0].to_numpy(np.float32), (2000, 1))
    tracemalloc.start()
    with pytest.warns(UserWarning, match="feature names"):
        unknown = wine.predict_unknown(np.ascontiguousarray(X))
    assert tracemalloc.get_traced_memory()[1] < X.nbytes / 2 and len(unknown) == len(X)
    tracemalloc.stop()


@pytest.mark.parametrize("page", ["docs/python.md", "python/README.md"])
def test_the_manuals_code_runs(page, tmp_path):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    blocks = (ROOT / page).read_text().split("```python\n")[1:]
    code = "".join(block.split("```")[0] for block in blocks)
    subprocess.run([sys.executable, "-c", code], check=True)
    assert len(list(tmp_path.glob("*.h"))) == 1


def test_the_stubs_describe_the_compiled_part():
    line = [sys.executable, "-m", "mypy.stubtest", "--mypy-config-file"]
    subprocess.run(
        [*line, ROOT / "python/pyproject.toml", "tinytwin._native"], check=True
    )
