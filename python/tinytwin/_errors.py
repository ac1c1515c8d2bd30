"""What goes wrong. The compiled part raises these too.

Pickle calls a class with the message alone and restores the rest, so the data is optional.
"""

import warnings
from collections.abc import Iterable
from pathlib import Path


class TinyTwinError(ValueError):
    """Any input that cannot be used, including a file that is no model."""


class SettingError(TinyTwinError):
    """A setting is out of range, or does not go with another."""

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting
        """The keyword at fault."""


class BudgetError(TinyTwinError):
    """No model of this data is within the limits."""

    def __init__(self, message: str, least: dict[str, int] | None = None) -> None:
        super().__init__(message)
        self.least = least or {}
        """The least value that works, for each keyword that was too low."""


class DataError(TinyTwinError):
    """The readings, labels or groups cannot be used."""

    def __init__(self, message: str, row: int | None = None) -> None:
        super().__init__(message)
        self.row = row
        """The index in ``X`` of the case at fault, if one is."""


class OverwriteError(TinyTwinError):
    """A file of another kind would be replaced, and ``force`` is not set."""

    def __init__(self, message: str, path: Path | None = None) -> None:
        super().__init__(message)
        self.path = path
        """The file, which is as it was."""


class TinyTwinWarning(UserWarning):
    """Something about the data or the model that may need your attention."""


def warn(messages: Iterable[str], depth: int) -> None:
    """Blames the line that is `depth` calls above the caller."""
    for message in messages:
        warnings.warn(message, TinyTwinWarning, stacklevel=depth + 2)
