from support.agents import project  # noqa: F401
from support.model_server import server  # noqa: F401
