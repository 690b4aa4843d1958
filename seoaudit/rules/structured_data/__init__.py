"""Structured data: JSON-LD and Microdata."""

from seoaudit.rules.structured_data import checks

__all__ = ["checks"]
