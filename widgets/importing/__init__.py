"""The import dialog: choose, preview, write."""
