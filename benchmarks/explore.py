"""How long `sl.explore` takes to update on the courtyard when a slider moves.

It times the kernel's side: the render, the metrics and both encoded pictures.
"""

import importlib.util
import statistics
import time

import numpy as np

import shadowlab as sl

TARGET_MS = 200


def main():
    if importlib.util.find_spec("ipywidgets") is None:
        print("The panel: skipped, since ipywidgets is not installed")
        return
    panel = sl.explore(sl.scenes.courtyard())
    width, height = panel.frame.scene.camera.size
    print(f"{panel.frame.device.name}, a preview of {width} x {height}; target {TARGET_MS} ms")
    print(f"{'slider':<12} {'first move':>11} {'median':>8} {'slowest':>8} {'CPU':>8}")
    for name in ("depth_bias", "slope_bias", "normal_bias"):
        wall, cpu = [], []
        for value in np.linspace(0.5, 3, 21):
            start, start_cpu = time.perf_counter(), time.process_time()
            panel.controls[name].widget.value = value
            wall.append(1000 * (time.perf_counter() - start))
            cpu.append(1000 * (time.process_time() - start_cpu))
            if panel.frame is None:
                raise RuntimeError(panel.message.value)
        # The first move may compile a shader.
        first, *rest = wall
        print(
            f"{name:<12} {first:8.0f} ms {statistics.median(rest):5.0f} ms {max(rest):5.0f} ms "
            f"{statistics.median(cpu):5.0f} ms"
        )


if __name__ == "__main__":
    main()
