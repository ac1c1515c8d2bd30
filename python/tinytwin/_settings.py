"""The settings of `tinytwin train`, which scikit-learn needs spelled out as keywords."""

from dataclasses import dataclass
from typing import Literal


@dataclass(kw_only=True, eq=False, repr=False)
class Settings:
    """Parameters
    ----------
    flash, ram : int or str, optional
        The most that the model adds to a program, with all its code, as ``"8KB"``.
    clock, cpu : float or str, optional
        The core's clock, as ``"48MHz"``, and the most of it to take, as ``"10%"``.
    core : {"m4f", "m0", "rv32"}
        The core that those are counted on.
    loader : bool
        Count them for firmware that loads the model at run time, and not for an export.
    budget : int or str, optional
        The most bytes that the model file may take, as ``900`` or ``"4KB"``. By default
        it is the smallest up to 16 KB that is as good as any, or 4 KB for a detector.
    instructions : int or str, optional
        The most instructions for one answer, as ``"20k"``.
    window : int, optional
        The rows of a 2-D ``X`` are consecutive samples, cut into windows of this many.
    hop : int, optional
        The samples from one answer to the next.
    rate : float, optional
        The samples in a second, for a model of windows to keep and export.
    false_reject : float or str, optional
        The share of familiar input that may be called unknown or an anomaly: 1%.
    allow_problems : bool
        Train although ``check`` finds recordings that would spoil the model.
    seed : int
        The same seed, data and machine give the same bytes.
    threads : int, optional
        By default, one for each core. The result is the same for any number.
    verbose : bool, optional
        Whether to show progress. By default it is shown in terminals and notebooks.

    Every other keyword is the flag of that name in ``tinytwin train --help``, and is
    searched if it is ``None``.
    """

    budget: int | str | None = None
    instructions: int | str | None = None
    flash: int | str | None = None
    ram: int | str | None = None
    clock: float | str | None = None
    cpu: float | str | None = None
    loader: bool = False
    core: Literal["m4f", "m0", "rv32"] = "m4f"
    window: int | None = None
    hop: int | None = None
    rate: float | None = None
    false_reject: float | str | None = None
    allow_problems: bool = False
    seed: int = 0
    threads: int | None = None
    verbose: bool | None = None
    max_memory: int | str | None = None
    features: int | None = None
    rank: int | None = None
    robust: bool | None = None


@dataclass(kw_only=True, eq=False, repr=False)
class LabelledSettings(Settings):
    """Adds the settings for data that has labels."""

    class_weight: Literal["balanced"] | None = None
    sweep: bool = False
    learner: bool = False
    precision: Literal["int", "f32"] | None = None
    preset: Literal["compact", "paper"] | None = None
    method: str | None = None
    scale: Literal["standard", "robust", "range", "none"] | None = None
    projection: int | None = None
    kernel: Literal["gaussian", "linear", "polynomial"] = "gaussian"
    degree: int | None = None
    gamma: float | None = None
    c1: float | None = None
    c2: float | None = None
    c3: float | None = None
    c4: float | None = None
    tau: float | None = None
    tol: float | None = None
    front: Literal["listed", "filters", "both", "sound"] | None = None
    pivots: Literal["guided", "greedy"] | None = None
    refine: bool | None = None
    fold: bool | None = None
    coefficient_bits: Literal[8, 16] | None = None
    decay: float | None = None
    jitter: float | None = None
    drift: float | None = None
    steps: int | None = None
