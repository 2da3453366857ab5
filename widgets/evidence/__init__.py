"""What there is to see of an item: its turns, its pictures with their boxes, and its live page."""
