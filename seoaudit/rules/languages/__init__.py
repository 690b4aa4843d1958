"""Languages: the lang attribute, and hreflang in tags, headers and sitemaps."""

from seoaudit.rules.languages import markup, sets, targets

__all__ = ["markup", "sets", "targets"]
