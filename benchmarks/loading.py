"""Compare `shadowlab.load` with `trimesh.load_scene`, and show how it scales.

    python benchmarks/loading.py [--triangles 2500000] [FILE ...]

Without files it writes a terrain in each format, at full size and at a tenth of it.

`trimesh.load_scene` leaves images encoded and meshes in their own spaces. "ready" adds the work
that `shadowlab.load` always does: world-space vertices, bounds and decoded cut-out images.
"""

import argparse
import math
import tempfile
import time
import tracemalloc
from pathlib import Path

import numpy as np
import trimesh

import shadowlab as sl

FORMATS = {
    "terrain.glb": {},
    "terrain.gltf": {},
    "terrain.obj": {},
    "terrain.ply": {},
    "terrain.stl": {},
    "text.ply": {"encoding": "ascii"},
    "text.stl": {"file_type": "stl_ascii"},
}


def terrain(triangles):
    side = round(math.sqrt(triangles / 2)) + 1
    x, z = np.mgrid[:side, :side].reshape(2, -1) / side
    corners = np.arange(side * side).reshape(side, side)[:-1, :-1].reshape(-1, 1)
    faces = corners + np.array([0, 1, side, 1, side + 1, side])
    vertices = np.column_stack([x, np.sin(9 * x) * np.cos(7 * z) / 10, z])
    return trimesh.Trimesh(vertices, faces.reshape(-1, 3), process=False)


def trimesh_ready(path):
    scene = trimesh.load_scene(path)
    bounds = []
    for node in scene.graph.nodes_geometry:
        transform, key = scene.graph[node]
        mesh = scene.geometry[key]
        vertices = trimesh.transform_points(mesh.vertices, transform)[mesh.referenced_vertices]
        bounds += [vertices.min(axis=0), vertices.max(axis=0)]
        material = getattr(mesh.visual, "material", None)
        if getattr(material, "alphaMode", None) in ("MASK", "BLEND"):
            image = material.baseColorTexture
            if image is not None and image.has_transparency_data:
                image.load()
    return bounds


def best_seconds(function, path):
    """The best of as many runs as fit into a second."""
    times = []
    while sum(times) < 1:
        start = time.perf_counter()
        function(path)
        times.append(time.perf_counter() - start)
    return min(times)


def report(path):
    tracemalloc.start()
    triangles = sl.load(path).triangle_count
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    ours, plain, ready = (
        best_seconds(function, path) for function in (sl.load, trimesh.load_scene, trimesh_ready)
    )
    print(
        f"{path.name:26}{triangles:10,}{ours * 1e3:9.1f}{plain * 1e3:11.1f}{ours / plain:7.2f}"
        f"{ready * 1e3:10.1f}{ours / ready:7.2f}{ours / triangles * 1e9:9.0f}"
        f"{peak / triangles:11.0f}",
        flush=True,
    )


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs="*", type=Path)
    parser.add_argument("--triangles", type=int, default=2_500_000)
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=list(FORMATS))
    options = parser.parse_args(arguments)
    print(
        f"{'file':26}{'triangles':>10}{'load ms':>9}{'trimesh ms':>11}{'ratio':>7}"
        f"{'ready ms':>10}{'ratio':>7}{'ns/tri':>9}{'bytes/tri':>11}"
    )
    for path in options.files:
        report(path)
    for name in () if options.files else options.formats:
        for triangles in (options.triangles // 10, options.triangles):
            with tempfile.TemporaryDirectory() as folder:
                path = Path(folder, name)
                terrain(triangles).export(path, **FORMATS[name])
                report(path)


if __name__ == "__main__":
    main()
