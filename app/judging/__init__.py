"""Model judges and their runs."""
