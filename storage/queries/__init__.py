"""Queries by subject. Each takes the `Db` that `Store.read` or `Store.write` yields."""
