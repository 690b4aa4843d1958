"""Times an audit by one worker and by two, beside a bare spider that only follows links.

python benchmarks/workers.py DOCSITE [SITE]
"""

import sys
from pathlib import Path

from harness import BIN, crawl, measure, serving

docsite, *site = sys.argv[1:]
with serving(docsite, *site or ["jdk"]) as origin:
    one = crawl(f"{origin}/index.html")
    spider = Path(__file__).resolve().with_name("bare_spider.py")
    bare = measure([BIN / "scrapy", "runspider", spider, f"-aorigin={origin}"], Path.home())
    two = crawl(f"{origin}/index.html", workers=2)
print(f"bare spider: {bare.seconds:.1f} s for {bare.stat('response_received_count'):,.0f} responses")
for name, cost in (("one worker", one), ("two workers", two)):
    print(
        f"{name}: {cost.seconds:.1f} s, of which the finish {cost.stat('seoaudit/finish_seconds'):.1f} s; "
        f"{cost.megabytes:.0f} MB; {cost.seconds / bare.seconds:.2f} times the bare spider's time"
    )
print(f"two workers have {one.seconds / two.seconds:.2f} times the speed of one")
