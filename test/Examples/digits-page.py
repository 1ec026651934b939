# RUN: rm -rf %t && mkdir %t && cd %t
# RUN: latebind-compile %root/examples/digits/digits.mlir --target wasm32-wasip1 \
# RUN:   --weights %root/examples/digits/weights.safetensors -o digits.wasm
# RUN: cp %root/examples/digits/index.html . && %python %s
"""Draws digits on the example's page with a mouse, in Chromium. Leaves screenshot.png."""

import time
from math import cos, radians, sin
from pathlib import Path

from browser import open_browser, serve


def arc(x, y, across, down, first, last):
    """Returns points on an ellipse, between angles that run clockwise from the right."""
    angles = [radians(first + (last - first) * step / 8) for step in range(9)]
    return [(x + across * cos(angle), y + down * sin(angle)) for angle in angles]


STROKES = {
    "0": [arc(0.5, 0.5, 0.22, 0.36, 0, 360)],
    # A small digit in a corner is read like any other.
    "2": [[*arc(0.2, 0.17, 0.08, 0.07, 190, 390), (0.12, 0.4), (0.32, 0.4)]],
    "7": [[(0.3, 0.15), (0.72, 0.15), (0.42, 0.85)], [(0.38, 0.5), (0.76, 0.5)]],
    "3": [[*arc(0.48, 0.32, 0.19, 0.17, 210, 450), *arc(0.48, 0.67, 0.23, 0.18, 270, 510)]],
}

with serve(".") as url, open_browser() as page:

    def read(element):
        return page.evaluate(f"document.getElementById('{element}').textContent")

    page.open(url)
    while "runs in this page" not in read("status"):
        assert not page.errors, page.errors
        time.sleep(0.05)

    for digit, strokes in STROKES.items():
        page.drag("clear", [(0.5, 0.5)])
        assert read("digit") == ""
        for stroke in strokes:
            page.drag("pad", stroke)
        assert read("digit") == digit, (digit, read("digit"))
    assert not page.errors, page.errors
    Path("screenshot.png").write_bytes(page.take_screenshot())
