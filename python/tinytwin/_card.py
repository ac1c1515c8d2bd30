"""What a notebook shows of a fitted model."""

from html import escape
from typing import Any

CORES = {"m4f": "Cortex-M4F", "m0": "Cortex-M0", "rv32": "RV32IMC"}


def row(tag: str, *cells: object) -> str:
    return (
        "<tr>"
        + "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in cells)
        + "</tr>"
    )


def card(title: str, about: dict[str, Any], summary: dict[str, Any]) -> str:
    """From `inspect()`, and from `summary_` if the model was trained here."""
    lines = [f"The model takes {about['bytes']:,} bytes."]
    if summary.get("outlook"):
        lines += [summary["outlook"], f"Validation held out {summary['held_out']}."]
    lines += summary.get("warnings", [])
    costs = [
        row(
            "td",
            CORES[core],
            *(f"{cost[key]:,}" for key in ("flash_bytes", "ram_bytes", "instructions")),
        )
        for core, cost in about["estimates"].items()
    ]
    head = row(
        "th",
        "Core",
        "Flash with code, bytes",
        "RAM with stack, bytes",
        "Instructions an answer",
    )
    text = "<br>".join(map(escape, lines))
    return f"<div><code>{escape(title)}</code><p>{text}</p><table>{head}{''.join(costs)}</table></div>"
