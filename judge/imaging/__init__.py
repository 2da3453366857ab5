"""Captures and what can be worked out from them without a browser."""
