"""The questions of items that annotated pictures made: the files' own form, or what the answers suggest."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from ...judge.protocol import Protocol
from ...judge.questions import Question
from ...storage.formats.annotated import Marking
from ...storage.formats.text import as_text
from ...storage.queries import judgments, protocols
from ...storage.rows import Db, append
from .inference import infer_question, protocol_with, strays, widened

BENCHMARK = "pictures"

_STARS = ("1", "2", "3", "4", "5")


class PictureQuestions:
    """`protocol` is the one to be in force: the user's, or the earlier one with what the files add."""

    def __init__(
        self,
        markings: Iterable[Marking],
        form: Mapping[str, Question],
        before: Protocol | None,
        chosen: Protocol | None,
    ) -> None:
        said: dict[str, list[Any]] = defaultdict(list, {name: [] for name in form})
        for marking in markings:
            for name in (*marking.answers, *marking.abstained):
                said[name] += [marking.answers[name]] if name in marking.answers else []
        known = before.questions if before else {}
        asked = [_question(name, known.get(name), form.get(name), values) for name, values in said.items()]
        changed = [] if chosen else [each for each in asked if known.get(each.name) != each]
        self.widened = {known[each.name].id: each.id for each in changed if each.name in known}
        """New question ids by old."""
        if changed:
            data = protocol_with(before, changed).to_data() | {"name": before.name if before else BENCHMARK}
            before = Protocol.from_data(data)
        self.protocol = chosen or before or Protocol.built_in("pages")

    def put_in_force(self, db: Db) -> None:
        """Answers move to a widened question, since it asks the same."""
        protocols.put_in_force(db, BENCHMARK, self.protocol)
        for old in list(judgments.all_current(db)) if self.widened else ():
            if new_id := self.widened.get(old.question_id):
                retraction = replace(old, status="retracted", value=None, revision=old.revision + 1)
                append(db, [replace(old, question_id=new_id, revision=1).imported(), retraction.imported()])


def _question(name: str, known: Question | None, in_form: Question | None, values: list[Any]) -> Question:
    lists = [each for each in values if isinstance(each, list)]
    texts = Counter(as_text(each) for each in values if not isinstance(each, list) and as_text(each).strip())
    if (stated := known or in_form) and stated.type != "boxes":
        return widened(known, texts) if known and not in_form and known.type == "choice" else stated
    if stated or lists:
        labels = in_form.options if in_form else sorted({box.label for each in lists for box in each} - {""})
        if known and not known.options:
            return known
        options: dict[str, str] = {}
        for label in (*(known.options if known else ()), *labels):
            options.setdefault(label.strip().casefold(), label)
        options.pop("", None)
        return (stated or Question(name=name, type="boxes")).model_copy(
            update={"options": tuple(options.values())}
        )
    usual = texts.keys() - set(strays(texts)[0])
    return infer_question(name, _STARS if usual and usual <= set(_STARS) else usual)
