"""Alembic scripts. `schema.upgrade` runs them inside its own transaction."""
