import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import create_engine, text

from seoaudit.errors import StoreError
from seoaudit.store.database import Database
from seoaudit.store.migrate import VERSION_TABLE, upgrade
from seoaudit.store.schema import REVISION, metadata


@pytest.fixture
def address(either):
    return either.env.get("SEOAUDIT_DATABASE_URL", f"sqlite:///{either.folder}/audits.db")


def execute(address, statement):
    engine = create_engine(address.replace("mysql:", "mysql+pymysql:"))
    with engine.begin() as connection:
        result = statement(connection) if callable(statement) else connection.execute(text(statement))
        result = result.all() if getattr(result, "returns_rows", False) else result
    engine.dispose()
    return result


def test_the_migrations_make_the_schema_that_a_new_database_gets(address):
    def differences(connection):
        return compare_metadata(MigrationContext.configure(connection, opts={"version_table": VERSION_TABLE}), metadata)

    execute(address, upgrade)
    assert execute(address, differences) == []
    assert execute(address, f"SELECT * FROM {VERSION_TABLE}") == [(REVISION,)]


def test_a_database_of_a_newer_release_is_refused(address):
    Database(address).close()
    execute(address, f"UPDATE {VERSION_TABLE} SET version_num = '9999'")
    with pytest.raises(StoreError, match="from a newer release"):
        Database(address)


def test_another_programs_table_is_left_alone(address):
    execute(address, "CREATE TABLE pages (id INTEGER)")
    execute(address, "INSERT INTO pages VALUES (7)")
    with pytest.raises(StoreError, match="table 'pages' of another program"):
        Database(address)
    assert execute(address, "SELECT * FROM pages") == [(7,)]


def test_a_creation_that_was_cut_short_is_completed(address):
    Database(address).close()
    execute(address, f"DELETE FROM {VERSION_TABLE}")
    execute(address, "DROP TABLE links")
    Database(address).close()
    assert execute(address, "SELECT COUNT(*) FROM audit_links") == [(0,)]
