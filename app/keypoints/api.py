from ..capability import Capability


class KeypointsApi(Capability):
    """Reference tasks, their keypoints, probes and scenarios."""
