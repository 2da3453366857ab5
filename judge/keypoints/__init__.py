"""Reference tasks: their keypoints, the probes and scenarios that settle some of them, and their scores."""
