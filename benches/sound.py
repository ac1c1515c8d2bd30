#!/usr/bin/env python3
"""Accuracy on sound, of tinytwin or of its peers, as a Markdown table.

    benches/sound.py DATA_FOLDER tinytwin|peers

Each set is a folder with train/ and test/, of 16-bit clips named CLASS.SOURCE-N.wav.
The test/ of kws8-stream is one long recording with Audacity labels. Test clips are only
ever scored. The peers need signal_rivals/requirements.txt.
"""

from __future__ import annotations

import argparse
import tempfile
import time
import wave
from array import array
from pathlib import Path

import harness

CELLS = [("kws8", 4096), ("kws8", 8192), ("esc10", 4096)]
CAPPED = ("kws8", 8192, "--instructions 1.3M")
# An eighth of the amplitude is 18 dB less.
QUIETER, OFFSET = 8, 2_000


def quieter(source: Path, folder: Path) -> Path:
    """The clips as a quiet microphone with an offset would give them."""
    folder.mkdir()
    for file in source.glob("*.wav"):
        with (
            wave.open(str(file)) as old,
            wave.open(str(folder / file.name), "w") as new,
        ):
            samples = array("h", old.readframes(old.getnframes()))
            new.setparams(old.getparams())
            new.writeframes(array("h", [round(x / QUIETER) + OFFSET for x in samples]))
    return folder


def tinytwin(binary: Path, data: Path, scratch: Path, seed: int) -> None:
    model = scratch / "model"
    print(
        "| Set | Flags | Accuracy | Quieter | Bytes | Flash in C | RAM in C "
        "| M4F instructions | Training, s |"
    )
    print("| --- " * 9 + "|")
    for name, budget, cap in [*((*cell, "") for cell in CELLS), CAPPED]:
        start, test, quiet = time.monotonic(), data / name / "test", scratch / name
        options = ["--budget", budget, "--seed", seed, *cap.split()]
        harness.train(binary, data / name / "train", model, *options)
        seconds, about = time.monotonic() - start, harness.inspect(binary, model)
        tests = test, quiet if quiet.exists() else quieter(test, quiet)
        scores = (100 * harness.evaluate(binary, model, t)["accuracy"] for t in tests)
        cells = [name, " ".join(map(str, options)), *(f"{s:.1f}" for s in scores)]
        instructions = about["estimates"]["m4f"]["instructions"]
        costs = about["bytes"], *harness.footprint(about), instructions
        cells += [f"{cost:,}" for cost in costs]
        print("|", " | ".join(cells), f"| {seconds:.0f} |", flush=True)
    flags = ["--task", "events", "--budget", "8KB", "--seed", seed]
    harness.train(binary, data / "kws8-stream" / "train", model, *flags)
    score = harness.evaluate(binary, model, data / "kws8-stream" / "test")
    keys = "f1", "precision", "recall", "false_alarms_per_hour"
    print("\nkws8-stream:", ", ".join(f"{key} {score[key]:.3f}" for key in keys))


def peers(data: Path, seed: int) -> None:
    from signal_rivals import cepstra

    print(
        "| Set | Bytes | MFCCs and an int8 network | MFCCs and a forest of any size |"
    )
    print("| --- " * 4 + "|")
    forests: dict[str, float] = {}
    for name, budget in CELLS:
        train, test = (cepstra.load(data / name / part) for part in ("train", "test"))
        forests[name] = forests.get(name) or cepstra.forest(train, test, seed)
        network = cepstra.network(train, test, budget, seed)
        print(
            f"| {name} | {budget} | {network:.1f} | {forests[name]:.1f} |", flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("who", choices=["tinytwin", "peers"])
    parser.add_argument("--binary")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if args.who == "peers":
        return peers(args.data, args.seed)
    with tempfile.TemporaryDirectory() as scratch:
        tinytwin(harness.binary(args.binary), args.data, Path(scratch), args.seed)


if __name__ == "__main__":
    main()
