"""The add-on that wires the components. All that it sets gives way to a project's own settings and to `-s`."""

import logging
from importlib.util import find_spec
from typing import Self

from scrapy.crawler import Crawler
from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings

from seoaudit.collector import collect_seldom

_STOCK = "scrapy.downloadermiddlewares."
_COMPONENTS: dict[str, dict[str, object]] = {
    "DOWNLOADER_MIDDLEWARES": {
        "seoaudit.middlewares.rendering.RenderingMiddleware": 30,
        "seoaudit.middlewares.parsing.ParsingMiddleware": 35,
        "seoaudit.middlewares.witness.WitnessMiddleware": 40,
        "seoaudit.middlewares.robots.RobotsMiddleware": 100,
        "seoaudit.middlewares.credentials.CredentialsMiddleware": 310,
        "seoaudit.middlewares.redirects.RedirectCaptureMiddleware": 545,
        "seoaudit.middlewares.backoff.BackoffMiddleware": 555,
        "seoaudit.middlewares.wire.DecodingMiddleware": 585,
        "seoaudit.middlewares.wire.WireMiddleware": 595,
        "seoaudit.middlewares.build.BuildMiddleware": 790,
        "seoaudit.middlewares.addresses.AddressMiddleware": 800,
        # These would drop or replace a URL without a trace.
        _STOCK + "offsite.OffsiteMiddleware": None,
        _STOCK + "robotstxt.RobotsTxtMiddleware": None,
        _STOCK + "redirect.MetaRefreshMiddleware": None,
    },
    "SPIDER_MIDDLEWARES": {
        "scrapy.spidermiddlewares.urllength.UrlLengthMiddleware": None,
        "scrapy.spidermiddlewares.depth.DepthMiddleware": None,
    },
    "ITEM_PIPELINES": {
        "seoaudit.pipelines.content.ContentPipeline": 100,
        "seoaudit.pipelines.images.ImagesPipeline": 200,
        "seoaudit.pipelines.duplicates.DuplicatesPipeline": 300,
        "seoaudit.pipelines.custom.CustomPipeline": 350,
        "seoaudit.pipelines.rules.RulesPipeline": 700,
        "seoaudit.pipelines.storage.StoragePipeline": 800,
        "seoaudit.pipelines.export.ExportPipeline": 900,
    },
    "EXTENSIONS": {"seoaudit.crawl.progress.Progress": 0, "scrapy.extensions.logstats.LogStats": None},
    # A crawled page must not be able to name a local file.
    "DOWNLOAD_HANDLERS": dict.fromkeys(("file", "ftp", "ftps", "s3", "data")),
    "DOWNLOAD_HANDLERS_BY_NAME": {"unverified": "seoaudit.crawl.network.UnverifiedHandler"},
}
_SETTINGS = {
    "SCHEDULER": "seoaudit.crawl.scheduler.FrontierScheduler",
    "ITEM_PROCESSOR": "seoaudit.crawl.processor.ItemProcessor",
    "DOWNLOAD_DELAY_JITTER": 0,
    "DOWNLOAD_VERIFY_CERTIFICATES": True,
    "DOWNLOAD_WARNSIZE": 0,
    "DOWNLOADER_MIDDLEWARE_RESPONSE_EXCEPTIONS": True,
    "COMPRESSION_MAX_ENCODINGS": 3,
    "RESPONSE_MAX_ACTIVE_SIZE": 200_000_000,
    "RESPONSE_ROUGH_SIZE": 0,
    "WARN_ON_GENERATOR_RETURN_VALUE": False,
    "FEED_MODE": "append",
    "FEED_EXPORT_ENCODING": "utf-8",
    # Each opens a port, and one of them runs code.
    "TELNETCONSOLE_ENABLED": False,
    "REMOTE_CONTROL_ENABLED": False,
}


def is_set(settings: BaseSettings, name: str) -> bool:
    """Whether the user chose the setting's value."""
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]


def _is_news(record: logging.LogRecord) -> bool:
    """Of Scrapy's remarks on itself, keep the answer to Ctrl-C, without which a stopping crawl seems to hang."""
    return record.levelno > logging.INFO or str(record.msg).startswith("Received")


class Audit:
    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)

    @classmethod
    def update_pre_crawler_settings(cls, settings: BaseSettings) -> None:
        # The reactor takes its resolver before any crawler has applied its add-ons.
        settings.set("TWISTED_DNS_RESOLVER", "seoaudit.crawl.network.PinnedResolver", "addon")
        if find_spec("uvloop"):
            settings.set("ASYNCIO_EVENT_LOOP", "uvloop.Loop", "addon")
        if not is_set(settings, "LOG_LEVEL"):
            quiet = {"scrapy": "WARNING", "scrapy.crawler": "INFO", "scrapy.extensions.feedexport": "INFO"}
            settings.setdict({"LOG_LEVEL": "INFO", "LOG_LEVELS": quiet, "LOG_VERSIONS": []}, "addon")
            logging.getLogger("scrapy.crawler").addFilter(_is_news)

    def update_settings(self, settings: BaseSettings) -> None:
        if not getattr(self.crawler.spider, "audits", False):
            return  # a team's other spiders stay as they are
        settings.setdict(_SETTINGS, "addon")
        if not settings.getbool("REMOTE_CONTROL_ENABLED"):  # merely importing it takes a tenth of start-up
            settings["EXTENSIONS_BASE"].pop("scrapy.extensions.remote_control.RemoteControl")
        for name, components in _COMPONENTS.items():
            settings.set(name, components | settings.getdict(name), max(settings.getpriority(name) or 0, 15))
        collect_seldom()
