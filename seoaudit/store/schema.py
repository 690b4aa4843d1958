"""The tables. `run_id` leads each key, and URLs are numbered from 1 within a run."""

from enum import IntEnum
from typing import Any

import msgspec
from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Row,
    Select,
    SmallInteger,
    String,
    Table,
    Text,
    TypeDecorator,
    text,
)
from sqlalchemy.dialects import mysql

AnyRow = Row[*tuple[Any, ...]]
Query = Select[*tuple[Any, ...]]
REVISION = "0001"
TEXT = Text().with_variant(mysql.LONGTEXT(), "mysql")
BLOB = LargeBinary().with_variant(mysql.LONGBLOB(), "mysql")
metadata = MetaData()


class Json(TypeDecorator[Any]):
    """JSON as text, since MySQL's own type reorders keys."""

    impl = TEXT
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: Dialect) -> str | None:
        return None if value is None else msgspec.json.encode(value).decode()

    def process_result_value(self, value: str | None, dialect: Dialect) -> Any:
        return None if value is None else msgspec.json.decode(value)


class State(IntEnum):
    QUEUED = 0
    LEASED = 1
    DONE = 2
    PARKED = 3  # beyond the depth limit, until a shorter path turns up


class Lane(IntEnum):
    """The frontier's queues. Each has its own share of requests, so that none can hold up another."""

    FIRST = 0
    PAGES = 1
    SITEMAPS = 2
    CHECKS = 3
    OUTSIDE = 4


def _table(name: str, *parts: Any, **options: Any) -> Table:
    return Table(name, metadata, *parts, mysql_charset="utf8mb4", mysql_collate="utf8mb4_bin", **options)


def _key(name: str, kind: Any = Integer) -> Column[Any]:
    return Column(name, kind, primary_key=True, autoincrement=False)


def _hash_index(name: str, column: str, *, unique: bool = False) -> Index:
    """Partial in name only. Otherwise SQLite would also scan whole runs through it, reading their rows at random."""
    return Index(name, "run_id", column, unique=unique, sqlite_where=text(f"{column} IS NOT NULL"))


runs = _table(
    "runs",
    Column("id", Integer, primary_key=True),
    Column("token", String(32), nullable=False),  # tells this run from one of the same number in another database
    Column("project", String(190), nullable=False),
    Column("owner", String(190), nullable=False),
    Column("job_id", String(190)),  # the latest
    Column("state", String(16), nullable=False),
    Column("reason", TEXT),
    Column("halt", Json),  # the state and reason with which all workers are to stop
    Column("options", Json, nullable=False),
    Column("config", Json, nullable=False),
    Column("site", Json, nullable=False),
    Column("summary", Json),
    Column("baseline_id", Integer),  # which may since have been deleted
    Column("created", Double, nullable=False),
    Column("launched", Double),  # by the dashboard, until a process takes it up; 0 while it waits for its turn
    Column("began", Double),  # when a process last took it up
    Column("ended", Double),
    Column("seconds", Double, nullable=False, default=0),
    Column("urls", Integer, nullable=False, default=0),
    Column("pages", Integer, nullable=False, default=0),
    Column("links", BigInteger, nullable=False, default=0),
    Column("content_areas", Integer, nullable=False, default=0),
    Column("rendered", Integer, nullable=False, default=0),
    Column("errors", Integer, nullable=False, default=0),  # pages that failed, or answered 400 or above
    sqlite_autoincrement=True,
)

jobs = _table("jobs", _key("run_id"), _key("id", String(190)), Index("jobs_by_id", "id"))

workers = _table(
    "workers",
    _key("run_id"),
    _key("id", String(32)),
    Column("number", Integer, nullable=False),  # in the order of their coming
    Column("claims", Json),  # by origin
    Column("machine", String(255), nullable=False),
    Column("pid", Integer, nullable=False),
    Column("born", Double, nullable=False),
    Column("seen", Double, nullable=False),
)

hosts = _table(
    "hosts",
    _key("run_id"),
    _key("id", BigInteger),  # the origin's hash
    Column("origin", TEXT),
    Column("not_before", Double),
    Column("robots_status", SmallInteger),
    Column("robots_problem", TEXT),
    Column("robots_type", String(100)),
    Column("robots", BLOB),
    Column("tls_error", TEXT),
    Column("certificate_expires", Double),
    Index("hosts_by_pause", "run_id", "not_before"),
)

urls = _table(
    "urls",
    _key("run_id"),
    _key("id"),
    Column("hash", BigInteger),
    Column("url", TEXT),
    Column("host_id", BigInteger),
    Column("role", SmallInteger),
    # The frontier
    Column("state", SmallInteger),
    Column("lane", SmallInteger),
    Column("priority", Integer),
    Column("worker", String(32)),
    Column("want", SmallInteger),
    Column("got", SmallInteger),
    Column("internal", Boolean),
    Column("page", Boolean),
    Column("listed", Boolean),
    Column("spared", Boolean),
    Column("first", Boolean),
    Column("hops", SmallInteger),
    Column("via", TEXT),
    Column("depth", Integer),
    # The answer
    Column("outcome", String(8)),
    Column("reason", String(24)),
    Column("note", TEXT),
    Column("status", SmallInteger),
    Column("bounce_status", SmallInteger),
    Column("content_type", String(100)),
    Column("size", BigInteger),
    Column("response_ms", Integer),
    Column("sets_cookie", Boolean),
    Column("redirect_id", Integer),
    Column("redirect_how", String(8)),
    Column("canonical_id", Integer),
    Column("noindex", Boolean),
    Column("disallowed", TEXT),
    Column("indexable", Boolean),
    Column("indexability", String(24)),
    Column("x_robots_tag", TEXT),
    Column("pattern", String(200)),
    # The finish
    Column("final_id", Integer),
    Column("chain", TEXT),
    Column("chain_hops", SmallInteger),
    Column("chain_loops", Boolean),
    Column("clicks", Integer),  # by this run's own links; `depth` may also rest on `known_depth`
    Column("known_depth", Integer),
    Column("parent_id", Integer),
    Column("inlinks", Integer),
    Column("followed_inlinks", Integer),
    Column("outlinks", Integer),
    Column("pagerank", Double),
    _hash_index("urls_by_hash", "hash", unique=True),
    Index("urls_by_queue", "run_id", "state", "lane", "priority", "id"),
)

pages = _table(
    "pages",
    _key("run_id"),
    _key("url_id"),
    Column("observed", Boolean),
    Column("rendered", Boolean),
    Column("render_reason", String(40)),
    Column("render_ms", Integer),
    Column("render_error", TEXT),
    Column("needs_browser", Boolean),  # and got none
    Column("title", TEXT),
    Column("description", TEXT),
    Column("keywords", TEXT),
    Column("h1", TEXT),
    Column("h2", TEXT),
    Column("meta_robots", TEXT),
    Column("word_count", Integer),
    Column("main_word_count", Integer),
    Column("title_hash", BigInteger),
    Column("description_hash", BigInteger),
    Column("h1_hash", BigInteger),
    Column("text_hash", BigInteger),
    Column("content_hash", BigInteger),
    Column("signature", BLOB),
    Column("detected", Boolean),  # a content area was found
    Column("content_method", String(16)),
    Column("content_selector", TEXT),
    Column("selector_missed", Boolean),
    Column("template", BigInteger),  # shared by siblings: pages of one URL pattern and one skeleton
    Column("nofollow", Boolean),
    Column("lang", String(40)),
    Column("amp", Boolean),
    Column("schema_types", TEXT),  # sorted, between spaces
    Column("fragments", BLOB),  # a packed list of the ids and names that a fragment can reach
    Column("edges", BLOB),  # the pages that it links to, as int32; negative where no link is followed
    _hash_index("pages_by_text", "text_hash"),
)

facts = _table(
    "facts",
    _key("run_id"),
    _key("url_id"),
    Column("page", BLOB),
    Column("sitemap", BLOB),
    Column("body", BLOB),
    Column("dom", BLOB),  # the rendered HTML
)

links = _table(
    "links",
    _key("run_id"),
    _key("kind", SmallInteger),
    _key("source_id"),
    _key("number"),
    Column("target_id", Integer),
    Column("owner_id", Integer),
    Column("position", SmallInteger),
    Column("marks", SmallInteger),
    Column("href", TEXT),
    Column("text", TEXT),
    Column("rel", TEXT),
    Index("links_by_target", "run_id", "target_id", "kind", "source_id"),
    sqlite_with_rowid=False,
)

images = _table(
    "images",
    _key("run_id"),
    _key("source_id"),
    _key("number"),
    Column("target_id", Integer),
    Column("alt", TEXT),
    Column("alt_state", String(10)),
    Column("width", Integer),
    Column("height", Integer),
    Column("sized", Boolean),
    Column("lazy", Boolean),
    Column("modern_choice", Boolean),
    Column("candidates", TEXT),
    Column("current_src", TEXT),
    Column("natural_width", Integer),
    Column("natural_height", Integer),
    Column("drawn_width", Integer),
    Column("drawn_height", Integer),
    sqlite_with_rowid=False,
)

# Each member of a cluster of near duplicates but its representative, with the page that it is like.
similar = _table(
    "similar",
    _key("run_id"),
    _key("url_id"),
    Column("other_id", Integer),
    Column("similarity", Double),
    Column("cluster_size", Integer),
)

BY_TARGET = "links_by_target"  # for `with_hint`: a planner without statistics would scan the primary key instead

findings = _table(
    "findings",
    _key("run_id"),
    _key("url_id"),
    _key("rule", String(80)),
    _key("target_hash", BigInteger),
    Column("severity", String(8)),
    Column("category", String(40)),
    Column("origin", String(8)),
    Column("target", TEXT),
    Column("detail", TEXT),
    Index("findings_by_rule", "run_id", "rule", "severity"),
    sqlite_with_rowid=False,
)

fields = _table("fields", _key("run_id"), _key("url_id"), _key("name", String(190)), Column("value", TEXT))

mappings = _table(
    "mappings",
    _key("run_id"),
    _key("number"),
    Column("url_id", Integer),
    Column("expected", TEXT),
    Column("verdict", String(16)),
    Column("hops", SmallInteger),
    Index("mappings_by_url", "run_id", "url_id"),
)

projects = _table(
    "projects",
    _key("owner", String(190)),
    _key("name", String(190)),
    Column("options", Json),
    Column("config", Json),
    Column("key_urls", Json),
    Column("keep", Integer),
    # Null unless the dashboard saved it. If true, its crawls reach nothing private, whatever the start resolves to.
    Column("public_only", Boolean),
)

schedules = _table(
    "schedules",
    Column("id", Integer, primary_key=True),
    Column("owner", String(190)),
    Column("project", String(190)),
    Column("mode", String(16)),
    Column("every", String(190)),
    Column("first", String(32)),  # a wall time in `zone`
    Column("zone", String(64)),
    Column("until", Double),
    Column("due", Double),  # null once it has ended
    Column("scrapyd", TEXT),
    Column("scrapyd_project", String(190)),
    Column("job_id", String(190)),  # of the last launch
    Column("launched", Double),
    Column("watching", Boolean),  # that job has not been seen to end
    sqlite_autoincrement=True,
)

variants = _table(
    "variants",
    _key("run_id"),
    _key("family", BigInteger),
    _key("variant", BigInteger),
    Column("duplicates", Integer),
    Column("originals", Integer),
)

# Rules and pipelines that raised, so that what they would have found is not taken for absent.
errors = _table(
    "errors",
    _key("run_id"),
    _key("name", String(190)),
    Column("count", Integer),
    Column("message", TEXT),
)

users = _table(
    "users",
    _key("name", String(190)),
    Column("password", String(255), nullable=False),  # an Argon2 hash
    Column("disabled", Boolean, nullable=False, default=False),
    Column("defaults", Json),  # of new crawls
    Column("theme", String(16), nullable=False, default="system"),
    Column("palette", String(16), nullable=False, default="standard"),
    Column("created", Double, nullable=False),
)

# Sign-ins, and the tokens of the API, which have a label and no end.
passes = _table(
    "passes",
    Column("id", Integer, primary_key=True),
    Column("hash", String(64), nullable=False),
    Column("user", String(190), nullable=False),
    Column("label", String(190)),
    Column("address", String(64)),
    Column("browser", String(255)),
    Column("created", Double, nullable=False),
    Column("expires", Double),
    Index("passes_by_hash", "hash", unique=True),
    sqlite_autoincrement=True,
)

# The security log.
events = _table(
    "events",
    Column("id", Integer, primary_key=True),
    Column("time", Double, nullable=False),
    Column("kind", String(32), nullable=False),
    Column("user", String(190)),
    Column("address", String(64)),
    Column("detail", String(255)),
    Index("events_by_time", "time"),
    sqlite_autoincrement=True,
)

RUN_TABLES = [table for table in metadata.tables.values() if "run_id" in table.c]
