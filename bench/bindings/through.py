"""Times a load, and the sampling and skinning of a whole clip, through the Python package."""

import sys
import time
import timeit
from collections.abc import Callable

import kugutsu


def report(name: str, work: Callable[[], object]) -> None:
    end, best = time.monotonic() + 1, float("inf")
    while time.monotonic() < end:
        best = min(best, timeit.Timer(work).timeit(1))
    print(name, best * 1e6)


report("load", lambda: kugutsu.load(sys.argv[1]))
scene = kugutsu.load(sys.argv[1])
clip, skinned = scene.clip(), next(node for node in scene.nodes if node.skin)
report("clip-sample", clip.world_matrices)
report("clip-skin", lambda: clip.vertices(skinned, rate=30 / clip.duration))
