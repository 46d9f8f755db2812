"""Metrics of one point, computed on first use, and those that are not the core's."""

import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _checks
from ._checks import Floats, Image
from ._flip import flip, flip_of_frame, flip_package
from ._plan import Plan
from ._progress import OnProgress
from ._shimmer import checked_path, shimmer
from .scene import Scene
from .settings import CAUSES, DEFAULT_METRICS, METRICS, unknown

if TYPE_CHECKING:
    from .frame import Frame

Mask = NDArray[np.bool_]
# Metrics that are not the core's, by name. Each takes a plan, flat indices of its points, the mask
# if any and a function for progress, and gives one value for each point.
OUTER_METRICS: dict[str, Callable[[Plan, NDArray[np.uint32], Mask | None, OnProgress], Floats]] = {
    "shimmer": shimmer,
    "flip": flip,
}
_ONLY_POINT = np.zeros(1, dtype=np.uint32)


def checked_metrics(metrics: str | Sequence[str] | None) -> tuple[str, ...]:
    """Return distinct, known names; for None the default ones."""
    if metrics is None:
        return DEFAULT_METRICS
    names = tuple(dict.fromkeys([metrics] if isinstance(metrics, str) else metrics))
    if not names:
        raise ValueError("metrics is empty: name at least one")
    for name in names:
        if name not in METRICS and name not in OUTER_METRICS:
            raise ValueError(unknown("metric", name, [*METRICS, *OUTER_METRICS]))
    return names


def check_measurable(names: Sequence[str], scene: Scene) -> None:
    """Refuse, before any work, a metric that needs a path or a package that is not there."""
    if "shimmer" in names:
        checked_path(scene)
    if "flip" in names:
        flip_package()


def checked_mask(scene: Scene, mask: ArrayLike | None) -> Mask | None:
    """Return a copy of a boolean image of the camera's size."""
    if mask is None:
        return None
    array = _checks.numeric("mask", mask, scene.camera.size[::-1])
    if array.dtype != bool:
        raise TypeError(f"mask must hold booleans, not {array.dtype}")
    return array.copy()


def warn_if_nothing_scored(plan: Plan, mask: Mask | None) -> None:
    """Say why the means are NaN, if that is because no pixel is scored."""
    scored = plan.scored()
    if (scored if mask is None else scored & mask.ravel()).any():
        return
    if scored.any():
        reason = "the mask leaves out every pixel that faces the light"
    elif np.isnan(plan.engine.surface(plan.scene._native, "view_depth")).all():
        reason = "the camera sees no surface"
    else:
        reason = "no visible surface that receives shadows faces the light, within its cone"
    warnings.warn(f"no pixel is scored, so the metrics are NaN: {reason}", stacklevel=4)


def measure(
    plan: Plan, names: Sequence[str], mask: Mask | None = None, given: Image | None = None
) -> dict[str, float]:
    """Return the core's metrics at a plan's only point."""
    values = plan.evaluate(_ONLY_POINT, names, mask=mask, given=given)[0, 0]
    if np.isnan(values).any():
        warn_if_nothing_scored(plan, mask)
    return dict(zip(names, values.tolist(), strict=True))


class Metrics(Mapping[str, float]):
    """A frame's metrics. Iterating gives the default ones; any other can be asked for by name."""

    def __init__(self, frame: "Frame", known: dict[str, float]) -> None:
        self._frame, self._values = frame, known

    def __getitem__(self, name: str) -> float:
        if name not in self:
            raise KeyError(unknown("metric", name, [*METRICS, *OUTER_METRICS]))
        if name in METRICS and name not in self._values:
            self._values |= measure(self._frame._plan, _measured_with(name))
        return self.select(name)[name]

    def select(self, names: str | Sequence[str] | None = None) -> dict[str, float]:
        """Return these metrics, or the default ones. That is quicker than asking for each."""
        names = checked_metrics(names)
        plan, values = self._frame._plan, self._values
        missing = [name for name in names if name not in values]
        if in_core := [name for name in missing if name in METRICS]:
            values |= measure(plan, in_core)
        if "flip" in missing:  # This frame may already hold the images.
            values["flip"] = flip_of_frame(self._frame, None)
        for name in set(names) - values.keys():
            values[name] = OUTER_METRICS[name](plan, _ONLY_POINT, None, None).item()
        return {name: values[name] for name in names}

    def __contains__(self, name: object) -> bool:
        return name in METRICS or name in OUTER_METRICS

    def __iter__(self) -> Iterator[str]:
        return iter(self.select())  # Whoever iterates reads them all.

    def __len__(self) -> int:
        return len(DEFAULT_METRICS)

    def __repr__(self) -> str:
        return "{" + ", ".join(f"{name!r}: {value:.4g}" for name, value in self.items()) + "}"


def _measured_with(name: str) -> Sequence[str]:
    """Return the metrics that cost nothing more than this one."""
    plain = ("error", "false_shadow", "false_light", "rmse", "scored_pixels")
    if name in plain:
        return plain
    if name in CAUSES:
        return (*plain, *CAUSES)
    family = name.partition("_")[0]
    return [n for n in METRICS if n.startswith(family)] if family in ("time", "texel") else [name]
