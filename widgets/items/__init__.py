"""The table of items, which feeds the review queue."""
