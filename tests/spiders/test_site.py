from tests.support.server import html

FAULTY_PARSER = """
from seoaudit.extract import page

real = page.read_html
page.read_html = lambda tree: 1 / 0 if "fatal" in tree.source else real(tree)
"""


def test_a_page_that_breaks_the_parser_keeps_its_status_and_names_the_fault(work, serve):
    work.write("sitecustomize.py", FAULTY_PARSER)
    pages = work.crawl(serve({"/": html("/a", "/b"), "/a": html(body="fatal"), "/b": html()})).pages
    assert [pages["/a"][name] for name in ("status", "outcome", "reason")] == ["200", "failed", "error"]
    assert "ZeroDivisionError" in pages["/a"]["reason_detail"]
    assert pages["/b"]["outcome"] == "fetched"
