"""Andersson et al., "FLIP: A Difference Evaluator for Alternating Images", 2020."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ._checks import Floats
from ._plan import Plan
from ._progress import OnProgress

if TYPE_CHECKING:
    from .frame import Frame


def flip_package() -> Any:
    try:
        import flip_evaluator
    except ModuleNotFoundError as error:
        raise ModuleNotFoundError(
            "the metric flip needs NVIDIA's package: pip install flip-evaluator"
        ) from error
    return flip_evaluator


def flip(
    plan: Plan, points: NDArray[np.uint32], mask: NDArray[np.bool_] | None, on_progress: OnProgress
) -> Floats:
    """Return each point's mean LDR FLIP between `image` and `truth_image`, where it is scored."""
    from .frame import Frame  # Here, because that module imports this one.

    values: list[float] = []
    for point in points.tolist():
        frame = Frame(Plan(plan.scene, plan.light, plan.device, plan.grid.only([point])))
        values.append(flip_of_frame(frame, mask))
        if on_progress:
            on_progress(len(values))
    return np.array(values)


def flip_of_frame(frame: "Frame", mask: NDArray[np.bool_] | None) -> float:
    counted = frame.scored if mask is None else frame.scored & mask
    if not counted.any():
        return math.nan
    truth, image = (np.clip(each, 0, 1) for each in (frame.truth_image, frame.image))
    errors, *_ = flip_package().evaluate(truth, image, "LDR", inputsRGB=False, applyMagma=False)
    return float(errors[counted].mean(dtype=np.float64))
