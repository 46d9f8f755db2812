"""Times the truth beside Mitsuba 3 and Open3D, on the same rays and cores.

The peers are timed on their ray casts alone, from rays that are already in their own arrays. Ours
includes making the rays and the image. Each peer is skipped unless it is installed.
"""

import importlib.util
from collections.abc import Callable

import numpy as np

import shadowlab as sl
from common import load_view, merged_arrays, nudged, opaque, print_header, seconds

# Takes origins and directions, and returns a function that says which rays are blocked.
Caster = Callable[[np.ndarray, np.ndarray], Callable[[], np.ndarray]]


def mitsuba_caster(vertices: np.ndarray, faces: np.ndarray) -> Caster:
    import drjit
    import mitsuba

    mitsuba.set_variant("llvm_ad_rgb")
    mesh = mitsuba.Mesh("scene", len(vertices), len(faces))
    buffers = mitsuba.traverse(mesh)
    buffers["vertex_positions"] = mitsuba.Float(vertices.astype("f4").ravel())
    buffers["faces"] = mitsuba.UInt32(faces.astype("u4").ravel())
    buffers.update()
    scene = mitsuba.load_dict({"type": "scene", "mesh": mesh})

    def prepare(origins: np.ndarray, directions: np.ndarray) -> Callable[[], np.ndarray]:
        rays = mitsuba.Ray3f(mitsuba.Point3f(origins.T), mitsuba.Vector3f(directions.T))
        drjit.eval(rays)
        return lambda: np.array(scene.ray_test(rays, True))

    return prepare


def open3d_caster(vertices: np.ndarray, faces: np.ndarray) -> Caster:
    import open3d

    scene = open3d.t.geometry.RaycastingScene()
    scene.add_triangles(vertices.astype("f4"), faces.astype("u4"))

    def prepare(origins: np.ndarray, directions: np.ndarray) -> Callable[[], np.ndarray]:
        rays = open3d.core.Tensor(np.hstack([origins, directions]))
        return lambda: scene.test_occlusions(rays).numpy()

    return prepare


def peer_truth(caster: Caster, frame: sl.Frame, noise: float) -> tuple[np.ndarray, float]:
    """Double every pixel's Sobol samples until the penumbra's noise is as low as ours."""
    from scipy.stats import qmc

    sun = frame.scene.lights[0]
    normals = frame.normal[frame.scored]
    origins = (frame.position[frame.scored] + 1e-4 * normals).astype("f4")
    across = np.linalg.svd([sun.direction])[2][1:] * np.tan(np.radians(sun.angular_diameter / 2))
    shifts = np.random.default_rng(0).integers(2**30, size=(len(origins), 2))
    lit, time, before = np.zeros(len(origins)), 0.0, np.zeros(len(origins))
    for count, point in enumerate(qmc.Sobol(2, scramble=False).random(4096), 1):
        area, turn = (((point * 2**30).astype(int) ^ shifts) / 2**30).T
        disc = np.sqrt(area) * [np.cos(2 * np.pi * turn), np.sin(2 * np.pi * turn)]
        cast = caster(origins, (disc.T @ across - sun.direction).astype("f4"))
        lit += ~cast() if count == 1 else 0  # The first cast also builds and compiles.
        results = []
        time += seconds(lambda cast=cast, results=results: results.append(cast()))
        lit += ~results[0] if count > 1 else 0
        if count & (count - 1) == 0:
            mixed = (lit > 0) & (lit < count)
            change = np.sqrt(np.mean((lit / count - before)[mixed] ** 2)) if mixed.any() else 1
            if noise == 0 or change <= noise:
                break
            before = lit / count
    return lit / count, time


def main() -> None:
    peers = {"mitsuba": mitsuba_caster, "open3d": open3d_caster}
    peers = {name: make for name, make in peers.items() if importlib.util.find_spec(name)}
    if not peers:
        print("\nTruth: skipped, since neither mitsuba nor open3d is installed")
        return
    print("\n| Truth, ms | Ours |", " | ".join(peers), "| Speed-up (2x) | Mean difference |")
    for name, scene in {
        "courtyard": sl.scenes.courtyard(),
        "sponza": load_view("sponza", (1280, 720)),
    }.items():
        solid = opaque(scene)
        casters = [make(*merged_arrays(solid)) for make in peers.values()]
        small = solid.replace(
            camera=solid.camera.replace(size=(480, 320)),
            lights=solid.lights[0].replace(angular_diameter=1),
        )
        for kind, view, repeats in (("hard", solid, 5), ("soft, 480 x 320", small, 1)):
            times = []
            for turn in range(repeats):
                frame = sl.render(nudged(view, turn))
                scored = frame.scored
                ours = seconds(lambda frame=frame: frame.truth)
                noise = np.sqrt(
                    np.sum(frame.truth_noise**2) / max(np.count_nonzero(frame.truth_noise), 1)
                )
                theirs = [peer_truth(caster, frame, noise) for caster in casters]
                times.append([ours, *(time for _, time in theirs)])
            ms = 1e3 * np.median(times, axis=0)
            difference = max(np.abs(v - frame.truth[scored]).mean() for v, _ in theirs)
            cells = [f"{time:.0f}" for time in ms] + [f"{min(ms[1:]) / ms[0]:.1f}x"]
            print(f"| {name}, {kind} |", " | ".join(cells), f"| {difference:.1e} |", flush=True)


if __name__ == "__main__":
    print_header()
    main()
