"""Titles, descriptions and headings."""

from seoaudit.rules.headings import outline, snippets

__all__ = ["outline", "snippets"]
