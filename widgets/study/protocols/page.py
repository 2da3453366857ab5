"""Editing a benchmark's protocol, putting it in force, and dealing with answers to its earlier wording."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from ....app.guard import Clash, Guard
from ....app.outline.items import own_protocol
from ....app.protocols import apply_protocol
from ....app.review.queue import Queue
from ....app.teams import examples, rubrics, wording
from ....judge.authoring import OWN_BENCHMARK
from ....judge.corrections import AnswersChoice
from ....judge.errors import ProofdeskError
from ....judge.protocol import Protocol
from ....judge.wording import counted, listed
from ....storage.queries import protocols, study_keys
from ....storage.rows import Db
from ....storage.store import Store
from ...actions import KeyAction
from ...blindness import record_shown
from ...bridge import Latest
from ...choosers import Chooser
from ...clashes import ClashBanner
from ...controls import STRETCH, button, clear, column, label, row, set_role
from ...desk import Desk
from ...messages import EmptyState
from ...tab_page import TabPage, advice
from ...theme.tokens import GRID
from ..answers_dialog import ask_about_answers
from .editor import ProtocolEditor
from .preview import ProtocolPreview

_TYPING_MS = 300


@dataclass(frozen=True, slots=True)
class _StoredProtocols:
    protocols: Mapping[str, Protocol]
    candidates: Mapping[str, Sequence[examples.ExampleCandidate]]
    titles: Mapping[str, str]
    earlier: Sequence[rubrics.EarlierAnswers]
    has_packs: bool = False


@dataclass(frozen=True, slots=True)
class _ProtocolOf:
    benchmark: str

    def version(self, db: Db) -> str:
        return protocols.in_force(db)[self.benchmark].source


class ProtocolPage(TabPage):
    def __init__(self, desk: Desk) -> None:
        super().__init__()
        self._desk, self._reads = desk, Latest(desk.bridge, self, slow=True)
        self._stored = _StoredProtocols({}, {}, {}, ())
        self._edits: dict[str, str] = {}
        """Sources that are not in force, by benchmark."""
        self.benchmark, self.editor, self.preview = (
            Chooser("Benchmark"),
            ProtocolEditor(),
            ProtocolPreview(desk.keymap),
        )
        self._effects = Latest(desk.bridge, self, slow=True)
        self._counting = QTimer(self, singleShot=True, interval=_TYPING_MS)
        self._counting.timeout.connect(self._count_effect)
        self._guard, self._clash = Guard(desk.store), ClashBanner()
        self._status, self._earlier = label(wrap=True), column()
        self._empty = EmptyState(
            "note-pencil",
            "What should graders be asked?",
            "Begin with yes, partly or no and a grade for looks, and then change them or add a rubric. "
            "An imported run comes with questions of its own.",
            button("Begin with these", self._begin, role="primary"),
        )
        left = column(
            row(self.benchmark, STRETCH),
            self._clash,
            self.editor,
            self._status,
            self._earlier,
            margin=2 * GRID,
        )
        left.setStretch(2, 1)
        self._left = QWidget()
        self._left.setLayout(left)
        self.setLayout(row(self._left, self._empty, self.preview, gap=0))
        self._show_parts()
        self.benchmark.chosen.connect(self._load)
        self.editor.changed.connect(self._on_changed)
        self.editor.examples_shown.connect(
            lambda ids: record_shown(desk, {each: ["answers"] for each in ids})
        )
        self.editor.item_opened.connect(
            lambda item_id: desk.review(Queue("Example", (item_id,), selection="picked"))
        )
        kept = desk.edits.track("Study › Questions", dict[str, tuple[str, str]], self._unsaved_edits)
        for name, (base, mine) in (kept or {}).items():
            self._guard.has_shown(_ProtocolOf(name), base)
            self._edits[name] = mine

    def unsaved(self) -> str | None:
        return "Changes to the protocol are not in force yet." if self.is_edited else None

    @property
    def is_edited(self) -> bool:
        return bool(self._edits) or self._clash.mine is not None

    def action_list(self) -> Sequence[KeyAction]:
        return [
            KeyAction("protocol.use", "Put in force", self._put_in_force, "Ctrl+S", self._has_edit),
            KeyAction("protocol.discard", "Discard changes", self._discard, "", self._has_edit),
        ]

    def refresh(self) -> None:
        store, rater = self._desk.store, self._desk.rater

        def read() -> _StoredProtocols:
            with store.read() as db:
                in_force = protocols.in_force(db)
                offered = {name: examples.candidates(db, rater, each) for name, each in in_force.items()}
                titles = examples.titles(db, (e.item for each in in_force.values() for e in each.examples))
                return _StoredProtocols(
                    in_force, offered, titles, rubrics.earlier_answers(db), study_keys.has_packs(db)
                )

        self._reads.read(read, self._show)

    def _begin(self) -> None:
        begin = partial(
            self._desk.store.transact, lambda db: apply_protocol(db, OWN_BENCHMARK, own_protocol(db))
        )
        self._desk.bridge.write(begin, lambda _: self._desk.changed.emit(), owner=self)

    def _unsaved_edits(self) -> dict[str, tuple[str, str]]:
        """By benchmark, the source that was edited and what became of it."""
        edits = (self._clash.mine or {}) | self._edits
        return {name: (self._guard.shown(_ProtocolOf(name)), mine) for name, mine in edits.items()}

    def _has_edit(self) -> bool:
        return self.benchmark.value in self._edits

    def _show(self, stored: _StoredProtocols) -> None:
        self._stored = stored
        sources = {name: each.source for name, each in stored.protocols.items()}  # one may be withdrawn
        self._edits = {name: text for name, text in self._edits.items() if text != sources.get(name, text)}
        self.benchmark.offer(list(stored.protocols), self.benchmark.value or next(iter(self._edits), ""))
        self._show_parts()
        if stored.protocols:
            self._load()

    def _show_parts(self) -> None:
        known = len(self._stored.protocols)
        self.benchmark.setVisible(known > 1)
        self._empty.setVisible(not known)
        for part in (self._left, self.preview):
            part.setVisible(known > 0)

    def _load(self) -> None:
        name = self.benchmark.value
        if name not in self._edits:
            self._guard.has_shown(_ProtocolOf(name), self._stored.protocols[name].source)
        if (source := self._edits.get(name, self._stored.protocols[name].source)) != self.editor.source:
            self.editor.load(source)
        self.editor.offer_examples(self._stored.candidates[name], self._stored.titles)
        self._on_changed()
        clear(self._earlier)
        for earlier in self._stored.earlier:
            if earlier.benchmark == name:
                self._earlier.addWidget(self._earlier_card(earlier))

    def _earlier_card(self, earlier: rubrics.EarlierAnswers) -> QWidget:
        title = f"{counted(earlier.answers, 'answer')} to an earlier “{earlier.question.heading}”"
        redo = ", ".join(f"{name} ({len(item_ids):,})" for name, item_ids in earlier.to_redo.items())
        text = f"Kept, but in no figure. It read: “{earlier.question.prompt}”" + (
            redo and f" To redo: {redo}."
        )
        again = [button("Queue them again", partial(self._requeue, earlier.question.name))] if redo else []
        return advice(title, text, *again)

    def _on_changed(self) -> None:
        name, source = self.benchmark.value, self.editor.source
        if (old := self._stored.protocols.get(name)) is None:
            return
        self._counting.stop()
        self._effects.drop()
        self._edits.pop(name, None)
        if source != old.source:
            self._edits[name] = source
        self.actions_changed.emit()
        try:
            new = Protocol.parse(source, origin="The protocol")
        except ProofdeskError as error:
            return self._say_fault(str(error))
        self.preview.show_protocol(new, self.editor.question)
        if new.source == old.source:
            return self._say("This protocol is in force.")
        self._say("Not in force yet.")
        self._counting.start()

    def _count_effect(self) -> None:
        if (name := self.benchmark.value) in self._edits:
            work = partial(_effect, self._desk.store, name, self._edits[name])
            self._effects.read(work, lambda effect: self._say(_consequences(effect)), self._say_fault)

    def _say_fault(self, text: str) -> None:
        self._say(text, is_fault=True)

    def _say(self, text: str, *, is_fault: bool = False) -> None:
        self._status.setText(text)
        set_role(self._status, "error" if is_fault else "muted")

    def _put_in_force(self) -> None:
        if (name := self.benchmark.value) in self._edits:
            source = self._edits[name]
            self._desk.bridge.write(
                partial(_effect, self._desk.store, name, source),
                partial(self._ask, partial(self._use, name, source)),
                self._say_fault,
                owner=self,
            )

    def _ask(self, use: Callable[[AnswersChoice | None], None], effect: rubrics.ProtocolEffect) -> None:
        if effect.can_keep:
            what = listed(f"“{heading}”" for heading in effect.can_keep)
            ask_about_answers(self, what, sum(effect.can_keep.values()), use)
        else:
            use(None)

    def _use(self, name: str, source: str, answers: AnswersChoice | None) -> None:
        use = self._guard.over(
            [_ProtocolOf(name)], lambda db: rubrics.change(db, name, Protocol.parse(source), answers)
        )
        self._desk.bridge.write(use, partial(self._announce, name), self._say_fault, owner=self)

    def _show_theirs(self, name: str) -> None:
        self._clash.hide()
        if (mine := self._edits.pop(name, None)) is not None:
            self._clash.offer_mine({name: mine}, self._bring_back)
        self.benchmark.offer(list(self._stored.protocols), name)
        self._load()
        self.refresh()

    def _bring_back(self, mine: dict[str, str]) -> None:
        self._edits |= mine
        self.benchmark.offer(list(self._stored.protocols), *mine)
        self._load()

    def _announce(self, name: str, result: bool | Clash) -> None:
        if isinstance(result, Clash):
            return self._clash.report(f"the protocol of {name}", partial(self._show_theirs, name))
        self._clash.hide()
        self._desk.changed.emit()
        packs = " People with packs need new ones to see it." * self._stored.has_packs
        self._desk.told.emit(f"The protocol is in force.{packs}")

    def _discard(self) -> None:
        if self._edits.pop(self.benchmark.value, None) is not None:
            self._clash.hide()
            self._load()
            self.refresh()

    def _requeue(self, question: str) -> None:
        def tell(report: Mapping[str, Any]) -> None:
            people = report["people"]
            self._desk.changed.emit()
            self._desk.told.emit(
                f"Open again for those who answered: {counted(sum(people.values()), 'item')}."
            )

        self._desk.bridge.wait_for(partial(self._desk.project.requeue, question=question), tell, owner=self)


def _effect(store: Store, benchmark: str, source: str) -> rubrics.ProtocolEffect:
    with store.read() as db:
        return rubrics.effect(db, benchmark, Protocol.parse(source))


def _consequences(effect: rubrics.ProtocolEffect) -> str:
    certain = replace(effect, answers_set_aside=effect.answers_set_aside - sum(effect.can_keep.values()))
    parts = ["Not in force yet.", wording.protocol_effect(asdict(certain))]
    if effect.can_keep:
        parts.append(f"You will be asked whether the answers to {listed(effect.can_keep)} still hold.")
    elif not (effect.answers_set_aside or effect.items_retired):
        parts.append("Every answer so far will still count.")
    return " ".join(filter(None, parts))
