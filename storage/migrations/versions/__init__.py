"""One script for each format revision, named `rNNNN_what.py`."""
