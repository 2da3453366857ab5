"""Editing a judge's templates."""

from PySide6.QtWidgets import QPlainTextEdit, QTabBar, QWidget

from ...app.judging import judges
from ...app.judging.judges import Judge
from ...judge.models.prompts import PROMPT_NAMES, default_prompts
from ..controls import STRETCH, button, column, frame, label, row
from ..desk import Desk
from ..messages import Banner
from ..theme.tokens import GRID

_USES = {
    "outcome": "For the question “outcome”.",
    "appearance": "For the question “appearance”.",
    "region": "For a rubric with the rows layout, elements, text, color and spacing.",
    "general": "For any other choice, rubric or note.",
    "boxes": "For boxes.",
    "penalties": "For a list of problems.",
    "preference": "For a pair, which is asked in both orders.",
    "ground": "Added after each of the others.",
}


class PromptsPage(QWidget):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk = desk
        self._judge: Judge | None = None
        self._drafts = (
            desk.edits.track("Judges › Prompts", dict[str, dict[str, str]], self._unsaved_edits) or {}
        )
        """Unsaved texts, by judge and prompt."""
        self._names = QTabBar(expanding=False)
        self._names.setAccessibleName("Prompt")
        for name in PROMPT_NAMES:
            self._names.addTab(name.capitalize())
        self._use = label(role="muted", wrap=True)
        self._editor = QPlainTextEdit(tabChangesFocus=True)
        self._editor.setAccessibleName("Prompt text")
        self._banner = Banner()
        self._save = button("Save as a new version", self.save, role="primary")
        restore = button(
            "Restore the default", lambda: self._editor.setPlainText(default_prompts()[self._name])
        )
        card = frame("card", column(self._names, self._use, self._editor, margin=2 * GRID))
        footer = column(self._banner, row(STRETCH, restore, self._save))
        self.setLayout(column(card, footer, margin=2 * GRID))
        self._names.currentChanged.connect(self._show_prompt)
        self._editor.textChanged.connect(self._keep_draft)

    @property
    def edited(self) -> bool:
        return any(self._drafts.values())

    def show_judge(self, judge: Judge) -> None:
        if judge != self._judge:
            self._judge = judge
            self._banner.hide()
            self._show_prompt()

    def save(self) -> None:
        if self._judge is None:
            return
        store, name = self._desk.store, self._judge.name
        changes = {"prompts": dict(self._drafts.get(name, {}))}

        def done(judge: Judge) -> None:
            self._drafts.pop(name, None)
            self._desk.told.emit(
                f"Saved as {judge.rater.name}. Run it to compare it with the others in Results."
            )
            self._desk.changed.emit()

        self._desk.bridge.write(
            lambda: judges.configure(store, name, changes), done, self._banner.error, owner=self
        )

    @property
    def _name(self) -> str:
        return PROMPT_NAMES[self._names.currentIndex()]

    def _unsaved_edits(self) -> dict[str, dict[str, str]]:
        return {name: dict(texts) for name, texts in self._drafts.items() if texts}

    def _show_prompt(self) -> None:
        if self._judge:
            texts = {**self._judge.settings.prompts, **self._drafts.get(self._judge.name, {})}
            self._editor.setPlainText(texts[self._name])
        filled = "$rubric and $guidelines become the protocol's own words, the ones that people read."
        self._use.setText(f"{_USES[self._name]} {filled}")

    def _keep_draft(self) -> None:
        if self._judge is None:
            return
        drafts = self._drafts.setdefault(self._judge.name, {})
        drafts[self._name] = self._editor.toPlainText().strip()
        if drafts[self._name] == self._judge.settings.prompts[self._name]:
            del drafts[self._name]
        self._save.setEnabled(bool(drafts))
