"""scrapyd-deploy builds its egg through this file. pyproject.toml has the settings."""

from setuptools import setup

setup()
