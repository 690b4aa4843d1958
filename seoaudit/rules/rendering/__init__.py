"""What scripts do to a page: the raw HTML beside the rendered document."""

from seoaudit.rules.rendering import faults, parity

__all__ = ["faults", "parity"]
