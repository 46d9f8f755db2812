"""Measure real-time shadow techniques against ray-traced truth."""

from . import scenes
from .camera import Camera, OrthographicCamera
from .lights import AreaLight, DirectionalLight, PointLight, SpotLight
from .loading import load
from .mesh import Cutout, Mesh
from .scene import Scene

__all__ = [
    "AreaLight",
    "Camera",
    "Cutout",
    "DirectionalLight",
    "Mesh",
    "OrthographicCamera",
    "PointLight",
    "Scene",
    "SpotLight",
    "load",
    "scenes",
]
