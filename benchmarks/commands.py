"""Times the commands that read a stored run, each as a multiple of the time of `scrapy version`.

    python benchmarks/commands.py OLD_RUN NEW_RUN

Run it where `seoaudit runs` lists those runs.
"""

import sys
import tempfile

from harness import BIN, measure, median

from seoaudit.options import EXPORTS

old, new = sys.argv[1:]
quick = [["scrapy", "version"], *(["seoaudit", *words.split()] for words in ("--help", "runs", f"show {new}", "rules"))]
rounds = [[measure([BIN / program, *words]) for program, *words in quick] for _ in range(7)]
seconds = {" ".join(command): median(costs) for command, costs in zip(quick, zip(*rounds, strict=True), strict=True)}
for command, taken in seconds.items():
    print(f"{command:36} {taken:7.2f} s {taken / seconds['scrapy version']:7.2f}")
with tempfile.TemporaryDirectory() as out:
    exports = (["export", new, f"--export={name}", f"--out={out}"] for name in EXPORTS)
    for words in (["compare", old, new], *exports):
        cost, name = measure([BIN / "seoaudit", *words]), " ".join(["seoaudit", *words[:3]])
        ratio = cost.seconds / seconds["scrapy version"]
        print(f"{name:36} {cost.seconds:7.2f} s {ratio:7.2f} {cost.megabytes:5.0f} MB", flush=True)
