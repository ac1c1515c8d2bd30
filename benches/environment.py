"""Python environments under target/tools, which hold peers at pinned versions."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

import harness


def enter(name: str, pins: Path) -> None:
    """Starts this program again under a Python that has the packages in `pins`."""
    environment = harness.ROOT / "target" / "tools" / name
    if Path(sys.prefix) == environment:
        return
    python = environment / "bin" / "python"
    if not python.exists():
        print(f"installing the peers in {environment}", file=sys.stderr)
        subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check", "-r"]
    subprocess.run([python, *install, pins], check=True)
    # These would hold OpenBLAS to an older, slower kernel.
    for variable in ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE"):
        os.environ.pop(variable, None)
    os.execv(python, [str(python), *sys.argv])
