"""Turning judged runs into training data."""
