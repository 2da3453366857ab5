"""The options of an import. Only those that the format uses are shown."""

import re
from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QComboBox, QLineEdit, QWidget

from ...app.corrections.cases import HOW_TO_CHOOSE
from ...app.importing.answers.other_system import HOW_TO_REVISE
from ...app.importing.formats import ImportFormat
from ...app.importing.request import ImportRequest
from ...judge.errors import ProofdeskError
from ..controls import STRETCH, column, icon_button, label, row
from ..file_dialogs import ask_for_file
from ..fold import Fold
from ..theme.tokens import GRID

_FIELDS = {
    "system": ("System", "From the files, or the folder"),
    "tasks": ("Task file", "Such as test.jsonl"),
    "rater": ("Rater", "If the file names none"),
    "missing": ("Words that mean no answer", "N/A, skip"),
    "map": ("Rename values", "pass=YES, fail=NO"),
    "protocol": ("Protocol", "The built-in questions"),
}
_FOLDED = ("missing", "map", "protocol")
"""With the encoding, the options that few imports need."""
_FILES = {"tasks": "Tasks (*.jsonl *.json)", "protocol": "Protocols (*.toml)"}
_ALL_TASKS = "The run had all these tasks"
_REVISE = "It corrects the earlier file"
_ANSWERS = "Answers to the earlier wording"
_CHOICES = {"Not decided": None, "Keep them: it asks the same": "keep", "Ask again": "again"}
_IN_OTHER_WORDS = {
    HOW_TO_CHOOSE: f"Choose under “{_ANSWERS}”",
    HOW_TO_REVISE: f"If not, tick “{_REVISE}”",
    r"count them with --all-tasks": f"tick “{_ALL_TASKS}”",
    r"give --format pages": "choose the format “Pages or screenshots”",
    r"name its encoding, as in --encoding [\w-]+": "choose its encoding",
    r"\nNothing was imported\.": "",
    r"--encoding": "“Encoding”",
    r"Say so with --rater-kind .*": "Choose under “Raters”.",
    r", with --column \w+=HEADER": ", under “Columns”",
    r"--column \w+=HEADER": "it another role under “Columns”",
}
_DETECT = "Detect"
_ENCODINGS = {
    "UTF-8": None,
    "Western European (cp1252)": "windows-1252",
    "Central European (cp1250)": "windows-1250",
    "Cyrillic (cp1251)": "windows-1251",
    "Greek (cp1253)": "windows-1253",
    "Turkish (cp1254)": "windows-1254",
    "Hebrew (cp1255)": "windows-1255",
    "Arabic (cp1256)": "windows-1256",
    "Baltic (cp1257)": "windows-1257",
    "Western, Mac (mac-roman)": "mac-roman",
    "Simplified Chinese (gb18030)": "gb18030",
    "Traditional Chinese (big5)": "big5",
    "Japanese (cp932)": "cp932",
    "Korean (cp949)": "cp949",
    "Thai (cp874)": "cp874",
    "UTF-16 without a mark": "utf-16-le",
}


class OptionsForm(QWidget):
    changed = Signal()

    def __init__(self, formats: Sequence[ImportFormat]) -> None:
        super().__init__()
        self.format = QComboBox()
        self.format.setAccessibleName("Format")
        self.format.addItem(_DETECT)
        for each in formats:
            self.format.addItem(each.title, each.name)
        self.format.activated.connect(self.changed)
        self.fields: dict[str, QLineEdit] = {}
        self._rows = {name: self._field(name, *words) for name, words in _FIELDS.items()}
        self.all_tasks = QCheckBox(_ALL_TASKS)
        self.all_tasks.setToolTip("A task in the file of which the run has no trace counts as never run")
        self.all_tasks.toggled.connect(self.changed)
        rows = list(self._rows.items())
        rows.insert(list(_FIELDS).index("tasks") + 1, ("all_tasks", self.all_tasks))
        self._rows = dict(rows)
        self.encoding = QComboBox()
        self.encoding.setAccessibleName("Encoding")
        for title, name in _ENCODINGS.items():
            self.encoding.addItem(title, name)
        self.encoding.activated.connect(self.changed)
        last = column(label("Encoding", "section"), self.encoding, gap=GRID // 2)
        self.answers = QComboBox()
        self.answers.setAccessibleName(_ANSWERS)
        for title, choice in _CHOICES.items():
            self.answers.addItem(title, choice)
        self.answers.activated.connect(self.changed)
        self._asking = QWidget(visible=False)
        self._asking.setLayout(column(label(_ANSWERS, "section"), self.answers, gap=GRID // 2))
        self.revise = QCheckBox(_REVISE)
        self.revise.hide()
        self.revise.toggled.connect(self.changed)
        first = column(label("Format", "section"), self.format, gap=GRID // 2)
        usual = (part for name, part in self._rows.items() if name not in _FOLDED)
        self.more = Fold("More options", column(*(self._rows[name] for name in _FOLDED), last, gap=12))
        self.setLayout(column(first, self._asking, self.revise, *usual, self.more, STRETCH, gap=12))
        self.setFixedWidth(31 * GRID)
        self.show_format(None)

    def show_format(self, format: ImportFormat | None) -> None:
        is_detected = format and self.format.currentIndex() == 0
        self.format.setItemText(0, format.title if format and is_detected else _DETECT)
        shown = (*(format.options if format else ("system",)), "protocol")
        for name, widget in self._rows.items():
            widget.setVisible(name in shown)

    def unfold_for(self, message: str) -> None:
        """Show the options that this message points to, if they are folded or hidden."""
        if HOW_TO_REVISE in message:
            self.revise.show()
        if any(f"--{name}" in message for name in (*_FOLDED, "encoding")):
            self.more.set_open(True)

    def ask_about_answers(self) -> None:
        self._asking.show()

    def forget_answers(self) -> None:
        """The choice was made for other files."""
        self._asking.hide()
        self.answers.setCurrentIndex(0)
        self.revise.hide()
        self.revise.setChecked(False)

    def request(self, path: str) -> ImportRequest:
        """The request, with every option that was filled in, shown or not."""
        given: dict[str, Any] = {name: field.text().strip() or None for name, field in self.fields.items()}
        pairs = [each.rpartition("=") for each in _words(given.pop("map"))]
        if not all(word and new for word, _, new in pairs):
            raise ProofdeskError("Write each renaming as WORD=LABEL, such as pass=YES, fail=NO.")
        missing, renamed = _words(given.pop("missing")), {word: new for word, _, new in pairs}
        given["all_tasks"], given["revise"] = self.all_tasks.isChecked(), self.revise.isChecked()
        given["answers"] = self.answers.currentData()
        given["encoding"] = self.encoding.currentData()
        return ImportRequest(path, self.format.currentData(), missing=missing, map=renamed, **given)

    def _field(self, name: str, title: str, placeholder: str) -> QWidget:
        field = self.fields[name] = QLineEdit(placeholderText=placeholder)
        field.setAccessibleName(title)
        field.textChanged.connect(self.changed)
        line = row(field, gap=GRID // 2)
        if name in _FILES:
            line.addWidget(
                icon_button("folder-open", f"Choose the {title.lower()}", lambda: self._choose(name))
            )
        widget = QWidget()
        widget.setLayout(column(label(title, "section"), line, gap=GRID // 2))
        return widget

    def _choose(self, name: str) -> None:
        ask_for_file(
            self, _FIELDS[name][0], self.fields[name].setText, kinds=f"{_FILES[name]};;All files (*)"
        )


def naming_fields(message: str) -> str:
    """Messages name the command's options, which here are fields."""
    for option, control in _IN_OTHER_WORDS.items():
        message = re.sub(option, control, message)
    return re.sub(
        rf"(?<!\S)--({'|'.join(_FIELDS)})\b", lambda flag: f"the field “{_FIELDS[flag[1]][0]}”", message
    )


def _words(text: str | None) -> list[str]:
    return [word.strip() for word in (text or "").split(",") if word.strip()]
