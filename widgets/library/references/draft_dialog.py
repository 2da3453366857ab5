"""Choosing among the keypoints and core cases that a model proposes."""

from collections.abc import Callable

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QDialog, QListWidget, QListWidgetItem, QWidget

from ....app.benchmarks.refcraft.editing import KeypointRow
from ....app.judging import judges
from ....judge.assets import Asset
from ....judge.refcraft.tasks import ReferenceTask
from ...choosers import NameBox
from ...controls import STRETCH, WrappingDelegate, button, column, label, named, row
from ...desk import Desk
from ...messages import Banner
from ...theme.tokens import GRID

_Draft = tuple[list[KeypointRow], list[KeypointRow]]


class DraftDialog(QDialog):
    chosen = Signal(object, object)
    """The keypoints and the cases that were accepted."""

    def __init__(
        self, desk: Desk, task: ReferenceTask, load: Callable[[str], Asset], parent: QWidget
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Draft with a model")
        self.resize(84 * GRID, 64 * GRID)
        self.finished.connect(self.deleteLater)
        self._desk, self._task, self._load = desk, task, load
        self._draft: _Draft = ([], [])
        self._model, self.banner = named(NameBox(minimumContentsLength=18), "Model"), Banner()
        self.list = named(QListWidget(), "Proposals")
        self.list.setWordWrap(True)
        self.list.setItemDelegate(WrappingDelegate(self))
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._ask = button("Ask", self._request, icon_name="robot")
        self._accept = button("Add the ticked ones", self._choose, role="primary")
        for part in (self._ask, self._accept):
            part.setEnabled(False)
        hint = "Ask sends the instruction and the references to the model. You can edit what you accept."
        self.setLayout(
            column(
                row(label("Draft with a model", "title"), STRETCH, self._model, self._ask),
                label(hint, "muted", wrap=True),
                self.banner,
                self.list,
                row(STRETCH, button("Cancel", self.reject), self._accept),
                gap=12,
                margin=3 * GRID,
            )
        )
        desk.bridge.read(self._model_names, self._offer, owner=self)

    def _model_names(self) -> list[str]:
        with self._desk.store.read() as db:
            return [name for name, judge in judges.judges(db).items() if not judge.is_function]

    def _offer(self, names: list[str]) -> None:
        self._model.addItems(names)
        self._ask.setEnabled(bool(names))
        if not names:
            self.banner.say("This project has no model yet. Add one in the Judges workspace.")

    def _request(self) -> None:
        asked = self._desk.store, self._model.currentText(), self._task, self._load

        def work() -> _Draft:
            from ....app.benchmarks.refcraft.drafting import draft_rows

            return draft_rows(*asked)

        self._ask.setEnabled(False)
        self.banner.say("Waiting for the model…")
        self._desk.bridge.wait_for(work, self._show, self._fail, owner=self)

    def _show(self, draft: _Draft) -> None:
        self._draft = keypoints, cases = draft
        self.banner.hide()
        self.list.clear()
        texts = [f"{each.cells[0]}  ({', '.join(filter(None, each.cells[2:]))})" for each in keypoints]
        for text in (*texts, *(f"Core case: {each.cells[1]}" for each in cases)):
            QListWidgetItem(text, self.list).setCheckState(Qt.CheckState.Checked)
        self._ask.setEnabled(True)
        self._accept.setEnabled(self.list.count() > 0)

    def _fail(self, why: str) -> None:
        self._ask.setEnabled(True)
        self.banner.error(why)

    def _choose(self) -> None:
        ticks = (self.list.item(n).checkState() == Qt.CheckState.Checked for n in range(self.list.count()))
        self.chosen.emit(*([each for each in rows if next(ticks)] for rows in self._draft))
        self.accept()
