"""Writing a project's answers for other programs."""
