"""Structured data: JSON-LD, Microdata and RDFa Lite."""

from seoaudit.rules.structured_data import checks

__all__ = ["checks"]
