"""Every shortcut gives the plain path's results."""

import numpy as np
import pytest

import shadowlab as sl
from shadowlab.scenes import shapes
from support import camera, cube, on_ground, small_courtyard

SPLIT = ["error", "acne", "peter_panning", "light_bleeding", "edge_error", "uncovered", "aliasing"]


def lamp_lit():
    return small_courtyard().replace(lights=sl.PointLight((1, 3, 0.5)))


CASES = {
    "cascades": (small_courtyard, {"fit": "sphere"}),
    "cut-outs": (lambda: sl.scenes.foliage((240, 160)), {"fit": "receivers", "cascades": 2}),
    "warp": (small_courtyard, {"warp": "lispsm", "cascades": 1}),
    "pancake": (small_courtyard, {"fit": "receivers", "pancake": True, "cull": "front"}),
    "point light": (lamp_lit, {"cull": "back"}),
}


@pytest.mark.parametrize("rasteriser", ["host", "compute"])
@pytest.mark.parametrize("case", CASES)
def test_other_rasterisers_draw_the_hardwares_maps(case, rasteriser):
    make, settings = CASES[case]
    scene = make()
    plain, fast = (
        sl.render(scene, resolution=128, rasteriser=name, depth_bias=2, **settings)
        for name in ("hardware", rasteriser)
    )
    expected, found = (np.array([each.depth for each in frame.maps]) for frame in (plain, fast))
    assert (expected < 1).mean() > 0.1
    # Hardware clips triangles at the map's edge and snaps them again, which moves a few edges.
    assert (np.abs(found - expected) > 1e-3).mean() < 0.002
    assert np.median(np.abs(found - expected)[expected < 1]) < 2e-5
    for name in SPLIT:
        assert fast.metrics[name] == pytest.approx(plain.metrics[name], abs=5e-4)


@pytest.mark.parametrize("rasteriser", ["host", "compute"])
def test_triangles_that_share_edges_through_texel_centres_leave_no_hole(rasteriser):
    lines = np.arange(-32, 33) / 4 + 0.125
    roof = shapes.heightfield(lines, lines, np.full((65, 65), 2.0))
    scene = on_ground(roof, light=sl.DirectionalLight((0, -1, 0)))
    frame = sl.render(scene, fit=(-4, 4, -4, 4), resolution=32, border=0, rasteriser=rasteriser)
    assert np.ptp(frame.maps[0].depth) < 1e-5
    assert frame.maps[0].depth.max() < 0.5


def test_hiding_small_triangles_behind_large_ones_loses_none():
    rng = np.random.default_rng(0)
    centres = rng.uniform((-6, 0.2, -6), (6, 4, 6), (20_000, 1, 3))
    corners = centres + rng.normal(0, 0.1, (20_000, 3, 3))
    dust = sl.Mesh(corners.reshape(-1, 3), np.arange(60_000).reshape(-1, 3))
    scene = on_ground(dust, shapes.quad((0, 2, 0), (5, 1, 0), (0, 0, 5)))
    plain, fast = (
        sl.render(scene, fit=(-7, 7, -7, 7), resolution=512, rasteriser=name).maps[0].depth
        for name in ("hardware", "host")
    )
    assert (np.abs(fast - plain) > 1e-3).mean() < 0.001


@pytest.mark.parametrize(
    "settings",
    [
        {"fit": "sphere", "kernel": 15, "normal_bias": 20, "depth_bias": 1},
        {"fit": "frustum", "normal_bias": 0.5, "normal_bias_unit": "world"},
        {"fit": "sphere", "filter": "vsm", "kernel": 9},
        {"fit": "sphere", "cascade_blend": 0.3},
    ],
)
def test_drawing_only_the_texels_in_use_changes_nothing(settings):
    scene = small_courtyard()
    # Fills the pooled textures with other depths, which a stray read would pick up.
    for shift in range(5):
        other = on_ground(cube((shift, 0.5, 0)), view=camera())
        assert sl.render(other, resolution=256, **settings).maps[0].depth.min() < 1
    frame = sl.render(scene, resolution=256, **settings)
    points, normals = frame.position[frame.scored], frame.normal[frame.scored]
    from_whole_maps = sl.visibility_at(scene, points, normals, resolution=256, **settings)
    assert np.abs(from_whole_maps - frame.visibility[frame.scored]).mean() < 1e-5


def test_more_biases_than_one_batch_holds_match_single_renders():
    scene, biases = small_courtyard(), np.linspace(-1, 6, 300)
    study = sl.sweep(scene, SPLIT, depth_bias=biases, fit="sphere", resolution=256)
    for index in (0, 127, 128, 200, 299):
        frame = sl.render(scene, depth_bias=biases[index], fit="sphere", resolution=256)
        for cause in ("acne", "peter_panning", "edge_error"):
            image_mean = np.nanmean(frame.errors[cause], dtype=np.float64)
            assert float(study[cause][index]) == pytest.approx(image_mean, abs=1e-6)


@pytest.mark.parametrize("name", ["pcf", "nearest", "pcss", "vsm", "evsm", "msm"])
def test_a_gpu_agrees_with_llvmpipe(name):
    if len({device.is_gpu for device in sl.devices()}) < 2:
        pytest.skip("needs a GPU and llvmpipe")
    scene = sl.scenes.courtyard((480, 320))
    cases = {"defaults": {}, "explicit": {"fit": "sphere", "depth_bias": 1.5, "normal_bias": 1}}
    gpu, cpu = (sl.sweep(scene, SPLIT, filter=name, case=cases, device=d) for d in ("gpu", "cpu"))
    for metric in SPLIT:
        np.testing.assert_allclose(gpu[metric], cpu[metric], atol=0.002)
