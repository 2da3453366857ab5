"""How alike two instructions are."""
