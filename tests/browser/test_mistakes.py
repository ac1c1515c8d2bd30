"""The report of a stored model on data with mistakes, in both themes and on a phone. `scripts/test` runs this."""

import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
FAULTS = (HERE / "faults.js").read_text().rstrip(";\n")
# The words in names and flags that take more than one line.
BROKEN = """() => [...document.querySelectorAll("td bdi, code")].filter((element) => {
  const range = document.createRange();
  range.selectNodeContents(element);
  return new Set([...range.getClientRects()].map((box) => Math.round(box.top))).size > 1;
}).map((element) => element.textContent)"""
CASES = {
    "events": ("examples/gestures/tuesday.csv", "lift", "wave-left"),
    "anomaly-windowed": ("examples/fan/friday.csv", "bearing", "worn-bearing"),
    "twin": ("tests/data/iris-test.csv", "setosa", "virginica"),
}


def report(model, folder):
    data, right, wrong = CASES[model]
    (folder / "log.csv").write_text((ROOT / data).read_text().replace(right, wrong))
    stored = ROOT / f"tests/golden/{model}.model"
    line = [os.environ["TINYTWIN"], "eval", stored, "log.csv", "--report", "r.html"]
    subprocess.run(line, cwd=folder, check=True)
    return (folder / "r.html").as_uri()


def brightness(frame):
    colour = frame.evaluate("getComputedStyle(document.body).backgroundColor")
    return sum(map(int, colour[4:-1].split(","))) / 3


@pytest.mark.parametrize("model", CASES)
def test_a_page_is_legible_on_a_phone_in_both_themes(model, browser, tmp_path):
    page = browser.new_page(viewport={"width": 400, "height": 720})
    page.goto(report(model, tmp_path))
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        assert (brightness(page) < 60) == (scheme == "dark")
        assert page.evaluate(FAULTS, False) == []
    assert page.evaluate(BROKEN) == []
    for dots in page.locator("path.dots").all():
        style = "(dots) => [getComputedStyle(dots).vectorEffect, getComputedStyle(dots).strokeWidth]"
        effect, width = dots.evaluate(style)
        assert effect == "non-scaling-stroke" and float(width[:-2]) >= 5
    assert page.locator("path.dots").count() > 0


def test_each_mistake_has_its_plot(browser, tmp_path):
    page, errors = browser.new_page(color_scheme="dark"), []
    page.on("pageerror", errors.append)
    page.goto(report("events", tmp_path))
    places = page.locator("td.place").all_inner_texts()
    assert len(places) == 8
    frame = page.frames[1]
    frame.get_by_text(places[-1]).first.click()
    assert frame.get_by_text(places[-1]).count() == 2
    assert frame.locator(".uplot").count() == 3
    assert brightness(frame) < 60 and errors == []
