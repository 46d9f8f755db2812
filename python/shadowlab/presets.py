"""Engines' default sun shadows, as values of the ordinary settings."""

from collections.abc import Mapping
from typing import Any


def knob_names(preset: str | None = None) -> set[str]:
    """Return the keywords that a preset takes in its engine's own units, or those of all presets."""
    return set()


def expand(preset: str, knobs: Mapping[str, Any]) -> dict[str, Any]:
    """Return the ordinary settings that model an engine with these of its knobs changed."""
    raise ValueError(f"unknown preset {preset!r}")
