"""The command line's messages, in Python's spellings."""

import re
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

PHRASES = {
    "pass --task regression": "use TinyTwinRegressor",
    "pass --task anomaly": "use TinyTwinDetector",
    "audit --task anomaly": "audit()",
    "--task regression": "TinyTwinRegressor",
    "--task anomaly": "TinyTwinDetector",
    "--task events": "TinyTwinEvents",
    "--group or --group-from": "groups",
    ", or name another column with --label": "",
    " with --ignore": "",
    "; predict --when answers whatever the labels": "",
    "pass --force": "pass force=True",
}
# Words that follow a flag as its value, and not as the rest of a sentence.
WORDS = (
    "balanced|paper|compact|polynomial|linear|gaussian|f32|int|rust|c|arduino|hex|uf2"
)
FLAG = re.compile(
    r"(?<![^\s'(])--(?P<flag>[a-z][a-z0-9-]*)"
    rf"(?: <[A-Z]+>| (?P<value>on|off|\d[\d.e-]*(?<![.])|{WORDS})(?![\w-]))?"
)


class TinyTwinWarning(UserWarning):
    """Something about the data or the model that may need your attention."""


def keyword(found: re.Match[str]) -> str:
    name, value = found["flag"].replace("-", "_"), found["value"]
    if value is None:
        return name
    spelled = value if value[0].isdigit() else f'"{value}"'
    return f"{name}={ {'on': True, 'off': False}.get(value, spelled) }"


def pythonic(message: str) -> str:
    """With keywords for flags, and indexes for lines."""
    for phrase, spelling in PHRASES.items():
        message = message.replace(phrase, spelling)
    return re.sub(r"\bX, line (\d+)", r"X[\1]", FLAG.sub(keyword, message))


@contextmanager
def translated() -> Iterator[None]:
    """Respells the errors of the compiled part."""
    try:
        yield
    except ValueError as error:
        raise ValueError(pythonic(str(error))) from None


def warn(messages: Iterable[str], depth: int) -> None:
    """Blames the line that is `depth` calls above the caller."""
    for message in messages:
        warnings.warn(pythonic(message), TinyTwinWarning, stacklevel=depth + 2)
