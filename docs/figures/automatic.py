"""Draws where the default fit puts its maps."""

from pathlib import Path

import shadowlab as sl

if __name__ == "__main__":
    frame = sl.render(sl.scenes.fence((720, 480)))
    sl.plot.cascades(frame).savefig(Path(__file__).parents[1] / "images/automatic.png", dpi=90)
