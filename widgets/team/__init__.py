"""Team: sharing the work out, and getting it back."""
