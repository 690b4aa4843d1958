"""Links between pages, and to other sites."""

from seoaudit.rules.links import fragments, hrefs, inlinks, outlinks, targets

__all__ = ["fragments", "hrefs", "inlinks", "outlinks", "targets"]
