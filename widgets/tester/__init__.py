"""Testing a folder of sites, from the Judges workspace."""
