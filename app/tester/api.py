from ..capability import Capability


class TesterApi(Capability):
    """The UI agent that carries out test cases."""
