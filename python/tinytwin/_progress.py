"""One line of progress, which terminals and notebooks both redraw."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

WIDTH = 48


@contextmanager
def shown(verbose: bool | None) -> Iterator[Callable[[str, int, int], None]]:
    """A function that draws the line, which is wiped at the end."""
    if verbose is None:
        is_notebook = type(sys.stderr).__module__.startswith("ipykernel")
        verbose = is_notebook or (sys.stderr is not None and sys.stderr.isatty())
    drawn = ""

    def draw(line: str) -> None:
        nonlocal drawn
        if verbose and line != drawn:
            print(
                f"\r{line:{WIDTH}}",
                end="" if line else "\r",
                file=sys.stderr,
                flush=True,
            )
            drawn = line

    def show(stage: str, done: int, steps: int) -> None:
        draw(f"tinytwin: {stage or 'reading'}, {min(done / max(steps, 1), 1):.0%}")

    try:
        yield show
    finally:
        draw("")
