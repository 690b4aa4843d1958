"""Times a whole audit beside advertools, which only extracts.

    python benchmarks/peer.py DOCSITE PEER [SITE ...]

DOCSITE serves a named site (`DOCSITE NAME --port N`), and PEER crawls a URL with advertools.
"""

import argparse
import subprocess

from harness import crawl, measure, median, serving

parser = argparse.ArgumentParser(usage=__doc__)
parser.add_argument("docsite")
parser.add_argument("peer")
parser.add_argument("sites", nargs="*", default=["postgres", "python"])
parser.add_argument("--rounds", type=int, default=3, help="seoaudit's, around each single run of the peer")
arguments = parser.parse_args()

subprocess.run([arguments.peer, "--install"], check=True)
for site in arguments.sites:
    with serving(arguments.docsite, site) as origin:
        start = f"{origin}/index.html"
        ours = [crawl(start)]
        theirs = measure([arguments.peer, start])
        ours += [crawl(start) for _ in range(arguments.rounds - 1)]
    print(
        f"{site}: seoaudit {median(ours):.1f} s and {ours[0].megabytes:.0f} MB, "
        f"advertools {theirs.seconds:.1f} s: {theirs.seconds / median(ours):.1f} times its speed"
    )
