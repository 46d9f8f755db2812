"""`tune` against a dense `sweep` over the same ranges: its best value and its time."""

import argparse
import time

import numpy as np

import shadowlab as sl

# Each is a scene, the ranges with the dense grid's number of values, the goal, and fixed settings.
PROBLEMS = {
    "bias, splits": (
        "courtyard",
        {"depth_bias": (0, 8, 129), "split_lambda": (0, 1, 101)},
        ("contact_loss", {"acne": 1e-3}),
        {},
    ),
    "two biases": (
        "courtyard",
        {"depth_bias": (0, 8, 129), "normal_bias": (0, 4, 129)},
        ("contact_loss", {"acne": 1e-3}),
        {"fit": "frustum"},
    ),
    "three biases": (
        "fence",
        {"depth_bias": (0, 4, 33), "slope_bias": (0, 4, 33), "normal_bias": (0, 4, 33)},
        ("error", {}),
        {"fit": "frustum"},
    ),
    "Godot's knobs": (
        "thin_wall",
        {"shadow_bias": (0, 0.2, 129), "shadow_normal_bias": (0, 4, 129)},
        ("error", {"acne": 1e-4}),
        {"preset": "godot", "directional_shadow_size": 2048},
    ),
    "VSM": (
        "stacked_occluders",
        {"bleed_reduction": (0, 0.9, 33), "normal_bias": (0, 4, 33)},
        ("error", {}),
        {"filter": "vsm", "fit": "frustum", "resolution": 512},
    ),
}


def timed(clock, call, *arguments, **keywords):
    start = clock()
    result = call(*arguments, **keywords)
    return result, clock() - start


def compare(problem, size, seeds, clock):
    name, spans, (minimize, limits), settings = problem
    metrics = [minimize, *limits]
    vary = {key: span[:2] for key, span in spans.items()}

    def tune(scene, seed, **more):
        return sl.tune(scene, vary, minimize, limits, seed=seed, progress=False, **more, **settings)

    def fresh():
        """Caches follow a scene's meshes, so a new scene inherits no other run's work."""
        return sl.scenes.ALL[name](size=size)

    tune(fresh(), 0, steps=1)  # Compiles the shaders, and imports scipy.
    ends = {key: list(span) for key, span in vary.items()}
    sl.sweep(fresh(), metrics, progress=False, **ends, **settings)
    axes = {key: np.linspace(*span) for key, span in spans.items()}
    grid, grid_time = timed(clock, sl.sweep, fresh(), metrics, progress=False, **axes, **settings)
    values = grid[minimize]
    for metric, limit in limits.items():
        values = values.where(grid[metric] <= limit)
    best = float(values.min())
    runs = [timed(clock, tune, fresh(), seed) for seed in range(seeds)]
    return {
        "grid_points": values.size,
        "grid_best": best,
        "grid_seconds": grid_time,
        "gaps": [r.metrics[minimize] / best - 1 if r.feasible else np.inf for r, _ in runs],
        "time_share": float(np.median([seconds for _, seconds in runs])) / grid_time,
    }


def main(arguments=()):
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", type=int, nargs=2, default=(960, 640))
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--only", choices=PROBLEMS, nargs="+", default=list(PROBLEMS))
    parser.add_argument("--cpu-time", action="store_true", help="for llvmpipe on a busy machine")
    options = parser.parse_args(arguments)
    clock = time.process_time if options.cpu_time else time.perf_counter
    print("Targets: at most 2% above the grid's best, in at most 10% of its time.")
    results = {}
    for name in options.only:
        row = results[name] = compare(PROBLEMS[name], tuple(options.size), options.seeds, clock)
        print(
            f"{name:14} grid: {row['grid_points']:6,} points, {row['grid_seconds']:6.2f} s, best "
            f"{row['grid_best']:.5f}   tune: {row['time_share']:5.1%} of the time, "
            + " ".join(f"{gap:+.1%}" for gap in row["gaps"]),
            flush=True,
        )
    return results


if __name__ == "__main__":
    main(None)
