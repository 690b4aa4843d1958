"""Audits the generated site at each size, and checks the findings against the planted faults.

    python benchmarks/scale.py [PAGES ...] [NAME=VALUE ...]

Each NAME=VALUE is an option of the crawl. The database goes into the temporary folder, and takes 15 KB a page.
"""

import csv
import json
import re
import shutil
import sys
import tempfile
from pathlib import Path

from generated import planted
from harness import crawl, serving

sizes = [int(word) for word in sys.argv[1:] if word.isdigit()] or [10_000, 100_000]
options = dict(word.split("=", 1) for word in sys.argv[1:] if not word.isdigit())
if shutil.disk_usage(tempfile.gettempdir()).free < 20_000 * max(sizes):
    sys.exit(f"{tempfile.gettempdir()} has too little room for {max(sizes):,} pages")

for size in sizes:
    generator = sys.executable, Path(__file__).with_name("generated.py"), str(size)
    with serving(*generator) as origin, tempfile.TemporaryDirectory() as folder:
        cost = crawl(f"{origin}/", folder, out="out", **options)
        summary = json.loads(Path(folder, "out/summary.json").read_text())
        disk = sum(file.stat().st_size for file in Path(folder, "audits").iterdir())
        finish, expected = cost.stat("seoaudit/finish_seconds"), planted(size)
        found = {rule: set() for rule in expected}
        with Path(folder, "out/issues.csv").open(encoding="utf-8-sig") as file:
            for row in csv.DictReader(file):
                if row["rule"] in found:
                    about = row["url"] + (row["target"] if row["rule"] == "content-near-duplicate" else "")
                    found[row["rule"]].add(max(map(int, re.findall(r"-(\d+)/", about)), default=0))
    hits, false = (sum(len(how(found[rule], expected[rule])) for rule in found) for how in (set.__and__, set.__sub__))
    print(
        f"{summary['pages']:,} pages: {cost.seconds:.1f} s, of which the finish {finish:.1f} s; "
        f"{cost.megabytes:.0f} MB; {disk / 1e9:.2f} GB on disk; "
        f"{hits:,} of {sum(map(len, expected.values())):,} planted faults, and {false} false",
        flush=True,
    )
