"""Imports and crawls make few cycles and many small objects, which the garbage collector would keep walking."""

import atexit
import gc


def collect_seldom() -> None:
    gc.set_threshold(100_000, 20, 100)
    gc.freeze()
    atexit.register(gc.freeze)  # which spares the last collections too
