"""Line charts and scatter plots as SVG."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from html import escape
from pathlib import Path

# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#000000", "#56b4e9"]
LEFT, TOP, RIGHT, BOTTOM = 52, 30, 16, 42

Point = tuple[float, float]


def ticks(low: float, high: float) -> list[float]:
    """A few round values that span a range."""
    span = max(high - low, 0.1)
    unit = 10 ** math.floor(math.log10(span / 4))
    step = next(unit * size for size in (1, 2, 5, 10) if span / (unit * size) <= 5)
    first = math.floor(round(low / step, 6))
    last = max(math.ceil(round(high / step, 6)), first + 1)
    return [round(step * index, 6) for index in range(first, last + 1)]


def text(x: float, y: float, content: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(content)}</text>'


@dataclass
class Panel:
    """One pair of axes, which span their ticks."""

    title: str
    labels: tuple[str, str]
    xs: list[float]
    ys: list[float]
    size: tuple[int, int]
    marks: list[str] = field(default_factory=list)

    def at(self, point: Point) -> Point:
        across = (point[0] - self.xs[0]) / (self.xs[-1] - self.xs[0])
        up = (point[1] - self.ys[0]) / (self.ys[-1] - self.ys[0])
        return round(across * self.size[0], 1), round((1 - up) * self.size[1], 1)

    def line(self, points: list[Point], colour: str, width: float = 1.8) -> None:
        path = " ".join(f"{x},{y}" for x, y in map(self.at, points))
        style = f'fill="none" stroke="{colour}" stroke-width="{width}"'
        self.marks.append(f'<polyline points="{path}" {style}/>')

    def dots(self, points: list[Point], colour: str, size: float = 6) -> None:
        path = "".join(f"M{x} {y}h0" for x, y in map(self.at, points))
        style = f'stroke="{colour}" stroke-width="{size}" stroke-linecap="round"'
        self.marks.append(f'<path d="{path}" {style}/>')

    def svg(self) -> list[str]:
        width, height = self.size
        parts = [text(width / 2, -10, self.title, 'font-weight="bold"')]
        for value in self.xs:
            parts.append(text(self.at((value, 0))[0], height + 16, f"{value:g}"))
        for value in self.ys:
            y = self.at((0, value))[1]
            parts.append(f'<path d="M0 {y}H{width}" stroke="#e3e6ea"/>')
            parts.append(text(-6, y + 4, f"{value:g}", 'text-anchor="end"'))
        return [
            *parts,
            f'<rect width="{width}" height="{height}" fill="none" stroke="#8a93a0"/>',
            text(width / 2, height + 33, self.labels[0]),
            text(-height / 2, -39, self.labels[1], 'transform="rotate(-90)"'),
            *self.marks,
        ]


def chart(
    title: str,
    label: str,
    xs: list[float],
    series: dict[str, list[float]],
    size: tuple[int, int],
) -> Panel:
    """Accuracy against `xs`, with a line for each colour in `series`."""
    values = [value for line in series.values() for value in line]
    ys = ticks(min(values), max(values))
    panel = Panel(title, (label, "test accuracy, %"), xs, ys, size)
    for colour, line in series.items():
        points = list(zip(xs, line, strict=True))
        panel.line(points, colour)
        panel.dots(points, colour)
    return panel


def save(path: Path, rows: list[list[Panel]], legend: dict[str, str]) -> None:
    """Writes a grid of panels of one size, with each name's colour beside it."""
    width, height = rows[0][0].size
    width, height = LEFT + width + RIGHT, TOP + height + BOTTOM
    parts = []
    for down, row in enumerate(rows):
        for across, panel in enumerate(row):
            x, y = across * width + LEFT, down * height + TOP
            parts += [f'<g transform="translate({x} {y})">', *panel.svg(), "</g>"]
    left = width * len(rows[0])
    for index, (name, colour) in enumerate(legend.items()):
        y = TOP + 10 + 20 * index
        parts.append(f'<circle cx="{left + 6}" cy="{y - 4}" r="5" fill="{colour}"/>')
        parts.append(text(left + 16, y, name, 'text-anchor="start"'))
    size = f'width="{left + 140}" height="{height * len(rows)}"'
    font = 'font-family="sans-serif" font-size="12" text-anchor="middle"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} {font}>'
    lines = [opening, f'<rect {size} fill="#fff"/>', *parts, "</svg>", ""]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(lines), encoding="utf-8")
