"""Shimmer: the mean change in visibility - truth at the same world points, from frame to frame."""

import math
import warnings
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ._checks import Floats, Image
from ._plan import Plan
from .camera import BaseCamera, Camera, OrthographicCamera
from .paths import Path
from .scene import Scene

if TYPE_CHECKING:
    from .frame import Frame

Pixels = NDArray[np.intp]


def checked_path(scene: Scene) -> Path:
    if not isinstance(scene, Path):
        raise ValueError(
            "shimmer needs motion: in place of the scene, give a path such as sl.paths.orbit(scene)"
        )
    return scene


def shimmer(frame: "Frame", mask: NDArray[np.bool_] | None) -> float:
    """Return the mean over every step of the frame's path. `mask` applies to each earlier frame."""
    total, count, before = 0.0, 0, frame
    for scene in checked_path(frame.scene).scenes[1:]:
        after = type(frame)(Plan(scene, frame.light, frame.device, frame._plan.grid))
        changes = _changes(before, after, before.scored if mask is None else before.scored & mask)
        total += float(np.abs(changes).sum(dtype=np.float64))
        count += changes.size
        before = after
    if count == 0 and frame.scored.any():
        warnings.warn("shimmer is NaN: no scored point is seen in two frames running", stacklevel=2)
    return total / count if count else math.nan


def _changes(before: "Frame", after: "Frame", counted: NDArray[np.bool_]) -> Image:
    sources, targets = _seen_again(before, after, np.flatnonzero(counted))
    if sources.size == 0:
        return np.empty(0, np.float32)
    old, new = before.scene, after.scene
    same_truth = old._geometry is new._geometry and (
        old.lights[before.light] == new.lights[after.light]
    )
    if old.camera == new.camera:
        errors = after.visibility - after.truth - (before.visibility - before.truth)
        return errors.ravel()[sources]

    points = before.position.reshape(-1, 3)[sources]
    normals = before.normal.reshape(-1, 3)[sources].astype(np.float64)
    # Each probe takes its pixel's place in the list, and so the noise that a filter has there.
    spread = np.zeros(counted.size, np.intp)
    spread[targets] = np.arange(targets.size)
    visibility = after._plan.images("visibility", (points[spread], normals[spread]))["visibility"]
    changes: Image = visibility[targets] - before.visibility.ravel()[sources]
    if not same_truth:
        # Both as probes, so that a soft light is sampled alike and most of its noise cancels.
        truths = [
            each._plan.engine.trace(each.scene._native, each.light, "truth", (points, normals))[
                "truth"
            ]
            for each in (before, after)
        ]
        changes -= truths[1] - truths[0]
    return changes


def _seen_again(before: "Frame", after: "Frame", sources: Pixels) -> tuple[Pixels, Pixels]:
    """Return the pixels whose points `after` also scores, and where: one for each of its pixels."""
    points = before.position.reshape(-1, 3)[sources]
    inside, targets, pixel_size = _project(after.scene.camera, points)
    sources, points = sources[inside], points[inside]
    # That pixel shows the same surface if each point lies on the other's plane, within a pixel.
    apart = after.position.reshape(-1, 3)[targets] - points
    same = after.scored.ravel()[targets]
    normals = before.normal.reshape(-1, 3)[sources], after.normal.reshape(-1, 3)[targets]
    for normal in normals:
        same &= np.abs(np.einsum("ij,ij->i", apart, normal)) <= pixel_size
    same &= np.einsum("ij,ij->i", *normals) > 0
    targets, first = np.unique(targets[same], return_index=True)
    return sources[same][first], targets


def _project(camera: BaseCamera, points: Floats) -> tuple[NDArray[np.bool_], Pixels, Floats]:
    """Return which points are in view, and for those their flat pixel and its size in the world."""
    right = np.cross(camera.forward, camera.up)
    right /= np.linalg.norm(right)
    axes = np.array([right, np.cross(camera.forward, right), camera.forward])
    x, y, depth = np.einsum("ij,kj->ik", axes, points - camera.eye)
    width, height = camera.size
    if isinstance(camera, OrthographicCamera):
        pixel_size = np.full_like(depth, camera.height / height)
    else:
        assert isinstance(camera, Camera)
        pixel_size = depth * (2 * math.tan(math.radians(camera.fov_y / 2)) / height)
    inside = (depth > (camera.near or 0)) & (depth <= (camera.far or np.inf))
    inside &= (np.abs(x) < pixel_size * width / 2) & (np.abs(y) < pixel_size * height / 2)
    column, row = (
        np.minimum(along[inside] / pixel_size[inside] + side / 2, side - 1).astype(np.intp)
        for along, side in ((x, width), (y, height))
    )
    return inside, row * width + column, pixel_size[inside]
