"""Golden pages: curating them, damaging them and scoring repairs."""
