"""The base of the classes that `Project` is put together from."""

from ..storage.store import Store


class Capability:
    """One group of `Project`'s methods. Each is a thin call of an operation that takes the store."""

    _store: Store
