"""Bringing a database to this release's schema, safely when several processes start together."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

from sqlalchemy import Column, Connection, MetaData, String, Table, inspect, select, text

from seoaudit.errors import StoreError
from seoaudit.store.schema import REVISION, metadata

if TYPE_CHECKING:
    from seoaudit.store.database import Database

VERSION_TABLE = "seoaudit_version"
_version = Table(VERSION_TABLE, MetaData(), Column("version_num", String(32), primary_key=True))


def migrate(database: "Database") -> None:
    with database.engine.connect() as connection:
        if _revision(connection) == REVISION:
            return
    with database.transaction() as connection, _alone(connection):
        revision = _revision(connection)
        if revision is None:
            _create(connection, database.name)
        elif revision > REVISION:
            raise StoreError(
                f"the database {database.name} is from a newer release (schema {revision}, "
                f"and this one knows {REVISION}): upgrade seoaudit"
            )
        elif revision < REVISION:
            upgrade(connection)
        from seoaudit.store.views import create_views

        create_views(connection)
        connection.execute(_version.delete())
        connection.execute(_version.insert().values(version_num=REVISION))


def _revision(connection: Connection) -> str | None:
    return connection.scalar(select(_version)) if inspect(connection).has_table(VERSION_TABLE) else None


def _create(connection: Connection, name: str) -> None:
    """A new database needs no migration, which spares every first crawl the import of Alembic."""
    present = set(inspect(connection).get_table_names())
    # The version table comes first, so it also marks a creation that was cut short.
    if VERSION_TABLE not in present and (foreign := present & metadata.tables.keys()):
        raise StoreError(f"the database {name} has a table '{min(foreign)}' of another program: use an empty one")
    _version.create(connection, checkfirst=True)
    metadata.create_all(connection)
    for table in metadata.tables.values():
        for index in table.indexes if table.name in present else ():
            index.create(connection, checkfirst=True)


def upgrade(connection: Connection) -> None:
    from alembic import command
    from alembic.config import Config

    scripts = resources.files("seoaudit.store.migrations")
    # Alembic needs real files, and an egg is a zip.
    with TemporaryDirectory() as folder:
        Path(folder, "versions").mkdir()
        for name in ["env.py", *(f"versions/{file.name}" for file in scripts.joinpath("versions").iterdir())]:
            if name.endswith(".py"):
                Path(folder, name).write_bytes(scripts.joinpath(name).read_bytes())
        config = Config(attributes={"connection": connection, "version_table": VERSION_TABLE})
        config.set_main_option("script_location", folder.replace("%", "%%"))
        command.upgrade(config, "head")


@contextmanager
def _alone(connection: Connection) -> Iterator[None]:
    """MySQL commits each schema change by itself, so a transaction keeps nobody out."""
    if connection.dialect.name == "sqlite":
        yield
        return
    lock = "SHA2(CONCAT('seoaudit ', DATABASE()), 224)"
    if not connection.scalar(text(f"SELECT GET_LOCK({lock}, 3600)")):
        raise StoreError("another process has been migrating the database for an hour")
    try:
        yield
        connection.commit()
    finally:
        connection.execute(text(f"SELECT RELEASE_LOCK({lock})"))
