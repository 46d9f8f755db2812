"""Measure real-time shadow techniques against ray-traced truth."""

from . import filters, plot, presets, scenes
from ._version import __version__
from .camera import Camera, OrthographicCamera
from .device import Device, DeviceError, cached_bytes, devices, set_cache_budget
from .filters import Filter
from .frame import Frame
from .lights import AreaLight, DirectionalLight, PointLight, SpotLight
from .loading import load
from .mesh import Cutout, Mesh
from .rendering import render, score, truth_at, visibility_at
from .scene import Scene
from .sweeping import sweep

__all__ = [
    "AreaLight",
    "Camera",
    "Cutout",
    "Device",
    "DeviceError",
    "DirectionalLight",
    "Filter",
    "Frame",
    "Mesh",
    "OrthographicCamera",
    "PointLight",
    "Scene",
    "SpotLight",
    "__version__",
    "cached_bytes",
    "devices",
    "filters",
    "load",
    "plot",
    "presets",
    "render",
    "scenes",
    "score",
    "set_cache_budget",
    "sweep",
    "truth_at",
    "visibility_at",
]
