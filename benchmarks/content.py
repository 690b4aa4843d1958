"""Scores the main text against trafilatura's on the WCXB pages, and times both.

    python benchmarks/content.py DATA_FOLDER [--tuning]

A hash of each page's id splits the set in two. Work on the extractor with --tuning, and report the other half.
Exits with 1 unless the F1 is above trafilatura's in a fifth of its time or less.
"""

import argparse
import json
import lzma
import re
import sys
import time
import zlib
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import trafilatura

from seoaudit.extract.content import find_content
from seoaudit.extract.regions import find_regions
from seoaudit.extract.tree import Tree
from seoaudit.model import Site
from seoaudit.options import Options
from seoaudit.scope import Scope
from seoaudit.testing import make_page
from seoaudit.text import count_words, squeeze

URL = "https://example.com/"
SCOPE = Scope(Options.parse({"start": URL}), Site(hosts=["example.com"]))


def main_text(html):
    """The steps of a crawl that lead from source to main text."""
    tree = Tree(html, URL, SCOPE)
    tree.keep_visible()
    tree.regions = find_regions(tree)
    tree.document.text = squeeze(tree.body.text())
    tree.document.word_count = count_words(tree.document.text)
    find_content(tree)
    return tree.document.main_text


EXTRACTORS = {
    "trafilatura": lambda html: trafilatura.extract(html) or "",
    "seoaudit": main_text,
    "seoaudit, all facts": lambda html: make_page(html).doc.main_text,
}


def f1(found, expected):
    found, expected = (Counter(re.findall(r"\w+", text.lower())) for text in (found, expected))
    total = found.total() + expected.total()
    return 2 * (found & expected).total() / total if total else 1.0


def pages(folder, tuning):
    with lzma.open(next(folder.rglob("wcxb-dev.jsonl.xz")), "rt", encoding="utf-8") as lines:
        for page in map(json.loads, lines):
            if (zlib.crc32(str(page["id"]).encode()) % 2 == 0) == tuning:
                yield page


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tuning", action="store_true")
    arguments = parser.parse_args()
    scores, seconds = defaultdict(lambda: defaultdict(list)), Counter()
    for page in pages(arguments.folder, arguments.tuning):
        for name, extract in EXTRACTORS.items():
            start = time.process_time()
            text = extract(page["html"])
            seconds[name] += time.process_time() - start
            score = f1(text, page["main_content"] or "")
            for group in ("all", page["page_type"]):
                scores[group][name].append(score)
    print(f"{'F1':14}{'pages':>6}", *(f"{name:>20}" for name in EXTRACTORS))
    for group, row in sorted(scores.items()):
        print(f"{group:14}{len(row['seoaudit']):6}", *(f"{mean(row[name]):20.3f}" for name in EXTRACTORS))
    every = scores["all"]
    print(f"{'CPU ms a page':20}", *(f"{1000 * seconds[name] / len(every[name]):20.1f}" for name in EXTRACTORS))
    return mean(every["seoaudit"]) > mean(every["trafilatura"]) and 5 * seconds["seoaudit"] <= seconds["trafilatura"]


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
