"""Statistics as pure functions of NumPy arrays.

Answers arrive as *codes*: positions on the question's declared scale, with `MISSING` for no answer.
`clusters` gives each item's task as a whole number; intervals treat tasks, not items, as independent.
"""
