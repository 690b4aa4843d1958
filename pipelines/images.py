"""Records each image of a page."""

from seoaudit.crawl.pipeline import PagePipeline
from seoaudit.extract.images import read_images
from seoaudit.item import PageItem


class ImagesPipeline(PagePipeline):
    def process_page(self, item: PageItem) -> None:
        for tree in item.trees:
            read_images(tree)
