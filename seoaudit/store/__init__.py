"""The database: one schema and one code path for SQLite and MySQL."""
