"""A scene's sun shadows as the real pyrender draws them, through EGL.

Install it with `pip install --no-deps pyrender` (it pins a PyOpenGL from 2014), and then
`pip install PyOpenGL freetype-py imageio networkx pyglet six`.
"""

import os
import sys
from unittest import mock

import numpy as np

os.environ["PYOPENGL_PLATFORM"] = "egl"

# Its viewer needs X11 libraries, which a headless machine may lack.
sys.modules["pyrender.viewer"] = mock.Mock()

import pyrender  # noqa: E402

GAMMA = 2.2
# In scene diagonals: far enough that a point light's rays are all but parallel.
FAR_AWAY = 1e4


def pose(position, forward, up):
    """The matrix of something that looks along its own -z."""
    right = np.cross(forward, up)
    right /= np.linalg.norm(right)
    matrix = np.eye(4)
    matrix[:3] = np.column_stack([right, np.cross(right, forward), np.negative(forward), position])
    return matrix


class PyrenderMask:
    """Set-up happens here, once. Each `mask(camera)` is then one render.

    pyrender has no shadow output. So the sun is red, and a green point light, which casts no
    shadow, stands far off in the same direction: red over green is the visibility.
    """

    def __init__(self, scene, light=0):
        self.scene = pyrender.Scene(bg_color=(0, 0, 0, 0), ambient_light=(0, 0, 0))
        for mesh in scene.meshes:
            self.scene.add(_converted(mesh))
        # pyrender 0.1.45 finds its bounds with a name that numpy 2 dropped.
        with mock.patch.object(np, "infty", np.inf, create=True):
            self.centre, self.scale = self.scene.centroid, self.scene.scale
        forward = np.array(scene.lights[light].direction)
        up = (0, 1, 0) if abs(forward[1]) < 1 - 1e-9 else (0, 0, -1)
        distance = FAR_AWAY * self.scale
        placed = pose(self.centre - forward * distance, forward, up)
        self.scene.add(pyrender.DirectionalLight((1.0, 0.0, 0.0), 2.5), pose=placed)
        self.scene.add(pyrender.PointLight((0.0, 1.0, 0.0), 2.5 * distance**2), pose=placed)
        self.camera = self.scene.add(pyrender.PerspectiveCamera(1.0))
        self.renderer = pyrender.OffscreenRenderer(*scene.camera.size)
        # It would call eglTerminate, which kills every context on the display, others' too.
        self.renderer._platform.delete_context = lambda: None

    def colors(self, camera):
        """(height, width, 3) bytes, for a perspective camera."""
        farthest = np.linalg.norm(camera.eye - self.centre) + self.scale
        self.camera.camera = pyrender.PerspectiveCamera(
            np.radians(camera.fov_y), camera.near or farthest * 1e-4, camera.far or farthest
        )
        self.scene.set_pose(self.camera, pose(camera.eye, camera.forward, camera.up))
        self.renderer.viewport_width, self.renderer.viewport_height = camera.size
        return self.renderer.render(self.scene, pyrender.RenderFlags.SHADOWS_DIRECTIONAL)[0]

    def visibility(self, camera):
        """(height, width) from 0 to 1."""
        color = self.colors(camera)
        red, green = color[..., 0].astype(np.float32), color[..., 1].astype(np.float32)
        ratio = np.divide(red, green, out=np.ones_like(red), where=green > 0)
        return np.minimum(ratio, 1) ** GAMMA

    def mask(self, camera):
        """(height, width) booleans, True where lit."""
        return self.visibility(camera) > 0.5


def _converted(mesh):
    corners = mesh.vertices[mesh.faces]
    if mesh.normals is None:
        normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
        normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-300)
        arrays = {"positions": corners.reshape(-1, 3), "normals": np.repeat(normals, 3, axis=0)}
    else:
        arrays = {"positions": mesh.vertices, "normals": mesh.normals, "indices": mesh.faces}
    material = pyrender.MetallicRoughnessMaterial(
        metallicFactor=0.0, roughnessFactor=1.0, doubleSided=True
    )
    return pyrender.Mesh([pyrender.Primitive(material=material, **arrays)])
