"""Figures of where a frame's maps lie, and of what they hold."""

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Polygon

from .. import _checks
from .._checks import Floats
from ..frame import Frame
from ..lights import DirectionalLight, PointLight
from ._canvas import legend, panels, picture_size, show_picture
from ._colors import BLACK, SERIES, rgb, srgb
from ._frames import camera_size

_MAP_COLORS = [color if color != BLACK else "#FFFFFF" for color in SERIES]
_MOST_DOTS = 40_000
_EDGE = np.linspace(0, 1, 32, endpoint=False)
_OUTLINE = np.column_stack(
    [
        np.r_[_EDGE, 1 + 0 * _EDGE, 1 - _EDGE, 0 * _EDGE],
        np.r_[0 * _EDGE, _EDGE, 1 + 0 * _EDGE, 1 - _EDGE],
    ]
)


def _map_count(frame: Frame) -> int:
    camera_size(frame)
    if not frame.maps:
        raise ValueError("this frame has no maps to draw")
    return len(frame.maps)


def cascades(frame: Frame) -> Figure:
    """Show which map each pixel reads, and the maps' outlines and those pixels from the light."""
    count = _map_count(frame)
    size = picture_size(camera_size(frame), 5.5)
    figure, (view, above) = panels(2, size, margin=(0, 0.8))
    index = frame.map_index
    tints = np.array([rgb(color) for color in (*_MAP_COLORS, "#808080")])
    shade = 0.35 + 0.65 * srgb(frame.image).mean(axis=-1, keepdims=True) / 255
    show_picture(view, (tints[index] * shade).astype(np.uint8), "The map that each pixel reads")

    reads = index >= 0
    stride = np.count_nonzero(reads) // _MOST_DOTS + 1
    x, y = _from_light(frame, frame.position[reads][::stride]).T
    above.scatter(x, y, c=tints[index[reads][::stride]] / 255, s=1, linewidths=0, rasterized=True)
    _draw_outlines(above, frame)
    entries = [(Patch(facecolor=_MAP_COLORS[i], edgecolor="0.3"), f"map {i}") for i in range(count)]
    entries.append((Patch(facecolor="0.5", edgecolor="0.3"), "none"))
    legend(figure, entries, loc="outside lower center", ncols=count + 1)
    return figure


def _from_light(frame: Frame, points: Floats) -> Floats:
    """Return lengths across a sun's rays, or else longitude and latitude about the light."""
    light = frame.scene.lights[frame.light]
    forward = _checks.vector("direction", getattr(light, "direction", (0, 0, -1)))
    right = np.array(
        _checks.direction("right", np.cross(forward, _checks.up_vector(None, forward)))
    )
    basis = np.array([right, np.cross(right, forward), forward])
    if isinstance(light, DirectionalLight):
        return np.asarray((points - frame.scene.camera.eye) @ basis[:2].T)
    x, y, z = basis @ (points - light.position).T  # type: ignore[attr-defined]
    return np.column_stack(np.degrees([np.arctan2(x, z), np.arctan2(y, np.hypot(x, z))]))


def _draw_outlines(ax: Axes, frame: Frame) -> None:
    light = frame.scene.lights[frame.light]
    for shadow_map, color in zip(frame.maps, _MAP_COLORS, strict=False):
        rim = np.column_stack([_OUTLINE, np.broadcast_to([0.5, 1], _OUTLINE.shape)])
        world = rim @ np.linalg.inv(shadow_map.texture_from_world).T
        outline = _from_light(frame, world[:, :3] / world[:, 3:])
        outline = np.vstack([outline, outline[:1]])
        if isinstance(light, PointLight):  # Lift the pen where longitude wraps.
            jumps = np.flatnonzero(np.abs(np.diff(outline[:, 0])) > 180) + 1
            outline = np.insert(outline, jumps, np.nan, axis=0)
        ax.plot(*outline.T, color=color, linewidth=1.3)
    if isinstance(light, DirectionalLight):
        ax.plot(0, 0, "k^", markersize=5)
        ax.annotate("camera", (0, 0), (5, -3), textcoords="offset points", fontsize="small")
        ax.set(xlabel="right (world units)", ylabel="up (world units)")
    else:
        ax.set(xlabel="longitude (degrees)", ylabel="latitude (degrees)")
    ax.set_facecolor("0.88")
    ax.set_aspect("equal", adjustable="datalim" if isinstance(light, DirectionalLight) else "box")
    ax.set_title("Seen from the light", fontsize="medium")


def maps(frame: Frame) -> Figure:
    """Show each map's depths, stretched over what it holds. Empty texels are white."""
    count = _map_count(frame)
    figure, axes = panels(count, (3.2, 3.1), columns=3 if count in (5, 6) else 4)
    colors = matplotlib.colormaps["cividis_r"].with_extremes(bad="white")
    for index, (ax, shadow_map) in enumerate(zip(axes, frame.maps, strict=True)):
        rows, columns = shadow_map.depth.shape
        empty = shadow_map.depth >= 1
        drawn = show_picture(
            ax,
            np.ma.masked_array(shadow_map.depth, empty),
            f"map {index}: {columns} × {rows}",
            cmap=colors,
            clim=(0, 1) if empty.all() else None,
        )
        ax.add_patch(
            Polygon(_OUTLINE, transform=ax.transAxes, fill=False, edgecolor="0.3", clip_on=False)
        )
        bar = figure.colorbar(drawn, cax=ax.inset_axes((1.03, 0, 0.04, 1)))
        bar.ax.tick_params(labelsize="x-small")
    return figure
