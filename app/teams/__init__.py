"""Several people on one study."""
