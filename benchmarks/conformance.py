"""Scores the robots.txt, URL and sitemap parsers on outside test sets: python benchmarks/conformance.py DATA_FOLDER"""

import argparse
import json
import sys
from base64 import b64decode
from collections.abc import Iterator
from pathlib import Path

from seoaudit import urls
from seoaudit.extract.robots import Robots
from seoaudit.extract.sitemap import read_sitemap

Result = tuple[str, object, object]  # the case's name, what it expects, and what we give

# Where we differ on purpose, and why.
_REASONS = {
    "RFC 9309 compares paths after their escapes are normalised.": [
        "correctness/non-ascii-paths/1/1",
        "correctness/non-ascii-paths/3/0",
    ],
    "RFC 9309 always allows /robots.txt.": ["stress/327748/0/5", "stress/369883/0/5", "stress/369883/0/9"],
    "Digits count in an agent's name, so that a crawl as MJ12bot obeys the group written for it.": [
        "stress/369883/0/7",
        "stress/369883/0/8",
    ],
    "The xn-- label is no valid international name, and Ada refuses it.": [
        *(f"'http://a.b.c.{prefix}--pokxncvks' at None" for prefix in ("xn", "XN", "Xn")),
        *(f"'http://10.0.0.{prefix}--pokxncvks' at None" for prefix in ("xn", "XN", "xN")),
        "'https://xn--/' at None",
    ],
    "A guid with isPermaLink=false is no address; requesting it would invent a broken page.": ["rss/feed.rss"],
}
DIFFERENCES = {name: reason for reason, names in _REASONS.items() for name in names}


def robots(folder: Path) -> Iterator[Result]:
    for case in json.loads((folder / "cases.json").read_bytes()):
        group = Robots(b64decode(case["robots_base64"])).group(case["user_agent"])
        # As in a crawl, which only meets URLs that it has resolved.
        barred = group.barring(urls.web_url(case["url"]) or case["url"])
        yield case["id"], case["expected"], "DISALLOWED" if barred else "ALLOWED"


def addresses(folder: Path) -> Iterator[Result]:
    for case in json.loads((folder / "cases.json").read_bytes()):
        read = urls.web_url if case["kind"] == "not_http" else urls.resolve
        expected = case["expected"] if case["kind"] == "resolve" else None
        yield f"{case['input']!a} at {case['base']}", expected, read(case["input"], case["base"])


def sitemaps(folder: Path) -> Iterator[Result]:
    for case in json.loads((folder / "expected-counts.json").read_bytes()):
        yield case["file"], case["entries"], len(read_sitemap((folder / case["file"]).read_bytes()).entries)


def score(title: str, results: list[Result]) -> bool:
    """Print the score and each difference. False if one is not listed, or a listed one has gone."""
    print(f"{title}: {sum(expected == given for _, expected, given in results)} of {len(results)}")
    surprises = 0
    for name, expected, given in results:
        if expected != given or name in DIFFERENCES:
            reason = DIFFERENCES.get(name) if expected != given else None
            surprises += reason is None
            print(f"  {name}: expected {expected!a}, gave {given!a}. {reason or 'NOT AS LISTED'}")
    return bool(results) and not surprises


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds robots/, urls/ and sitemaps/")
    data = parser.parse_args().data
    sets = {"robots": robots, "urls": addresses, "sitemaps": sitemaps}
    passed = [score(name, list(results(data / name))) for name, results in sets.items()]
    sys.exit(0 if all(passed) else 1)


if __name__ == "__main__":
    main()
