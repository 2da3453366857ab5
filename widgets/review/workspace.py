from ..workspace import Workspace


class ReviewWorkspace(Workspace):
    pass
