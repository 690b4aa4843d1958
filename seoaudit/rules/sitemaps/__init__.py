"""Sitemaps: the files, and the URLs that they list."""

from seoaudit.rules.sitemaps import entries, files

__all__ = ["entries", "files"]
