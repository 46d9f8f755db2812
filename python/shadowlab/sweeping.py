"""Measure every combination of some settings."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike

from . import _checks
from ._progress import ProgressBar
from ._study import Study
from .device import DeviceChoice
from .scene import Scene

if TYPE_CHECKING:
    import xarray


def sweep(
    scene: Scene | Mapping[Any, Scene],
    metrics: str | Sequence[str] | None = None,
    *,
    light: int = 0,
    device: DeviceChoice = None,
    progress: bool = True,
    mask: ArrayLike | None = None,
    by: str | None = None,
    **settings: Any,
) -> "xarray.Dataset":
    """Return a dataset with one variable for each metric, and a dimension for each list of values.

    Args:
        scene: A scene, or a dict of them, which becomes the dimension `scene`.
        metrics: Which to compute. The default is the split by cause, `aliasing`, the plain errors,
            `contact_loss` and `map_bytes`.
        progress: Whether a long sweep shows a progress bar.
        mask: A (height, width) boolean image that narrows the scored pixels.
        by: "map" adds the dimension `map`, with each cascade's or face's own figures.
        **settings: One value, or a sequence of them. `case={"label": {settings}}` is a dimension
            for settings that vary together.
    """
    study = Study(scene, light, device, metrics, mask, by, settings)
    results = study.empty_results()
    with ProgressBar(
        len(study.scenes) * study.grid.size, _checks.flag("progress", progress)
    ) as bar:
        for index, plan in enumerate(study.plans):
            order = plan.core.order
            results[index, order] = study.measure(index, order, bar.show)
            bar.finished += len(order)
    study.warn_if_empty(results)
    return study.dataset(results)
