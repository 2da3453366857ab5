"""What a table's values mean, and which question they answer when nobody has said."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from typing import Any

from ...judge.errors import ProofdeskError
from ...judge.protocol import Protocol
from ...judge.questions import (
    MAX_SCALE_POINTS,
    TYPES,
    VERDICTS,
    BoxesQuestion,
    ChoiceQuestion,
    Question,
    ScaleQuestion,
    TextQuestion,
)
from ...judge.spelling import number_in, tidied
from ...storage.formats.problems import UnreadableError
from ...storage.formats.text import as_text, parse_json

ITEMISED_TYPES = ("rubric", "penalties")
"""Values of `question_type` whose answers have parts, for which only a protocol can give a scale."""


def value_for(question: Question, text: str) -> Any:
    """`text` as the JSON value that `question` would hold. It has yet to be checked."""
    return question.from_text(text, _json_or_text)


def _json_or_text(text: str) -> Any:
    try:
        return parse_json(text, "")
    except UnreadableError:
        return text


def strays(values: Mapping[str, int]) -> tuple[list[str], str]:
    """Of the values, which come with their counts: those out of place, and what they stand among."""
    kinds: Counter[str] = Counter()
    for text, count in values.items():
        kinds[_kind(text)] += count
    usual = max(("verdicts", "numbers", "boxes"), key=lambda kind: kinds[kind])
    others = [text for text in values if _kind(text) != usual]
    is_lone = len({text.strip().casefold() for text in others}) == 1
    return (others, usual) if kinds[usual] and (is_lone or 2 * kinds[usual] >= kinds.total()) else ([], usual)


def infer_question(name: str, values: Iterable[str], stated_type: str = "") -> Question:
    texts = sorted({text.strip() for text in values})
    kinds = {_kind(text) for text in texts}
    objects = [_json_or_text(text) for text in texts if text.startswith("{")]
    for each in TYPES.values():
        if fitted := each.fitted_to(name, objects, stated_type):
            return fitted
    if stated_type in ITEMISED_TYPES:
        return _itemised(name, texts)
    if kinds == {"boxes"}:
        return BoxesQuestion(name=name)
    if kinds <= {"verdicts"}:
        return ChoiceQuestion(name=name, options=VERDICTS, keys=("N", "P", "Y"))
    if kinds == {"numbers"}:
        return _scale(name, sorted({n for text in texts if (n := number_in(text)) is not None}), stated_type)
    classes = {text.casefold(): text for text in reversed(texts)}
    return ChoiceQuestion(name=name, options=tuple(classes[key] for key in sorted(classes)), ordered=False)


def widened(question: Question, values: Iterable[str]) -> Question:
    """An inferred question, made to take more values of its kind. One that somebody wrote stays."""
    known = [as_text(label) for label in question.labels]
    if not known or infer_question(question.name, known, question.type).id != question.id:
        return question
    kinds = {_kind(text) for text in known}
    fitting = [text for text in values if _kind(text) in kinds or "words" in kinds]
    spelled = {text.casefold() for text in known}
    wider = infer_question(
        question.name,
        [*known, *(text for text in fitting if text.strip().casefold() not in spelled)],
        question.type,
    )
    return wider if set(question.labels) < set(wider.labels) else question


def protocol_with(before: Protocol | None, questions: Sequence[Question], *, name: str) -> Protocol:
    """With these questions, and a score for each whose answers have an order."""
    data: dict[str, Any] = before.to_data() if before else {"name": name, "questions": {}}
    for question in questions:
        data["questions"][question.name] = question.model_dump(
            mode="json", exclude_defaults=True, exclude={"name"}
        )
        scores = data.setdefault("scores", {})
        if (score := question.usual_score) is not None:
            is_accuracy = question.name == "outcome" and question.options == VERDICTS
            scores.setdefault(
                "accuracy" if is_accuracy else question.name, {"question": question.name, **score}
            )
    try:
        return Protocol.from_data(data, origin="the table's questions")
    except UnicodeError:
        raise ProofdeskError("The table's questions have names or answers that are not text.") from None


def _itemised(name: str, texts: Iterable[str]) -> Question:
    """A table gives no costs or scale for a list of problems or a rubric. Unless built in, it is text."""
    for protocol in map(Protocol.built_in, Protocol.built_in_names()):
        if question := protocol.questions.get(name):
            with suppress(ProofdeskError):
                for text in texts:
                    question.check(value_for(question, text))
                return question.model_copy(update={"per": None})
    return TextQuestion(name=name)


def _scale(name: str, numbers: list[int | float], stated_type: str) -> Question:
    low, high = numbers[0], numbers[-1]
    step = 1 / math.lcm(*(Fraction(str(number)).denominator for number in numbers))
    if stated_type == "choice" or (high - low) / step >= MAX_SCALE_POINTS - 0.5:
        return ChoiceQuestion(name=name, options=tuple(map(as_text, numbers)))
    if low == high:
        low, high = (low - step, high) if low > 0 else (low, high + step)
    return ScaleQuestion(name=name, range=(round(low, 9), round(high, 9)), step=step)


def _kind(text: str) -> str:
    text = text.strip()
    if tidied(text).upper() in VERDICTS:
        return "verdicts"
    if re.match(r"\[\s*[{\]]", text):
        return "boxes"
    return "words" if number_in(text) is None else "numbers"
