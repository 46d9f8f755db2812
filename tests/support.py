"""Small scenes that many tests share."""

import shadowlab as sl
from shadowlab.scenes import shapes

SIZE = (240, 160)


def camera(eye=(0, 6, 10), target=(0, 0, 0), size=SIZE, **keywords):
    return sl.Camera(eye, target, size=size, **keywords)


def on_ground(*meshes, light=None, view=None):
    """The meshes on a 40 x 40 ground, which is mesh 0, under a sun along (-1, -1, 0)."""
    return sl.Scene(
        [shapes.ground(40), *meshes],
        camera=view or camera(),
        lights=light or sl.DirectionalLight((-1, -1, 0)),
    )


def cube(centre=(0, 0.5, 0), **keywords):
    return shapes.box(centre, (1, 1, 1), **keywords)


def small_courtyard():
    return sl.scenes.courtyard(size=SIZE)
