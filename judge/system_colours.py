"""The colour that a system keeps in every chart, table and grid of a project."""

from collections.abc import Iterable
from colorsys import hls_to_rgb

_ON_LIGHT = (
    *("#0072b2", "#e69f00", "#cc79a7", "#009e73", "#56b4e9", "#d55e00", "#332288", "#222222"),
    *("#95041c", "#a806f9", "#a6c587", "#d6a9a9", "#9c1686", "#5a8a42", "#0606f9", "#b26afb"),
)
_ON_DARK = (
    *("#1f7fc4", "#e69f00", "#cc79a7", "#009e73", "#7ccbf5", "#d55e00", "#f0e442", "#f2f2f2"),
    *("#df2040", "#a806f9", "#a6d775", "#fdb4b4", "#c705a7", "#4f783a", "#9c9cfc", "#b26afb"),
)
"""The first eight are after Okabe and Ito (2008), whose yellow is lost on white and gives way to indigo.

The others lie as far from them, and from each other, as could be found for each kind of colour blindness.
"""
_GOLDEN_TURN = 0.381966
"""Of the colour wheel. Steps of this size never come back to a hue."""


class SystemColours:
    """Give it all of the project's systems, in the order in which they were added, so that none shifts.

    A colour is for a mark beside the name, never for text.
    """

    def __init__(self, systems: Iterable[str] = ()) -> None:
        self._places = {name: place for place, name in enumerate(dict.fromkeys(systems))}

    def of(self, system: str, *, dark: bool = False) -> str | None:
        """As `#rrggbb`. None for a name that is no system's."""
        palette, place = _ON_DARK if dark else _ON_LIGHT, self._places.get(system)
        if place is None:
            return None
        if place < len(palette):
            return palette[place]
        lightness = (0.55 if dark else 0.35) + 0.2 * (place % 2)
        parts = hls_to_rgb(place * _GOLDEN_TURN % 1, lightness, 0.55)
        return "#" + bytes(round(255 * part) for part in parts).hex()
