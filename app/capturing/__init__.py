"""Capturing sites, and giving them what they need to run offline."""
