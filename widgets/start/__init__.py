"""The screen shown while no project is open."""
