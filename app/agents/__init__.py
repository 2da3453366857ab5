"""Running the agents under test."""
