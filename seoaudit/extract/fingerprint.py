"""Fingerprints of a page's main text: a hash for equal texts, and a MinHash signature for alike ones."""

import numpy as np
from numpy.typing import NDArray

from seoaudit.model import Document
from seoaudit.text import digest, fold, has_unspaced_script

MIN_WORDS = 100
BINS = 256
Hashes = NDArray[np.uint64]


def _mixed(values: Hashes) -> Hashes:
    """SplitMix64's finaliser. Signatures are stored, so they cannot rest on a library's random numbers."""
    values = (values ^ (values >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    values = (values ^ (values >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return values ^ (values >> np.uint64(31))


_ODD = np.uint64(0x9E3779B97F4A7C15)
_BYTE_PAIRS = _mixed(np.arange(1, 2**16 + 1, dtype=np.uint64))


def fingerprint(document: Document) -> None:
    if document.main_word_count >= MIN_WORDS:
        text = fold(document.main_text)
        # A content area is compared only with content areas, and a whole page with whole pages.
        document.content_hash = digest(text) ^ (document.content is not None)
        document.signature = _signature(shingles(text))


def shingles(folded: str) -> Hashes:
    """A hash for each run of three words; in a script without spaces, of three letters.

    MinHash libraries want these as Python strings, and making those takes ten times as long as all of this.
    """
    data = f" {folded} ".encode(errors="replace")
    pairs = np.ndarray(len(data) - 1, "<u2", data, strides=(1,))
    firsts = np.frombuffer(data, np.uint8)[:-1]
    starts = (firsts == 32) | (firsts >= 0xE0) if has_unspaced_script(folded) else firsts == 32
    words: Hashes = np.add.reduceat(_BYTE_PAIRS.take(pairs), np.flatnonzero(starts))
    return _mixed((words[:-2] * _ODD + words[1:-1]) * _ODD + words[2:])


def _signature(hashes: Hashes) -> bytes:
    """One-permutation MinHash: a byte of each bin's least hash, or 0 for an empty bin."""
    least = np.full(BINS, empty := np.iinfo(np.uint64).max, np.uint64)
    np.minimum.at(least, (hashes >> np.uint64(56)).astype(np.intp), hashes)
    return np.where(least == empty, 0, least % np.uint64(255) + np.uint64(1)).astype(np.uint8).tobytes()


def similarity(one: Hashes, other: Hashes) -> float:
    """The share of their distinct shingles that two texts have in common. Both come from `np.unique`."""
    return 2 * len(np.intersect1d(one, other, assume_unique=True)) / max(len(one) + len(other), 1)
