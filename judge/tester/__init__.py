"""A UI agent that carries out a test case: what it is shown, and how its replies are read."""
