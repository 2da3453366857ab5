"""Freezing a page and damaging it. The edits are made in a capture worker; nothing here loads Qt."""
