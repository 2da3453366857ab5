"""The Library: golden pages, and the repair tasks made from them."""
