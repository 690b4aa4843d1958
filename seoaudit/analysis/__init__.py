"""Whole-site work, done from the store once the frontier is empty."""
