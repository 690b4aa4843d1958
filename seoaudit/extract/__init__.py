"""Bytes to facts. Nothing here knows of Scrapy or the network."""
