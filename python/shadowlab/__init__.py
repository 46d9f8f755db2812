"""Measure real-time shadow techniques against ray-traced truth."""

from . import _keywords, filters, paths, plot, presets, scenes
from ._version import __version__
from .animation import animate
from .camera import Camera, OrthographicCamera
from .comparing import Comparison, compare
from .device import Device, DeviceError, cached_bytes, devices, set_cache_budget
from .exploring import explore
from .filters import Filter
from .frame import Frame
from .lights import AreaLight, DirectionalLight, PointLight, SpotLight
from .loading import load
from .mesh import Cutout, Mesh
from .rendering import render, score, truth_at, visibility_at
from .scene import Scene
from .sweeping import sweep
from .tuning import pareto, tune

__all__ = [
    "AreaLight",
    "Camera",
    "Comparison",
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
    "animate",
    "cached_bytes",
    "compare",
    "devices",
    "explore",
    "filters",
    "load",
    "pareto",
    "paths",
    "plot",
    "presets",
    "render",
    "scenes",
    "score",
    "set_cache_budget",
    "sweep",
    "truth_at",
    "tune",
    "visibility_at",
]

_keywords.extend_help(globals().values())
