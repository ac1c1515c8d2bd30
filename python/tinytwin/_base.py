"""What every estimator does: training, testing, saving and exporting."""

import copy
import json
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted, validate_data

from . import _native
from ._card import card
from ._data import Data, Output, Path, coded, column
from ._errors import DataError, SettingError, warn
from ._progress import shown
from ._settings import Settings

if TYPE_CHECKING:
    from typing_extensions import Self

READINGS = {"dtype": np.float32, "allow_nd": True, "ensure_all_finite": "allow-nan"}


class Suspect(NamedTuple):
    """A case whose label looks wrong, or that lies far from the normal ones."""

    position: int
    """Its index in ``X``. A window that was cut from samples has its first one's."""
    suggested: Any
    """The likeliest label or value, or what is most out of line in an anomaly."""
    score: float
    """Higher is more suspect. For a class, the probability that the label is wrong."""


class TinyTwin(Settings, BaseEstimator):
    """A subclass says what its labels are, and what it answers."""

    _task: ClassVar[str]
    _model: _native.Model
    summary_: dict[str, Any]
    """What ``tinytwin train --json`` prints. Empty for a loaded or adapted model."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.__doc__ = f"{cls.__doc__}\n    {Settings.__doc__}"

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        report: Path | None = None,
        force: bool = False,
    ) -> "Self":
        """Train a model. Other threads run meanwhile, and Ctrl-C stops it.

        Parameters
        ----------
        X : array or DataFrame
            Rows by features; windows by channels by samples; or, with ``window``,
            samples by channels. NaN is a missing reading.
        y : array
            A label for each row, window or sample.
        groups : array, optional
            Each one's person, machine or day. Validation holds out whole groups, so
            that the expected accuracy is that on new ones.
        report : path, optional
            Also write a web page about the model and the data.
        force : bool
            Let that page replace a file that is no report.
        """
        # A fit that fails or is stopped must leave the earlier model as it was.
        fresh = clone(self)
        data, labels = fresh._labelled(X, y, groups, is_training=True)
        page = None if report is None else Output(report, force)
        settings = fresh._settings(data)
        with shown(self.verbose) as show:
            model, told, outlook = _native.train(data, settings, page, show)
        self.__dict__.pop("feature_names_in_", None)
        self.__dict__.update(
            {k: v for k, v in vars(fresh).items() if k.endswith("_in_")}
        )
        self._adopt(model, labels)
        self.summary_ = self._summary(*told) | {"outlook": outlook}
        return self

    def evaluate(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        report: Path | None = None,
        force: bool = False,
        rate: float | None = None,
        baseline: "TinyTwin | None" = None,
        at_least: float | str | None = None,
    ) -> dict[str, Any]:
        """Test on new data, and return what ``tinytwin eval --json`` prints.

        ``report`` and ``force`` are as for ``fit``. For events, ``rate`` is the samples
        in a second, and gives the false alarms in an hour. With an older model as the
        ``baseline``, the ``verdict`` says whether this one is better. A main figure
        below ``at_least``, such as ``0.9`` or ``"90%"``, raises ``DataError``.
        """
        data, _ = self._labelled(X, y, groups)
        page = None if report is None else Output(report, force)
        older = None
        if baseline is not None:
            its_data, _ = baseline._labelled(X, y, groups)
            older = (baseline._model, its_data)
        settings = {"rate": rate, "at_least": at_least}
        told = self._model.evaluate(data, self._threads(), settings, page, older)
        return self._summary(*told)

    def check(
        self,
        X: ArrayLike,
        y: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        *,
        report: Path | None = None,
        force: bool = False,
    ) -> dict[str, Any]:
        """Find spoilt recordings, and return what ``tinytwin check --json`` prints.

        It trains nothing, and needs no ``y``. A problem's ``line`` is its index in ``X``.
        ``report`` is a page that plots the data, and ``force`` is as for ``fit``.
        """
        fresh = clone(self)
        if y is None:
            data = fresh._grouped(fresh._readings(X, is_training=True), groups)
            unlabelled = {"task": "anomaly", "background": None}
        else:
            data, unlabelled = fresh._labelled(X, y, groups, is_training=True)[0], {}
        page = None if report is None else Output(report, force)
        told, messages = _native.check(data, fresh._settings(data) | unlabelled, page)
        found = self._summary(*told)
        for problem, message in zip(found["problems"], messages):
            problem["message"] = message
        return found

    def audit(
        self, X: ArrayLike, y: ArrayLike | None = None, groups: ArrayLike | None = None
    ) -> list[Suspect]:
        """List the cases whose labels look wrong, the most suspect first.

        A detector lists those that are far from the rest. It needs no earlier ``fit``.
        """
        fresh = clone(self)
        data, labels = fresh._labelled(X, y, groups, is_training=True)
        settings = fresh._settings(data)
        with shown(self.verbose) as show:
            found = _native.audit(data, settings, show)
        return [
            Suspect(at, self._suggestion(word, labels), score)
            for at, word, score in found
        ]

    def adapt(
        self, X: ArrayLike, y: ArrayLike | None = None, *, examples: int | None = None
    ) -> "Self":
        """Return a copy that has learnt these examples, as a device would learn them.

        A label may be new. A detector learns its examples as normal. ``examples`` is
        the most to keep: by default 32, or one for each class.
        """
        data, labels = self._labelled(X, y, None)
        model, warnings = self._model.adapt(data, {"examples": examples})
        warn(warnings, 1)
        adapted = copy.copy(self)
        adapted._adopt(model, labels, earlier=self)
        return adapted

    def inspect(self) -> dict[str, Any]:
        """Return what ``tinytwin inspect --json`` prints: the model's shape and costs."""
        check_is_fitted(self)
        about: dict[str, Any] = json.loads(self._model.describe())
        return about

    def to_bytes(self) -> bytes:
        """Return the model file."""
        check_is_fitted(self)
        return self._model.to_bytes()

    def save(self, path: Path, *, force: bool = False) -> None:
        """Write the model file. It replaces a file that is no model only with ``force``."""
        check_is_fitted(self)
        self._model.save(Output(path, force))

    def export(
        self,
        path: Path,
        format: Literal["c", "rust", "arduino", "hex", "uf2"] | None = None,
        *,
        name: str | None = None,
        scale: float | str | Sequence[float] | None = None,
        address: int | None = None,
        family: str | None = None,
        force: bool = False,
    ) -> None:
        """Write the model for firmware, as ``tinytwin export`` does.

        Parameters
        ----------
        path : path
            Ends in ``.h``, ``.rs``, ``.zip``, ``.hex`` or ``.uf2``, unless ``format`` is given.
        name : str, optional
            What the C functions' names begin with. By default, the file's name.
        scale : float or sequence of float, optional
            What one count is worth, for all channels or for each, so that firmware
            pushes its sensor's integers as they are.
        address, family : optional
            For a flash image: where its slot starts, and the chip, such as ``"rp2040"``.
        force : bool
            Replace a file even if it is not an older export.
        """
        check_is_fitted(self)
        settings = {
            "format": format,
            "name": name,
            "scale": None if scale is None else ",".join(map(str, np.ravel(scale))),
            "address": address,
            "family": family,
        }
        warn(self._model.export(Output(path, force), settings), 1)

    def out_of_range(self, X: ArrayLike) -> NDArray[np.intp]:
        """Return for each case a column that is far outside the training data, or -1.

        A device gives no class and no estimate for such a case.
        """
        return self._answers(X, _native.Model.out_of_range)[:, 0]

    def _labels(self, data: Data, y: ArrayLike | None) -> tuple[Data, NDArray[Any]]:
        """The data with `y` in it, and the different labels."""
        raise NotImplementedError

    def _suggestion(self, word: str, labels: NDArray[Any]) -> object:
        return word

    def _adopt(
        self, model: _native.Model, labels: NDArray[Any], earlier: "Self | None" = None
    ) -> None:
        """Takes a model that has learnt `labels`, besides any that `earlier` knew."""
        self._model, self.summary_ = model, {}

    def _keywords(self) -> dict[str, Any]:
        return {**self.get_params(), "task": self._task, "verbose": None}

    def _settings(self, data: Data) -> dict[str, Any]:
        """The keywords, with the window that a 3-D `X` implies."""
        keywords = self._keywords()
        if data.values.ndim == 3 and self._task != "events":
            samples = data.values.shape[1]
            if samples < 2:
                raise DataError(f"X's windows have {samples} samples; give at least 2")
            if self.window not in (None, samples):
                raise SettingError(
                    f"X is already windows of {samples} samples; leave out window, "
                    "or give samples by channels",
                    "window",
                )
            keywords |= {
                "window": samples,
                "hop": samples if self.hop is None else self.hop,
            }
        return keywords

    def _threads(self) -> int:
        return max(self.threads or 0, 0)

    def _readings(self, X: Any, is_training: bool = False) -> Data:
        if not is_training:
            check_is_fitted(self)
        names = list(getattr(X, "columns", []))
        for name, dtype in zip(names, getattr(X, "dtypes", [])):
            if getattr(dtype, "kind", "") in ("m", "M"):
                raise DataError(
                    f"the column {name!r} holds times, and no readings; drop it"
                )
        order = None
        # A loaded model may hold only a fingerprint of its names, so it finds them itself.
        is_named = names and all(isinstance(name, str) for name in names)
        if is_named and not is_training and not hasattr(self, "feature_names_in_"):
            order = self._model.locate(names)
        if order is None:
            values = validate_data(self, X, reset=is_training, **READINGS)
        else:
            values = check_array(X[[names[at] for at in order]], **READINGS)
        if values.ndim > 3:
            raise DataError(
                f"X has {values.ndim} dimensions; give rows by features, "
                "or windows by channels by samples"
            )
        values = values.transpose(0, 2, 1) if values.ndim == 3 else values
        return Data(values, list(getattr(self, "feature_names_in_", [])))

    def _labelled(
        self,
        X: ArrayLike,
        y: ArrayLike | None,
        groups: ArrayLike | None,
        is_training: bool = False,
    ) -> tuple[Data, NDArray[Any]]:
        if y is None and self._task != "anomaly":
            name = type(self).__name__
            raise DataError(f"{name} requires y to be passed, but the target y is None")
        y = None if is_training and self._task == "anomaly" else y
        data, labels = self._labels(self._readings(X, is_training), y)
        if is_training and len(data.values) == 1 and data.values.ndim == 2:
            raise DataError("X has 1 sample, which is too few to learn from")
        return self._grouped(data, groups), labels

    @staticmethod
    def _grouped(data: Data, groups: ArrayLike | None) -> Data:
        if groups is None:
            return data
        words = coded(column(groups, "groups", len(data.values)), "groups")[1]
        return data._replace(groups=words)

    def _answers(
        self, X: ArrayLike, ask: Callable[[_native.Model, Data, int], tuple[Any, Any]]
    ) -> NDArray[Any]:
        """A row of answers for each case. A sample gets the latest window's."""
        data = self._readings(X)
        places, answers = ask(self._model, data, self._threads())
        rows = np.asarray(answers).reshape(len(places), -1)
        if len(rows) == len(data.values):
            return rows
        latest = np.searchsorted(places, np.arange(len(data.values)), side="right") - 1
        return rows[np.maximum(latest, 0)]

    @staticmethod
    def _summary(text: str, warnings: list[str], notes: list[str]) -> dict[str, Any]:
        """A command's JSON with its diagnostics. The warnings are also issued."""
        warn(warnings, 2)
        return {**json.loads(text), "warnings": warnings, "notes": notes}

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        bundle: dict[str, str] = super()._repr_mimebundle_(**options)
        if self.__sklearn_is_fitted__():
            bundle["text/html"] = card(repr(self), self.inspect(), self.summary_)
        return bundle
