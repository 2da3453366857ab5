"""The window. Widgets show state and emit intent; the bridge does the work off the GUI thread."""
