"""Scrapy glue that is no spider, pipeline or middleware."""
