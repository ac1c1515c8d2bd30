#!/usr/bin/env python3
"""tinytwin beside scikit-learn and emlearn, measured in one run.

    benches/peers.py DATA_FOLDER [nystroem] [svc] [scaling] [threads] [accuracy] [two-classes] [device]

DATA_FOLDER holds NAME/train.csv and NAME/test.csv, each with a header and the label
last. The peers are installed, at pinned versions, under target/tools.
"""

from __future__ import annotations

import argparse
import os
from pathlib import Path

import environment
import harness

PARTS = ["nystroem", "svc", "scaling", "threads", "accuracy", "two-classes", "device"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", help=f"{', '.join(PARTS)} (all)")
    parser.add_argument("--sets", nargs="+", help="the sets to compare accuracy on")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--binary", help="use this binary, and build none")
    args = parser.parse_args()
    if not set(args.parts) <= set(PARTS):
        parser.error(f"the parts are {', '.join(PARTS)}")
    environment.enter("peers", Path(__file__).with_name("rivals") / "requirements.txt")
    from rivals import device, per_byte, speed, two_classes

    binary, data = harness.binary(args.binary), args.data.resolve()
    parts = args.parts or PARTS
    if "nystroem" in parts:
        speed.against_nystroem(binary, data, args.threads)
    if "svc" in parts:
        speed.against_svc(binary, data, args.threads)
    if "scaling" in parts:
        speed.more_rows(binary, args.threads)
    if "threads" in parts:
        speed.two_threads(binary, data)
    if "accuracy" in parts:
        per_byte.table(binary, data, args.sets, args.threads)
    if "two-classes" in parts:
        two_classes.table(binary, data, args.threads)
    if "device" in parts:
        device.table(binary, data / "pendigits")


if __name__ == "__main__":
    main()
