"""Reference tasks, their keypoints, probes and scenarios."""
