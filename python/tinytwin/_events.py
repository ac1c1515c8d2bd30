"""Finding each gesture, fall or knock in a stream, once."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from numpy.typing import ArrayLike

from ._classes import WithClasses
from ._data import name_of


class Event(NamedTuple):
    """Something that a device would announce."""

    sample: int
    """The index of the sample at which it would."""
    label: Any
    confidence: float


@dataclass(kw_only=True, eq=False, repr=False)
class TinyTwinEvents(WithClasses):
    """Finds events in a stream of samples by channels.

    In ``y``, each run of a label other than ``background`` is one event. ``miss_cost``
    is how many false alarms are as bad as one miss, and ``false_alarms`` the most of
    them in an hour. The window is chosen from the events' lengths unless it is given.
    """

    _task = "events"

    background: Any = "none"
    miss_cost: float | None = None
    false_alarms: float | None = None

    def predict(self, X: ArrayLike) -> list[Event]:
        """Return the events in one recording, as a device would announce them."""
        data = self._readings(X)
        found = self._model.events(data, self._threads())
        labels = self.classes_[self._indexes].tolist()
        return [
            Event(sample, labels[at], confidence) for sample, at, confidence in found
        ]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return F1, which is 1 if every event is found once and nothing else is."""
        f1 = self.evaluate(X, y)["f1"]
        return 1.0 if f1 is None else float(f1)

    def _keywords(self) -> dict[str, Any]:
        return super()._keywords() | {"background": name_of(self.background)}
