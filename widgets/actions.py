"""Actions are data. Keys, the key sheet and the action search all come from lists of them."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from PySide6.QtCore import QSettings
from PySide6.QtGui import QKeyEvent, QKeySequence

from .keystrokes import spellings

_SYMBOLS = {"Left": "←", "Right": "→", "Up": "↑", "Down": "↓", "Return": "Enter"}
_MENTIONED_KEYS = {
    "item.back": "Alt+Left",
    "item.next": "Alt+Right",
    "undo": "Ctrl+Z",
    "box.begin": "B",
    "live.retrace": "Shift+L",
    "damage.generate": "G",
    "help.keys": "?",
    "help.actions": "Ctrl+K",
}
"""The keys of the actions that a text mentions with `hint_of`. Those actions give none of their own."""


class KeyAction(NamedTuple):
    id: str
    title: str
    run: Callable[[], object]
    key: str = ""
    """As Qt spells it, such as `Ctrl+Shift+Z`; `Return` stands for both Enter keys."""
    when: Callable[[], object] = lambda: True
    repeats: bool = False
    """Whether holding the key runs it again. Nothing that grades does."""
    listed: bool = True
    """False for one of a family, such as the digits, that another entry describes."""
    group: str = ""
    """Its heading on the key sheet; the screen's main actions have none."""


def grouped(group: str, actions: Iterable[KeyAction]) -> list[KeyAction]:
    return [action if action.group else action._replace(group=group) for action in actions]


class Keymap:
    """Each action's key: its own, unless the setting `keys/ID` replaces it."""

    def __init__(self, settings: QSettings) -> None:
        self._settings = settings
        settings.beginGroup("keys")
        self._rebound = {name: str(settings.value(name)) for name in settings.allKeys()}
        settings.endGroup()

    def key(self, action: KeyAction) -> str:
        return self._rebound.get(action.id, action.key or _MENTIONED_KEYS.get(action.id, ""))

    def rebind(self, action: KeyAction, key: str) -> None:
        self._rebound[action.id] = key
        self._settings.setValue(f"keys/{action.id}", key)

    def restore_all(self) -> None:
        self._rebound.clear()
        self._settings.remove("keys")

    def hint(self, action: KeyAction) -> str:
        """The key as it is printed on a control."""
        return _printed(self.key(action))

    def hint_of(self, action_id: str) -> str:
        """A key's hint, for a text that mentions an action which is made elsewhere."""
        return _printed(self._rebound.get(action_id, _MENTIONED_KEYS[action_id]))

    def dispatch(self, event: QKeyEvent, actions: Iterable[KeyAction]) -> bool:
        """Run the first action that has this key and is available. True if there was one."""
        pressed = spellings(event)
        for action in actions:
            if self.key(action) in pressed and action.when():
                if action.repeats or not event.isAutoRepeat():
                    action.run()
                return True
        return False


def _printed(key: str) -> str:
    native = QKeySequence(key).toString(QKeySequence.SequenceFormat.NativeText)
    modifiers, plus, key = native.rpartition("+")
    return modifiers + plus + _SYMBOLS.get(key, key)
