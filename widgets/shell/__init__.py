"""The frame around the workspaces: the rail, running jobs, and the lists of actions."""
