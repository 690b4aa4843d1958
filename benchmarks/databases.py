"""Times the same audit on SQLite and on an empty MySQL database.

python benchmarks/databases.py DOCSITE mysql://user:password@127.0.0.1/name [SITE]
"""

import sys

from harness import crawl, median, serving

docsite, database, *site = sys.argv[1:]
with serving(docsite, *site or ["postgres"]) as origin:
    rounds = [(crawl(f"{origin}/index.html"), crawl(f"{origin}/index.html", database=database)) for _ in range(3)]
sqlite, mysql = map(median, zip(*rounds, strict=True))
print(f"SQLite {sqlite:.1f} s, MySQL {mysql:.1f} s: {mysql / sqlite:.2f} times as long")
