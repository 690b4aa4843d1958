"""Shows memory over the course of a command, with all the processes that it starts.

python benchmarks/memory.py seoaudit export 1 --export links,xlsx
"""

import subprocess
import sys
import time
from contextlib import suppress

import psutil

process, samples, began = subprocess.Popen(sys.argv[1:]), [], time.perf_counter()
while process.poll() is None:
    with suppress(psutil.Error):
        parent = psutil.Process(process.pid)
        # Proportional size, so that what a browser's processes share counts once.
        samples.append(sum(member.memory_full_info().pss for member in [parent, *parent.children(recursive=True)]))
    time.sleep(1)
fifths = [samples[len(samples) * n // 5 : len(samples) * (n + 1) // 5] for n in range(5)]
peaks = ", ".join(f"{max(fifth, default=0) / 2**20:.0f}" for fifth in fifths)
print(f"{time.perf_counter() - began:.0f} s; peak MB in each fifth of that: {peaks}")
sys.exit(process.returncode)
