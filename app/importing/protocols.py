"""The protocol that each imported benchmark is graded by."""

from collections.abc import Iterator, Mapping
from functools import partial

from ...judge.corrections import AnswersChoice
from ...judge.protocol import Protocol
from ...judge.questions import Question
from ...judge.records import Item, Level
from ...storage.formats.bundles import Bundle
from ...storage.queries import protocols
from ...storage.store import Store
from ..corrections import questions
from ..protocols import use_protocol
from .report import ImportReport


class ImportedProtocols:
    """The user's choice wins; then the protocol in force, the one in the files, and the built-in one."""

    def __init__(
        self,
        store: Store,
        chosen: Protocol | None,
        in_files: Mapping[str, Protocol],
        report: ImportReport,
        answers: AnswersChoice | None = None,
    ) -> None:
        self._store = store
        self._chosen, self._answers = chosen, answers
        self._in_files = in_files
        self._report = report
        self._used: dict[str, Protocol] = {}
        self._levels: dict[str, set[Level | None]] = {}
        self._questions: dict[tuple[str, str], Question] = {}
        with store.read() as db:
            self._in_force = protocols.in_force(db)

    def prepare(self, benchmark: str, *, is_auxiliary: bool = False) -> None:
        """Before its first items are written, so that they can be graded while the rest is read.

        The user's choice is for the attempts' own benchmark, not for one that only some of their cases have.
        """
        if benchmark in self._used:
            return
        built_in = _built_in(benchmark)
        in_force, in_files = self._in_force.get(benchmark), self._in_files.get(benchmark)
        chosen = None if is_auxiliary else self._chosen
        if chosen and in_force and chosen.id != in_force.id:
            with self._store.read() as db:
                self._report.needs_choice |= any(
                    e.answers for e in questions.to_decide(db, benchmark, chosen)
                )
                chosen = questions.settled(db, benchmark, chosen, self._answers)
        elif in_force:
            chosen = None
        protocol = self._used[benchmark] = chosen or in_force or in_files or built_in
        self._levels[benchmark] = {question.per for question in protocol.questions.values()}
        if in_files and protocol.id != in_files.id and not self._chosen:
            self._report.notes.append(
                f"The project keeps its protocol for {benchmark}; --protocol replaces it."
            )
        originals = {**(in_files.questions if in_files else {}), **built_in.questions}
        for name, original in originals.items():
            own = protocol.questions.get(name)
            fits = own and (own.labels, own.options) == (original.labels, original.options)
            self._questions[benchmark, name] = own if own and fits else original
        if in_force and in_force.id != protocol.id:
            self._report.protocols[benchmark] = protocol
        if not self._report.dry_run and (in_force is None or in_force.id != protocol.id):
            use_protocol(self._store, benchmark, protocol, self._answers)

    def question(self, benchmark: str, name: str) -> Question:
        """The one that a verdict in the files answers: the protocol's, unless it takes other answers."""
        return self._questions[benchmark, name]

    def item_ids(self, bundle: Bundle) -> Iterator[str]:
        """The ids of the bundle's items, with those that `finish` will add."""
        asked = self._levels[bundle.benchmark]
        item = partial(Item.of, bundle.benchmark, bundle.task)
        yield from (case.item.id for case in bundle.cases)
        if "task" in asked:
            yield item().id
        has_own = any(not c.check and c.item.benchmark == bundle.benchmark for c in bundle.cases)
        if "attempt" in asked and not has_own:
            yield item(bundle.attempt).id
        if "turn" in asked:
            own_turns = (turn for case in bundle.cases if case.check is None for turn in case.turns)
            yield from (item(bundle.attempt, turn=turn).id for turn in own_turns)

    def finish(self) -> None:
        """The protocol may ask about levels, such as each turn, for which the format made no items."""
        for benchmark, protocol in self._used.items() if not self._report.dry_run else ():
            use_protocol(self._store, benchmark, protocol)


def _built_in(benchmark: str) -> Protocol:
    return Protocol.built_in(benchmark if benchmark in Protocol.built_in_names() else "pages")
