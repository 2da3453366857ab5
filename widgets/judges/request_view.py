"""One request, exactly as it is sent."""

from collections.abc import Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy, QWidget

from ...app.judging import preview
from ...app.judging.plan import JudgeJob, Scope
from ...app.review.queue import Queue
from ...judge.judgments import Judgment
from ...judge.questions import Question
from ..actions import KeyAction
from ..blindness import record_shown
from ..bridge import Latest
from ..citing_label import citing_label
from ..controls import STRETCH, ElidedLabel, clear, column, frame, icon_button, label, row, scrolling
from ..desk import Desk
from ..key_button import KeyButton
from ..theme.tokens import GRID, colours

_Loaded = tuple[preview.PreviewedRequest | None, dict[str, QImage]]


class RequestView(QFrame):
    def __init__(self, desk: Desk, try_action: KeyAction) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self._desk = desk
        self._latest = Latest(desk.bridge, self, slow=True)
        self._showing: tuple[str, Scope] | None = None
        self._index = self._turn_count = 0
        self.job: JudgeJob | None = None
        self._title = ElidedLabel(role="muted")
        self._back = icon_button("caret-left", "Previous request", lambda: self.step(-1))
        self._forward = icon_button("caret-right", "Next request", lambda: self.step(1))
        self.try_button = KeyButton.of(desk.keymap, try_action, "Try this one", look="plain")
        self.try_button.setMinimumWidth(self.try_button.sizeHint().width())
        self._reply, self._parts = column(), column()
        self._area = scrolling(column(self._reply, self._parts, STRETCH, margin=2 * GRID))
        heading = row(label("The request", "strong"), self._title, STRETCH, margin=(2 * GRID, GRID))
        heading.addLayout(row(self._back, self._forward, self.try_button))
        self.setLayout(column(heading, frame("rule"), self._area, gap=0))

    def show_request(self, version: str, scope: Scope) -> None:
        """`version` names the judge with its number, such as `local@2`."""
        if (version, scope) != self._showing or self.job is None:
            self._showing, self._index = (version, scope), 0
            self.step(0)

    def step(self, by: int) -> None:
        if self._showing is None:
            return
        (name, scope), index, desk = self._showing, max(0, self._index + by), self._desk

        def work() -> _Loaded:
            found = preview.request(desk.store, name, scope, index=index, pool=desk.captures)
            pictures = (
                [each for briefing in found.briefings for each in briefing.chat.pictures] if found else []
            )
            return found, {picture.id: QImage.fromData(picture.load()) for picture in pictures}

        self._index = index
        self._say("Preparing…")
        self._latest.read(work, self._record, self._say)

    def show_reply(self, job: JudgeJob, found: Sequence[Judgment]) -> None:
        if job is not self.job:
            return
        clear(self._reply)

        def go_to(turn: int) -> None:
            self._desk.review(Queue("Tried item", (job.item_id,), selection="picked"), turn=turn)

        for question, judgment in zip(job.questions, found, strict=False):
            answer = label(_answer(question, judgment), "error" if judgment.status == "failed" else "badge")
            heading = row(label(question.heading, "strong"), answer, STRETCH)
            text = "\n".join([*question.itemised(judgment.value), judgment.note])
            reasons = citing_label(text, "body", self._turn_count, go_to)
            self._reply.addWidget(frame("well", column(heading, _selectable(reasons), margin=2 * GRID)))
        self._area.verticalScrollBar().setValue(0)

    def _say(self, text: str) -> None:
        self.job = None
        self._title.clear()
        clear(self._reply)
        clear(self._parts)
        self._parts.addWidget(label(text, "muted", wrap=True))

    def _record(self, loaded: _Loaded) -> None:
        """An example gives people's answer away."""
        example_ids, wanted = loaded[0].example_ids if loaded[0] else (), (self._showing, self._index)

        def present() -> None:
            if wanted == (self._showing, self._index):
                self._present(loaded)

        record_shown(self._desk, {each: ["answers"] for each in example_ids}, present, owner=self)

    def _present(self, loaded: _Loaded) -> None:
        request, images = loaded
        if request is None:
            self._say("No item with turns or a page is asked this question.")
            return
        clear(self._parts)
        self.job, self._index = request.job, request.index
        self._turn_count = request.briefings[0].turn_count
        self._title.setText(f"{request.title} · {', '.join(q.heading for q in request.job.questions)}")
        self._back.setEnabled(request.index > 0)
        self._forward.setEnabled(not request.is_last)
        self._parts.addWidget(label("INSTRUCTIONS", "section"))
        self._parts.addWidget(_prose(request.briefings[0].chat.system))
        for briefing, heading in zip(request.briefings, ("EVIDENCE", "IN THE OTHER ORDER"), strict=False):
            self._parts.addSpacing(GRID)
            self._parts.addWidget(label(heading, "section"))
            for part in briefing.chat.messages[0].parts:
                self._parts.addWidget(_prose(part) if isinstance(part, str) else _Picture(images[part.id]))


class _Picture(QWidget):
    """At its own size, or smaller if the panel is."""

    def __init__(self, image: QImage) -> None:
        super().__init__(accessibleName=f"Picture, {image.width()} by {image.height()} pixels")
        self._image = image
        policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        policy.setHeightForWidth(True)
        self.setSizePolicy(policy)

    def heightForWidth(self, width: int) -> int:
        return self._size(width).height()

    def paintEvent(self, event: QPaintEvent) -> None:
        size, ratio = self._size(self.width()), self.devicePixelRatioF()
        shown = self._image.scaled(size * ratio, mode=Qt.TransformationMode.SmoothTransformation)
        shown.setDevicePixelRatio(ratio)
        with QPainter(self) as painter:
            painter.drawImage(0, 0, shown)
            painter.setPen(colours().border_strong)
            painter.drawRect(0, 0, size.width() - 1, size.height() - 1)

    def _size(self, width: int) -> QSize:
        return self._image.size() * min(1, width / max(1, self._image.width()))


def _prose(text: str) -> QLabel:
    return _selectable(label(text, wrap=True))


def _selectable(made: QLabel) -> QLabel:
    made.setTextInteractionFlags(made.textInteractionFlags() | Qt.TextInteractionFlag.TextSelectableByMouse)
    made.setFocusPolicy(Qt.FocusPolicy.NoFocus)
    return made


def _answer(question: Question, judgment: Judgment) -> str:
    if judgment.status != "answered":
        return f"No answer: {judgment.reason}"
    return question.in_words(judgment.value)[:80]
