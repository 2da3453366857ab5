"""Editing a task's references: adding pictures, cropping and boxing them, and saying what to take."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QBuffer, QMimeData, QSignalBlocker, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QGuiApplication, QImage
from PySide6.QtWidgets import QComboBox, QFormLayout, QSpinBox, QTabBar, QWidget

from ....app.benchmarks.refcraft.editing import cropped, picture_of
from ....judge.assets import Asset
from ....judge.geometry import Box
from ....judge.refcraft.tasks import LABELS
from ....judge.references import ASPECTS, DIRECTIVES, Reference
from ....storage.queries import evidence
from ...bridge import Latest
from ...controls import STRETCH, button, column, label, named, row, scrolling
from ...desk import Desk
from ...evidence.canvas import BoxCanvas
from ...file_dialogs import ask_for_files
from ...pictures import decode
from ...theme.tokens import GRID

_FILES = "Pictures and pages (*.png *.jpg *.jpeg *.webp *.gif *.bmp *.html *.htm)"
_EMPTY = "Drop or paste a picture here. A page or a site's folder is captured."


class ReferenceBoard(QWidget):
    edited = Signal()
    refused = Signal(str)

    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self._desk, self._decodes = desk, Latest(desk.bridge, self)
        self.references: list[Reference] = []
        self.pictures: dict[str, Asset] = {}
        """The pictures that are not in the project yet."""
        self._is_editable, self._showings = True, 0
        self.tabs, self.canvas = QTabBar(expanding=False, drawBase=False), BoxCanvas()
        self.tabs.setAccessibleName("References")
        self._frame = named(QSpinBox(minimum=1, prefix="Frame "), "Frame")
        self.directives = {aspect: named(QComboBox(), aspect.capitalize()) for aspect in ASPECTS}
        form = QFormLayout()
        for aspect, box in self.directives.items():
            box.addItems(["", *DIRECTIVES])
            box.activated.connect(self._direct)
            form.addRow(label(aspect.capitalize(), "muted"), box)
        self._adding = button("Add…", self._browse, icon_name="plus"), button("Paste", self.paste)
        self._boxing = (
            button("Crop to box", self._crop, icon_name="crop"),
            button("Delete box", self.canvas.delete_selected),
        )
        self._remove = button("Remove", self._remove_reference, icon_name="trash")
        self._hint = label("Drag on the picture to box the part that matters.", "small", wrap=True)
        side = scrolling(column(label("WHAT TO TAKE FROM IT", "section"), form, self._hint, STRETCH))
        side.setFixedWidth(24 * GRID)
        middle = row(self.canvas, side, gap=2 * GRID)
        middle.setStretch(0, 1)
        self.setLayout(
            column(row(self.tabs, self._frame, STRETCH, *self._boxing, self._remove, *self._adding), middle)
        )
        self.tabs.currentChanged.connect(self._show)
        self._frame.valueChanged.connect(self._show)
        self.canvas.edited.connect(lambda boxes: self._change(boxes=tuple(box.to_json() for box in boxes)))
        self.canvas.selection_changed.connect(self._enable)

    @property
    def current(self) -> Reference | None:
        return self.references[self.tabs.currentIndex()] if self.references else None

    def show_references(
        self, references: Sequence[Reference], *, editable: bool, pictures: Mapping[str, Asset] | None = None
    ) -> None:
        self.references, self.pictures, self._is_editable = list(references), dict(pictures or {}), editable
        for tool in (*self._boxing, self._remove, *self._adding):
            tool.setVisible(editable)
        self._hint.setVisible(editable)
        self._showings += 1
        self._list(0)

    def load(self, asset_id: str) -> Asset:
        """It blocks, so call it through the bridge."""
        if unsaved := self.pictures.get(asset_id):
            return unsaved
        with self._desk.store.read() as db:
            return Asset(asset_id, evidence.asset_bytes(db, asset_id))

    def paste(self) -> None:
        self.take(QGuiApplication.clipboard().mimeData())

    def take(self, given: QMimeData | None) -> None:
        if given and (paths := [url.toLocalFile() for url in given.urls() if url.isLocalFile()]):
            self._add_files(paths)
        elif given and given.hasImage():
            image = QImage(given.imageData())
            self._then(lambda: [_as_png(image)], self._add)
        else:
            self.refused.emit("That is not a picture or a file.")

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        event.setAccepted(self._is_editable and (event.mimeData().hasUrls() or event.mimeData().hasImage()))

    def dropEvent(self, event: QDropEvent) -> None:
        self.take(event.mimeData())

    def _browse(self) -> None:
        ask_for_files(self, "Add references", self._add_files, kinds=_FILES)

    def _add_files(self, paths: Sequence[str]) -> None:
        self._then(lambda: [picture_of(Path(path), self._desk.captures) for path in paths], self._add)

    def _then(self, work: Callable[[], Any], then: Callable[[Any], object]) -> None:
        """What arrives after another task has been opened is dropped."""
        showing = self._showings
        if self._is_editable:
            self._desk.bridge.start(
                "Preparing the picture",
                lambda _: work(),
                lambda made: showing == self._showings and then(made),
                self.refused.emit,
                owner=self,
            )

    def _add(self, pictures: Sequence[Asset]) -> None:
        free = [name for name in LABELS if name not in {each.label for each in self.references}]
        for name, picture in zip(free, pictures, strict=False):
            self.pictures[picture.id] = picture
            self.references.append(Reference(label=name, frames=(picture.id,)))
        self._list(len(self.references) - 1)
        self.edited.emit()
        if len(pictures) > len(free):
            self.refused.emit(f"A task has at most {len(LABELS)} references.")

    def _remove_reference(self) -> None:
        del self.references[self.tabs.currentIndex()]
        self._list(0)
        self.edited.emit()

    def _crop(self) -> None:
        if (index := self.canvas.selected) is not None and (frame := self.canvas.image_id):
            rect = self.canvas.boxes[index].rect
            self._then(lambda: cropped(self.load(frame).data, rect), partial(self._replace_frame, frame))

    def _replace_frame(self, old: str, new: Asset) -> None:
        if (shown := self.current) and old in shown.frames:
            self.pictures[new.id] = new
            frames = tuple(new.id if each == old else each for each in shown.frames)
            self._change(frames=frames, boxes=tuple(box for box in shown.boxes if box.get("image") != old))
            self._show()

    def _direct(self) -> None:
        chosen = {aspect: box.currentText() for aspect, box in self.directives.items()}
        self._change(directives={aspect: directive for aspect, directive in chosen.items() if directive})

    def _change(self, **fields: Any) -> None:
        if shown := self.current:
            self.references[self.tabs.currentIndex()] = shown.model_copy(update=fields)
            self.edited.emit()

    def _list(self, index: int) -> None:
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for each in self.references:
                self.tabs.addTab(each.label.replace("&", "&&"))
            self.tabs.setCurrentIndex(index)
        self._show()

    def _show(self) -> None:
        shown = self.current or Reference(label="")
        with QSignalBlocker(self._frame):
            self._frame.setMaximum(max(1, len(shown.frames)))
        self._frame.setVisible(len(shown.frames) > 1)
        for aspect, box in self.directives.items():
            box.setCurrentText(shown.directives.get(aspect, ""))
        self._decodes.drop()
        self._show_frame(None, QImage())
        self.canvas.set_boxes(
            [Box.from_json(each) for each in shown.boxes], () if self._is_editable else None
        )
        if shown.frames:
            frame = shown.frames[self._frame.value() - 1]
            self._decodes.read(lambda: decode(self.load(frame).data), partial(self._show_frame, frame))
        else:
            self.canvas.show_message("Its pictures were not imported." if self.current else _EMPTY)
        self._enable()

    def _show_frame(self, frame: str | None, image: QImage) -> None:
        self.canvas.show_frame(image, frame, turn=None, target=None, keep_place=False)

    def _enable(self) -> None:
        for part in self._adding:
            part.setEnabled(self._is_editable and len(self.references) < len(LABELS))
        for part in self._boxing:
            part.setEnabled(self._is_editable and self.canvas.selected is not None)
        for control in (self._remove, *self.directives.values()):
            control.setEnabled(self._is_editable and self.current is not None)


def _as_png(image: QImage) -> Asset:
    file = QBuffer()
    image.save(file, "PNG")  # type: ignore[call-overload]
    return Asset.of(bytes(file.data().data()))
