"""Bringing runs and labels into a project."""
