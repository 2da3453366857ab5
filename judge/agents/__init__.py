"""What the agents under test are told, and how their replies are read."""
