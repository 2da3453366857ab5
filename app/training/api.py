from ..capability import Capability


class TrainingApi(Capability):
    """Turning judged runs into training data."""
