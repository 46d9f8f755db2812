"""Times every call and command on a small and a large input, to show which is out of line."""

import argparse
import io
import itertools
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

import shadowlab as sl
from common import data_folder, load_view, nudged, print_header, race, usual_size, view_names

BIASES = np.linspace(0, 4, 33)
_fresh = itertools.count(1)


def probe(scene: sl.Scene, call: Callable[..., object]) -> object:
    frame = sl.render(scene)
    return call(scene, frame.position[frame.scored][::4])


def calls(folder: Path) -> dict[str, Callable[[sl.Scene], object]]:
    def sweep(scene: sl.Scene, *metrics: str, **settings: object) -> object:
        return sl.sweep(scene, metrics or None, depth_bias=BIASES, progress=False, **settings)

    def short_path(scene: sl.Scene) -> sl.Scene:
        return sl.paths.orbit(scene, degrees=1, frames=3)

    return {
        "frame.visibility": lambda scene: sl.render(scene).visibility,
        "frame.truth": lambda scene: sl.render(scene).truth,
        "frame.image": lambda scene: sl.render(scene).image,
        "frame.errors": lambda scene: sl.render(scene).errors,
        "frame.metrics": lambda scene: dict(sl.render(scene).metrics),
        "frame.map_index": lambda scene: sl.render(scene).map_index,
        "frame.maps[i].depth": lambda scene: [each.depth for each in sl.render(scene).maps],
        "frame.save": lambda scene: sl.render(scene).save(folder / "frame.npz"),
        "plot.frame, as a PNG": lambda scene: sl.plot.frame(sl.render(scene)).savefig(io.BytesIO()),
        "score": lambda scene: sl.score(scene, np.ones(scene.camera.size[::-1])),
        "truth_at, a quarter of the points": lambda scene: probe(scene, sl.truth_at),
        "visibility_at, likewise": lambda scene: probe(scene, sl.visibility_at),
        "sweep of 33 biases": sweep,
        "the same by map": lambda scene: sweep(scene, by="map"),
        "the same into a store": lambda scene: sweep(scene, store=folder / f"{next(_fresh)}.nc"),
        "its texel_pixels": lambda scene: sweep(scene, "error", "texel_pixels"),
        "its shimmer over 3 frames": lambda scene: sweep(short_path(scene), "shimmer"),
        "tune two biases": lambda scene: sl.tune(
            scene, {"depth_bias": (0, 4), "slope_bias": (0, 4)}, "error", progress=False
        ),
    }


def time_calls(folder: Path, repeats: int, wanted: str) -> None:
    scenes = {
        "fence": sl.scenes.fence((320, 200)),
        "truck_town": load_view("truck_town", usual_size()),
    }
    titles = (f"{name} at {scene.camera.size}" for name, scene in scenes.items())
    print("\n| After a camera move, ms |", " | ".join(titles), "|")
    for name, call in calls(folder).items():
        if wanted not in name:
            continue
        runners = {
            title: lambda _, call=call, scene=scene: call(nudged(scene, 0.01 * next(_fresh)))
            for title, scene in scenes.items()
        }
        cells = (f"{1e3 * time:.0f}" for time in race(runners, repeats).values())
        print(f"| {name} |", " | ".join(cells), "|", flush=True)


def time_commands(folder: Path, repeats: int, wanted: str) -> None:
    width, height = usual_size()
    inputs = {
        "fence": ["fence", "--size", "320x200"],
        "truck_town": [data_folder() / view_names()["truck_town"], "--size", f"{width}x{height}"],
    }
    commands = {
        "render": ["render"],
        "render to a PNG": ["render", "-o", folder / "frame.png"],
        "sweep of 33 biases": ["sweep", "--depth-bias", "0:4:33", "-o", folder / "study.csv"],
        "tune two biases": ["tune", "--depth-bias", "0:4", "--slope-bias", "0:4"],
    }
    print("\n| Command, s |", " | ".join(inputs), "|")
    for name, (verb, *flags) in commands.items():
        if wanted not in f"shadowlab {name}":
            continue
        runners = {
            title: lambda _, arguments=(verb, *scene, *flags): subprocess.run(
                [sys.executable, "-m", "shadowlab", *arguments], check=True, capture_output=True
            )
            for title, scene in inputs.items()
        }
        cells = (f"{time:.2f}" for time in race(runners, repeats).values())
        print(f"| shadowlab {name} |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="part of the names of the rows to time")
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    print_header()
    with tempfile.TemporaryDirectory() as temporary:
        time_calls(Path(temporary), options.repeats, options.only)
        time_commands(Path(temporary), options.repeats, options.only)
