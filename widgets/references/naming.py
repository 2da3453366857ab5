"""Accessible names, which Qt's constructors do not take in a way that type checkers accept."""

from typing import TypeVar

from PySide6.QtWidgets import QWidget

_Widget = TypeVar("_Widget", bound=QWidget)


def named(widget: _Widget, name: str) -> _Widget:
    widget.setAccessibleName(name)
    return widget
