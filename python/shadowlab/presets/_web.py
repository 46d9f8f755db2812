"""three.js and Babylon.js."""

import numpy as np

from ._model import BILINEAR, DISTANCE, SIZE, Inputs, Knob, Preset, Values, switch


def _threejs(knobs: Inputs) -> Values:
    extent, near, far = knobs["cameraExtent"], knobs["cameraNear"], knobs["cameraFar"]
    if near >= far:
        raise ValueError(f"cameraNear={near:g} must be below cameraFar={far:g}")
    distance = knobs["lightDistance"]
    return {
        "resolution": knobs["mapSize"],
        "fit": (-extent, extent, -extent, extent, near - distance, far - distance),
        "border": 0,
        "depth_format": "d24",
        "cull": "front",
        **(
            {"filter": "vogel", "taps": 5, "radius": knobs["shadowRadius"]}
            if knobs["shadowMapType"] == "pcf"
            else {"filter": "nearest"}
        ),
        "depth_bias": 0 - knobs["bias"],
        "depth_bias_unit": "depth",
        "normal_bias": knobs["normalBias"],
        "normal_bias_unit": "world",
    }


THREEJS = Preset(
    "three.js, WebGL renderer",
    {
        "bias": Knob(0.0, (-1, 1), "depth_bias", "Of near to far. Negative removes acne."),
        "normalBias": Knob(0.0, (-1e6, 1e6), "normal_bias", "World units."),
        "mapSize": Knob(512, SIZE, "resolution", "The map's side."),
        "shadowRadius": Knob(1.0, (0, 64), "radius", "`shadow.radius`, in texels."),
        "shadowMapType": Knob("pcf", ["basic", "pcf"], "filter", "`shadowMap.type`."),
        "cameraExtent": Knob(5.0, DISTANCE, "fit", "`shadow.camera`'s four sides, as ± this."),
        "cameraNear": Knob(0.5, (0, 1e9), "fit", "`shadow.camera.near`."),
        "cameraFar": Knob(500.0, DISTANCE, "fit", "`shadow.camera.far`."),
        "lightDistance": Knob(50.0, DISTANCE, "fit", "From the light to its target, the origin."),
    },
    _threejs,
)

_BABYLON_PCF = {
    "low": BILINEAR,
    "medium": {"filter": "castano", "kernel": 3},
    "high": {"filter": "castano", "kernel": 5},
}
_BABYLON_CAMERA_FAR = 10_000.0


def _babylon_single(knobs: Inputs) -> Values:
    axes, bounds = knobs.light_axes(), knobs.scene.bounds
    centre, half = axes @ bounds.mean(axis=0), np.abs(axes) @ (bounds[1] - bounds[0]) / 2
    grown = half * (1 + 2 * knobs["shadowOrthoScale"])
    (left, bottom, _), (right, top, _) = (centre - grown).tolist(), (centre + grown).tolist()
    near = float(centre[2] - half[2] - 0.01 * half.max())
    depth = knobs["shadowMaxZ"] or knobs.scene.camera.far or _BABYLON_CAMERA_FAR
    return {"fit": (left, right, bottom, top, near, near + depth)}


def _babylon_cascades(knobs: Inputs) -> Values:
    far = knobs.given_scene and knobs.given_scene.camera.far
    return {
        "fit": "sphere" if knobs["stabilizeCascades"] else "frustum",
        "cascades": knobs["numCascades"],
        "split_lambda": knobs["lambda_"],
        "cascade_blend": knobs["cascadeBlendPercentage"],
        "max_distance": knobs.distance("shadowMaxZ") or far,
        "pancake": True,
    }


def _babylon(knobs: Inputs) -> Values:
    cascaded, filtering = knobs["numCascades"] > 1, knobs["shadowFilter"]
    pcf = cascaded if filtering == "default" else filtering == "pcf"
    # Depth textures get half the bias from the vertex, and clamped cascades all of it once more.
    share = (1.5 if cascaded else 0.5) if pcf else 1
    return {
        "resolution": knobs["mapSize"],
        **(_babylon_cascades(knobs) if cascaded else _babylon_single(knobs)),
        "border": 0,
        "cull": "back",
        **(_BABYLON_PCF[knobs["filteringQuality"]] if pcf else {"filter": "nearest"}),
        "bias_side": "caster",
        "depth_bias": knobs["bias"] * share,
        "depth_bias_unit": "depth",
        "normal_bias": knobs["normalBias"],
        "normal_bias_unit": "world",
        "normal_bias_angle": "sin",
    }


BABYLON = Preset(
    "Babylon.js",
    {
        "bias": Knob(5e-5, (-1, 1), "depth_bias", "Of the depth range, on the casters."),
        "normalBias": Knob(0.0, (-1e6, 1e6), "normal_bias", "World units × sin θ, on casters."),
        "mapSize": Knob(1024, SIZE, "resolution", "Each map's side. Babylon has no default."),
        "shadowFilter": Knob(
            "default", ["default", "none", "pcf"], "filter", "`filter`. Cascades default to PCF."
        ),
        "filteringQuality": Knob("high", [*_BABYLON_PCF], "kernel", "PCF: 1, 3 or 5 texels."),
        "shadowMaxZ": Knob(0.0, (0, 1e9), "fit max_distance", "0 is the camera's far plane."),
        "shadowOrthoScale": Knob(0.1, (0, 10), "fit", "One map: its margin, as a fraction."),
        "numCascades": Knob(1, (1, 4), "cascades fit", "2 or more is `CascadedShadowGenerator`."),
        "lambda_": Knob(0.5, (0, 1), "split_lambda", "Cascades: `lambda`."),
        "cascadeBlendPercentage": Knob(0.1, (0, 1), "cascade_blend", "Cascades: a fraction."),
        "stabilizeCascades": switch(False, "fit", "Cascades: snapped spheres."),
    },
    _babylon,
)
