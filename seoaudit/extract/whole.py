"""All that the spider and the built-in pipelines read from a page's HTML, in one call."""

from seoaudit.extract.content import find_content
from seoaudit.extract.fingerprint import fingerprint
from seoaudit.extract.images import read_images
from seoaudit.extract.page import read_body
from seoaudit.model import Page
from seoaudit.scope import Scope


def read_whole(page: Page, body: bytes, scope: Scope) -> None:
    tree = read_body(page, body, scope)
    find_content(tree, scope.options.content_selector)
    read_images(tree)
    if page.observed:
        fingerprint(tree.document)
