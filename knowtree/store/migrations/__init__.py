"""Alembic migrations. `store.database` applies them when it opens a store."""
