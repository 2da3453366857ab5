from ..capability import Capability


class GoldenApi(Capability):
    """Golden pages."""
