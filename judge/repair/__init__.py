"""Repair tasks, after the outline of MT-Web2Code: their records, and how a repair is scored."""
