import numpy as np

from seoaudit.analysis.similarity import clusters
from seoaudit.extract.fingerprint import BINS, fingerprint, shingles, similarity
from seoaudit.model import Document
from tests.support.prose import prose


def cluster(texts):
    """The members, and how many pairs were measured on their texts."""
    documents = [Document(text=text, word_count=200) for text in texts]
    for document in documents:
        fingerprint(document)
    signatures = np.frombuffer(b"".join(document.signature for document in documents), np.uint8).reshape(-1, BINS)
    measured = []

    def measure(pairs):
        measured.extend(pairs)
        return (similarity(*(np.unique(shingles(texts[n])) for n in pair)) for pair in pairs)

    return {page: rest for page, *rest in clusters(signatures, 0.9, measure)}, len(measured)


def test_copies_among_templated_pages_are_found_without_comparing_all_pairs():
    texts = [f"{prose('template', 200)} {prose(n, 80)}" for n in range(5000)]
    texts += [f"{prose('template', 200)} {prose(n, 80, changed=20)}" for n in range(0, 5000, 500)]
    members, measured = cluster(texts)

    assert {page: other for page, (other, _, _) in members.items()} == {5000 + n: 500 * n for n in range(10)}
    assert measured < 50


def test_a_member_names_the_representative_unless_it_is_too_far_from_it():
    words = prose(1, 1300).split()
    members, _ = cluster([" ".join(words[shift : shift + 1000]) for shift in (0, 30, 60, 150)])

    assert members == {1: [0, 0.97, 4], 2: [0, 0.94, 4], 3: [2, 0.91, 4]}
