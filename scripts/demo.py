"""Sweep depth bias, resolution and cascade splits, print the best points and save a figure."""

import argparse
import sys
import time
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

import shadowlab as sl

GRID = {
    "depth_bias": np.linspace(0, 8, 33),
    "resolution": [512, 1024, 2048],
    "split_lambda": [0.5, 0.75, 0.9],
}
METRICS = ["error", "acne", "peter_panning", "edge_error", "aliasing"]
OUTPUT = Path(__file__).resolve().parents[1] / "output"


def table(study):
    """Return a row for each resolution and split, at the bias with the least error."""
    best = study.isel(depth_bias=study.error.argmin("depth_bias")).to_dataframe().reset_index()
    best[""] = np.where(best.index == best.error.idxmin(), "<- best", "")
    return best[["resolution", "split_lambda", "depth_bias", *METRICS, ""]].to_string(
        index=False, formatters=dict.fromkeys(METRICS, "{:.2%}".format)
    )


def figure(scene, study):
    """Draw the best point's image, and how the faults move around that point."""
    best = study.isel(study.error.argmin(...))
    settings = {name: best[name].item() for name in GRID}
    result = Figure(figsize=(12, 8), layout="constrained")
    result.suptitle("Least error: " + ", ".join(f"{n}={v:g}" for n, v in settings.items()))
    (image, errors), (biases, splits) = result.subplots(2, 2)

    frame = sl.render(scene, **settings)
    image.imshow(np.clip(frame.image, 0, 1) ** (1 / 2.2))
    errors.imshow(frame.errors["error"])

    along_bias = study.sel(split_lambda=best.split_lambda)
    for index, resolution in enumerate(study.resolution.values):
        curves, color = 100 * along_bias.sel(resolution=resolution), f"C{index}"
        biases.plot(study.depth_bias, curves.acne, color, label=f"acne, {resolution}")
        biases.plot(
            study.depth_bias,
            curves.peter_panning,
            f"{color}--",
            label=f"peter-panning, {resolution}",
        )
        aliasing = study.aliasing.sel(resolution=resolution, depth_bias=best.depth_bias)
        splits.plot(study.split_lambda, 100 * aliasing, f"{color}o-", label=f"{resolution} texels")
    biases.set(title="Bias trades acne for peter-panning", xlabel="depth_bias (texels)")
    biases.set(ylabel="mean error (%)", yscale="log", ylim=(0.01, None))
    splits.set(title="Resolution and splits decide aliasing", xlabel="split_lambda")
    splits.set(ylabel="aliasing (%)", ylim=(0, None))
    biases.legend()
    splits.legend()
    return result


def run(scene, picture):
    start = time.perf_counter()
    study = sl.sweep(scene, METRICS, **GRID)
    seconds = time.perf_counter() - start
    print(f"{study.error.size} points in {seconds:.1f} s on {study.attrs['device']}\n")
    print("The depth_bias with the least error, for each resolution and split:\n")
    print(table(study))
    picture.parent.mkdir(exist_ok=True)
    figure(scene, study).savefig(picture, dpi=110)
    print(f"\nSaved {picture}")


def main():
    parser = argparse.ArgumentParser("scripts/demo", description=__doc__)
    parser.add_argument("file", nargs="?", type=Path, help="a scene; the default is the courtyard")
    file = parser.parse_args().file
    try:
        scene = sl.load(file) if file else sl.scenes.courtyard()
        name = file.stem if file else "courtyard"
        print(f"{name}: {scene.triangle_count:,} triangles", flush=True)
        run(scene, OUTPUT / f"{name}.png")
    except (OSError, ValueError, sl.DeviceError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
