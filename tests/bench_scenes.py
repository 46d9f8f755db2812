"""Scenes whose shadows have closed forms, and numpy's view of a frame's lookups."""

import numpy as np

import shadowlab as sl
from shadowlab.scenes import shapes
from support import SIZE

CAUSES = ("acne", "peter_panning", "light_bleeding", "edge_error", "uncovered")
NOON = sl.DirectionalLight((0, -1, 0))


def square_map(half_side=4, near=-12, far=4):
    """Bounds for `fit`: one map about the origin, 16 deep by default."""
    return (-half_side, half_side, -half_side, half_side, near, far)


def one_map(resolution=64, **bounds):
    """Settings under which a texel is exactly 2 * half_side / resolution wide."""
    return {"fit": square_map(**bounds), "resolution": resolution, "border": 0}


def sun(theta, **keywords):
    """A sun `theta` degrees from the zenith, on the +x side."""
    angle = np.radians(theta)
    return sl.DirectionalLight((-np.sin(angle), -np.cos(angle), 0), **keywords)


def floor_view(*meshes, light=NOON, height=4, eye=0.01, centre=0, floor=None, size=SIZE):
    """The floor, seen straight down from below everything else. Columns run along x."""
    view = sl.OrthographicCamera(
        (centre, eye, 0), (centre, -1, 0), height, up=(0, 0, -1), size=size
    )
    return sl.Scene([floor or shapes.ground(40), *meshes], camera=view, lights=light)


def plate(y, turn=20, half_side=1.3, x=0, **keywords):
    """A level square that faces up, turned so that its edges cross the texels."""
    cosine, sine = half_side * np.cos(np.radians(turn)), half_side * np.sin(np.radians(turn))
    return shapes.quad((x, y, 0), (cosine, 0, sine), (sine, 0, -cosine), **keywords)


def half_roof(y, **keywords):
    """A level roof over x < 0."""
    return shapes.quad((-10, y, 0), (10, 0, 0), (0, 0, -10), **keywords)


def in_map(shadow_map, positions):
    """Return (column, row) in texels, and depth."""
    matrix = shadow_map.texture_from_world
    place = positions @ matrix[:, :3].T + matrix[:, 3]
    place = place[..., :3] / place[..., 3:]
    return place[..., :2] * shadow_map.tile[2:], place[..., 2]


def off_texel_edges(texels, margin=1e-3):
    """Where rounding cannot change which texel is nearest."""
    return (np.abs(texels - np.round(texels)) > margin).all(axis=-1)
