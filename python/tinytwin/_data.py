"""Arrays, labels and paths, as the compiled part takes them."""

import os
from collections.abc import Iterable
from enum import Enum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.utils.validation import column_or_1d

from ._errors import DataError

Path: TypeAlias = str | os.PathLike[str]
# Some different words, and each case's index among them.
Words: TypeAlias = tuple[list[str], NDArray[np.uint32]]


class Data(NamedTuple):
    """`values` is rows by columns, or windows by samples by channels."""

    values: NDArray[np.float32]
    names: list[str]
    classes: Words | None = None
    targets: NDArray[np.float32] | None = None
    groups: Words | None = None


class Output(NamedTuple):
    """A file to write, and whether it may replace one of another kind."""

    path: Path
    force: bool


def name_of(label: object) -> str:
    """A label as a model file, and so a device, spells it."""
    text = label.name if isinstance(label, Enum) else str(label)
    return text.replace("\0", "\ufffd")


def objects(items: Iterable[object]) -> NDArray[np.object_]:
    """Keeps each item whole, where NumPy would unpack tuples or turn numbers to text."""
    return np.fromiter(items, dtype=object)


def is_missing(item: object) -> bool:
    if isinstance(item, float | np.floating):
        return not np.isfinite(item)
    # pandas need not be installed.
    return type(item).__name__ in ("NoneType", "NAType", "NaTType")


def column(given: Any, what: str, cases: int) -> NDArray[Any]:
    """One item for each case, with none missing."""
    is_list = isinstance(given, list | tuple)
    if is_list and not all(isinstance(item, list | np.ndarray) for item in given):
        is_plain = len(set(map(type, given))) == 1 and not isinstance(
            given[0], tuple | Enum
        )
        given = np.asarray(given) if is_plain else objects(given)
    items: NDArray[Any] = column_or_1d(given, warn=True)
    if len(items) != cases:
        raise DataError(
            f"X has {cases} cases and {what} has {len(items)}; give one for each"
        )
    if items.dtype.kind == "O":
        missing = np.array([is_missing(item) for item in items])
    elif items.dtype.kind in "fmM":
        missing = ~np.isfinite(items)
    else:
        return items
    if missing.any():
        at = missing.argmax()
        raise DataError(
            f"{what}[{at}] is {items[at]}, which is missing or not finite; leave that case out",
            int(at),
        )
    return items


def coded(items: NDArray[Any], what: str) -> tuple[NDArray[Any], Words]:
    """The different items, sorted if they can be, and the items as words."""
    try:
        different, codes = np.unique(items, return_inverse=True)
    except TypeError:
        index = {item: code for code, item in enumerate(dict.fromkeys(items))}
        different, codes = objects(index), np.array([index[item] for item in items])
    names = [name_of(item) for item in different]
    if len(set(names)) < len(names):
        twice = next(name for name in names if names.count(name) > 1)
        raise DataError(
            f"two different items of {what} are both spelled {twice!r}; give them one type"
        )
    return different, (names, codes.astype(np.uint32))


def parsed(names: list[str]) -> NDArray[Any]:
    """A file's class names as the labels that they most likely were."""
    for kind in (int, float, "True".__eq__):
        try:
            labels = [kind(name) for name in names]
        except ValueError:
            continue
        if [str(label) for label in labels] == names:
            return np.array(labels)
    return np.array(names)
