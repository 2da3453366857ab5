from ..workspace import Workspace


class ItemsWorkspace(Workspace):
    pass
