"""The project database and other programs' files. Only `judge` records leave this layer."""
