"""A project's saved options, lists and config."""

from typing import Any

from sqlalchemy import Connection, select, update

from seoaudit.errors import UsageError
from seoaudit.store.database import Database
from seoaudit.store.runs import ADMINISTRATOR
from seoaudit.store.schema import AnyRow, projects


def find_project(database: Database, name: str, owner: str = ADMINISTRATOR) -> AnyRow | None:
    return next(iter(database.read(select(projects).filter_by(owner=owner, name=name))), None)


def saved_project(database: Database, name: str, owner: str = ADMINISTRATOR) -> AnyRow:
    if not (project := find_project(database, name, owner)) or not project.options:
        raise UsageError(f"there is no saved project '{name}' in {database.name}")
    return project


def save_project(connection: Connection, name: str, owner: str, **values: Any) -> None:
    key = {"owner": owner, "name": name}
    if connection.scalar(select(projects.c.name).filter_by(**key)) is None:
        connection.execute(projects.insert().values(key | values))
    elif values:
        connection.execute(update(projects).filter_by(**key).values(values))
