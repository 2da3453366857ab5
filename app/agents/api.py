from ..capability import Capability


class AgentsApi(Capability):
    """Running the agents under test."""
