"""Alembic's entry point. `seoaudit.store.migrate` supplies the connection."""

from alembic import context

if hasattr(context, "config"):  # absent when something merely imports every module
    context.configure(**context.config.attributes, render_as_batch=True)
    with context.begin_transaction():
        context.run_migrations()
