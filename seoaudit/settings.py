"""Scrapy settings. A team's own project starts with `from seoaudit.settings import *`."""

BOT_NAME = "seoaudit"
SPIDER_MODULES = ["seoaudit.spiders"]
COMMANDS_MODULE = "seoaudit.crawl.commands"
ADDONS = {"seoaudit.crawl.addon.Audit": 0}
