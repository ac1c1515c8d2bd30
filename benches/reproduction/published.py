"""Figures from Zhou, Zhang, Chen and Xu, "Robust least squares projection twin SVM and
its sparse solution", J. Systems Engineering and Electronics 34(4), 2023."""

from __future__ import annotations

from typing import NamedTuple

# Each `--method`, with the paper's name for it, in the paper's order.
METHODS = {
    "ptsvm": "RPTSVM",
    "lsptsvm": "LSPTSVM",
    "flsptsvm": "FLSPTSVM",
    "sr-lssvm": "SR-LSSVM",
    "r-lsptsvm": "R-LSPTSVM",
    "sr-lsptsvm": "SR-LSPTSVM",
}


class Figures(NamedTuple):
    """Accuracy in %, support vectors, and seconds."""

    accuracy: float
    rank: float
    seconds: float


# Tables 1 and 2. Each set and share of flipped labels has a line for each of the
# figures, and a column for each method.
_TABLES = """
hepatitis 0
90.32 89.25 86.45 90.32 90.32 90.32
95 124 22.6 2.4 62 4.8
0.02 0.02 0.07 0.00 0.03 0.00

hepatitis 0.1
85.81 89.03 80.64 89.03 90.32 90.97
69.7 124 26.7 4.8 82 1.3
0.03 0.01 0.07 0.00 0.03 0.01

haberman 0
70.82 71.80 70.82 72.13 73.77 73.44
173.2 245 35 7.2 166.6 10
0.05 0.02 0.18 0.01 0.11 0.01

haberman 0.1
70.00 71.47 70.00 72.13 73.11 72.62
162.5 245 72.6 8.6 89.1 4.3
0.04 0.02 0.17 0.00 0.03 0.01

breast 0
97.06 97.79 98.53 98.53 98.53 97.79
123.2 547 62 27 197 8
0.10 0.22 0.64 0.01 0.07 0.01

breast 0.1
94.19 97.50 97.94 97.20 98.53 97.72
269.7 547 3.6 27 226.5 21.7
0.10 0.23 0.64 0.00 0.16 0.01

satimage-1v6 0
99.89 99.81 99.76 99.77 99.92 99.77
47.4 2110 59.4 105 1073.4 105
3.60 0.98 20.43 0.06 1.23 0.07

satimage-1v6 0.1
99.68 99.74 99.70 99.63 99.79 99.64
1053.8 2110 115.4 105 1887.6 111
3.03 1.10 21.37 0.14 1.67 0.08

usps-0v1 0
99.36 99.52 99.44 99.52 99.36 99.20
14 2199 59.5 109 1044 109
4.06 3.17 26.79 1.01 11.47 0.84

usps-0v1 0.1
98.65 98.74 98.62 99.12 98.65 99.15
681.9 2199 34.4 109 907.7 65.2
4.25 3.52 20.43 0.48 2.08 0.33

shuttle-4v5 0
100 100 99.95 99.97 99.93 100
1219 9206 152.4 50.2 4596 138.2
88.65 39.25 1796.35 0.04 48.25 0.32

shuttle-4v5 0.1
99.88 99.87 99.87 99.89 99.91 99.93
3157.0 9206 182.3 126.8 4002.3 88.2
114.67 39.39 1821.20 0.33 36.42 0.09

ijcnn1 0
- - - 90.50 - 90.50
- - - 1750 - 1750
- - - 28.28 - 26.78

ijcnn1 0.1
- - - 90.50 - 90.50
- - - 1750 - 1750
- - - 28.68 - 26.39

skin 0
- - - 97.67 - 98.02
- - - 3061 - 2532.2
- - - 128.39 - 115.23

skin 0.1
- - - 94.49 - 95.17
- - - 3063 - 2661
- - - 115.25 - 114.28

iris 0
93.33 96.33 92.33 - 96.34 96.33
74.1 120 8.8 - 79.1 6
0.02 0.01 0.04 - 0.01 0.00

wine 0
100 100 98.86 - 100 100
117.9 143 33.0 - 119.1 18.3
0.04 0.02 0.08 - 0.01 0.00

vehicle 0
82.72 77.04 70.60 - 83.14 73.96
290.4 677 49.8 - 579.5 33
0.54 0.38 1.13 - 0.05 0.01

segment 0
94.67 95.61 95.26 - 96.23 93.77
453.6 1848 137.4 - 1828.7 91.9
2.98 10.8 3.72 - 0.29 0.09

pendigits 0
98.03 97.45 86.99 - 98.08 98.05
846.6 7494 500.4 - 7342.1 374
5.54 18.59 137.34 - 2.95 1.11
"""


def _parse(block: str) -> tuple[tuple[str, float], dict[str, Figures]]:
    (name, flipped), *lines = (line.split() for line in block.splitlines())
    columns = zip(METHODS, zip(*lines, strict=True), strict=True)
    known = {m: Figures(*map(float, cells)) for m, cells in columns if "-" not in cells}
    return (name, float(flipped)), known


TABLES = dict(map(_parse, _TABLES.strip().split("\n\n")))

# Section 4.1.1: accuracy in %, clean and with 10% flipped.
CROSSING_LINES = {
    "lsptsvm": (98.17, 90.17),
    "flsptsvm": (97.83, 97.67),
    "r-lsptsvm": (98.17, 98.17),
    "sr-lsptsvm": (98.17, 98.17),
}
