"""The report, as a browser lays it out. `scripts/test-pages` runs this."""

import math
import os
import random
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
SHOTS = ROOT / "target/pages"
FAULTS = (HERE / "faults.js").read_text().rstrip(";\n")
# In CSS pixels, less Chromium's margins.
A4_WIDTH = 718
NAMES = [
    "bearing_outer_race_defect_at_six_o_clock_drive_end_load_three",
    "bearing_outer_race_defect_at_six_o_clock_drive_end_load_two",
    "階段をゆっくり上ってから、立ち止まって振り返る",
    "المشي بسرعة على الدرج",
    "Überlastung des Förderbandes im Rückwärtslauf",
    "WWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWWW",
    "a",
    "Ходьба вверх по лестнице",
    "-1",
]


def table(classes, features, rows=12, columns=None):
    """Clouds that overlap, so that there are mistakes to show."""

    def write(path, seed):
        places, noise = random.Random(0), random.Random(seed)
        lines = [
            ",".join([*(columns or (f"x{at}" for at in range(features))), "label"])
        ]
        for name in classes:
            centre = [places.gauss(1e4, 2) for _ in range(features)]
            for _ in range(rows):
                lines.append(
                    ",".join([*(f"{noise.gauss(x, 1):.2f}" for x in centre), name])
                )
        path.write_text("\n".join(lines))

    return write


def gestures(path, seed):
    """27 classes of windows, from four people."""
    noise, lines = random.Random(seed), ["ax,ay,az,person,label"]
    for person in range(4):
        for kind in range(27):
            pace = 0.1 + 0.03 * (kind % 9) + noise.gauss(0, 0.01)
            for at in range(64):
                swing = [
                    (1 + (axis == kind // 9)) * math.sin(pace * at + axis)
                    for axis in range(3)
                ]
                cells = [f"{noise.gauss(value, 0.4):.2f}" for value in swing]
                lines.append(",".join([*cells, f"p{person}", f"gesture-{kind + 1:02}"]))
    path.write_text("\n".join(lines))


QUICK = "--steps 150"
# Training data, test data, the flags of both commands, and those of `train`.
CASES = {
    "wine": (
        "tests/data/wine-train.csv",
        "tests/data/wine-test.csv",
        "",
        "--budget 1KB --ram 1KB --instructions 5k",
    ),
    "values": (
        "tests/data/airfoil-train.csv",
        "tests/data/airfoil-test.csv",
        "",
        f"--task regression --budget 1KB {QUICK}",
    ),
    "events": (
        "examples/gestures/monday.csv",
        "examples/gestures/tuesday.csv",
        "--rate 50",
        f"--task events --budget 1KB {QUICK}",
    ),
    "anomalies": (
        "examples/fan/healthy",
        "examples/fan/friday.csv",
        "",
        "--task anomaly --window 128",
    ),
    "27-classes": (
        gestures,
        None,
        "--group person",
        f"--window 32 --budget 2KB {QUICK}",
    ),
    "100-classes": (
        table([f"part {at}" for at in range(100)], 6),
        None,
        "",
        f"--budget 3KB {QUICK}",
    ),
    "40-classes": (
        table([f"{NAMES[at % 9]} {at}" for at in range(40)], 4),
        None,
        "",
        f"--budget 6KB {QUICK}",
    ),
    "long-names": (
        table(NAMES, 2, columns=NAMES[1:3]),
        None,
        "",
        f"--budget 1KB {QUICK}",
    ),
    "one-feature": (
        table(NAMES[2:4], 1, rows=1500, columns=NAMES[:1]),
        None,
        "",
        f"--budget 400 {QUICK}",
    ),
}


def reports(name, folder):
    SHOTS.mkdir(parents=True, exist_ok=True)
    training, test, both, flags = CASES[name]
    paths = [folder / "train.csv", folder / "test.csv"]
    if callable(training):
        for seed, path in enumerate(paths):
            training(path, seed + 1)
    else:
        paths = [ROOT / training, ROOT / test]
    model, pages = (
        folder / f"{name}.model",
        [SHOTS / f"{name}-{kind}.html" for kind in ("train", "eval")],
    )
    for words, page in zip(
        (["train", paths[0], "-o", model, *flags.split()], ["eval", model, paths[1]]),
        pages,
    ):
        subprocess.run(
            [os.environ["TINYTWIN"], *words, *both.split(), "--report", page],
            check=True,
        )
    return pages


@pytest.mark.parametrize("name", CASES)
def test_a_page_is_whole_and_legible(name, browser, tmp_path):
    page, heard, faults = browser.new_page(), [], []
    page.on("console", lambda message: heard.append(message.text))
    page.on("pageerror", heard.append)
    page.on("request", lambda request: heard.append(request.url))
    for path in reports(name, tmp_path):
        page.goto(path.as_uri())
        for media, width in [
            ("print", A4_WIDTH),
            ("screen", 400),
            ("screen", 1000),
            ("screen", 1280),
        ]:
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 720})
            found = page.evaluate(FAULTS, media == "print")
            faults += [f"{path.name} at {width}: {fault}" for fault in found]
            page.screenshot(path=SHOTS / f"{path.stem}-{width}.png", full_page=True)
        for answer in ("#work", "#fit"):
            box = page.locator(answer).bounding_box()
            assert box["y"] + box["height"] <= 720
        assert heard == [path.as_uri()]
        heard.clear()
    assert faults == []


def test_the_readmes_picture_is_drawn(browser, tmp_path):
    page = browser.new_page(viewport={"width": 1140, "height": 720})
    page.goto(reports("wine", tmp_path)[0].as_uri())
    last = page.locator("section", has_text="Confusion matrix").bounding_box()
    area = {"x": 0, "y": 0, "width": 1140, "height": last["y"] + last["height"] + 12}
    page.screenshot(path=SHOTS / "readme.png", full_page=True, clip=area)
    assert page.locator("#fit .limit").count() == 3


@pytest.mark.parametrize(
    ("fault", "markup"),
    [
        ("overlap", "<p>one</p><p style='margin-top:-34px'>two</p>"),
        ("clipped", "<p style='width:20px;overflow:hidden'>unbroken</p>"),
        ("faint", "<p style='color:#999'>grey</p>"),
        ("bar", "<table><td>5%<td class=bar><div style='width:0'></div></table>"),
        ("sideways", "<p style='width:2000px'>wide</p>"),
    ],
)
def test_each_fault_would_be_found(fault, markup, browser):
    page = browser.new_page()
    page.set_content(markup)
    assert [fault in found for found in page.evaluate(FAULTS, False)] == [True]
