"""A protocol: the questions of a study and the scores made from them, written in TOML."""

import difflib
import re
import tomllib
from dataclasses import dataclass
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from ..resources import resource_path, resource_text
from .errors import ProofdeskError
from .ids import content_id
from .questions import Label, Question, parse_question
from .records import Level

COMMAND_KEYS = "BCDEFGIJLORSVW"
"""Letters that the review screen uses, and so no answer can."""


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Review(_Section):
    raters: int = Field(default=1, ge=1)
    adjudicate: Literal["unless-unanimous", "never"] = "unless-unanimous"
    audit: float = Field(default=0.05, ge=0, le=1)
    """The share of unanimous items that go to the adjudicator all the same."""
    blind: bool = True


class Score(_Section):
    """`scale` times the mean of one question's answers, each worth its entry in `values` or itself."""

    question: str
    reducer: Literal["mean"] = "mean"
    values: dict[str, float] = {}
    missing: Literal["zero", "skip"] = "skip"
    scale: float = Field(default=1, gt=0)

    def points(self, label: Label) -> float:
        return self.scale * (self.values[label] if isinstance(label, str) else label)


class Example(_Section):
    """An item that the guidelines point to, with the answer that it should get."""

    item: str = Field(min_length=1)
    question: str
    answer: Label
    why: str = ""


class _Document(_Section):
    name: str = Field(min_length=1)
    guidelines: str = ""
    review: Review = Review()
    questions: dict[str, Annotated[Question, BeforeValidator(parse_question)]] = Field(min_length=1)
    scores: dict[str, Score] = {}
    examples: tuple[Example, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _name_questions(cls, data: dict[str, Any]) -> dict[str, Any]:
        if not isinstance(tables := data.get("questions"), dict):
            return data
        named = {name: {**q, "name": name} if isinstance(q, dict) else q for name, q in tables.items()}
        return {**data, "questions": named}


@dataclass(frozen=True, slots=True)
class Protocol:
    id: str
    source: str
    name: str
    guidelines: str
    review: Review
    questions: dict[str, Question]
    scores: dict[str, Score]
    examples: tuple[Example, ...] = ()

    @classmethod
    def parse(cls, source: str, *, origin: str = "protocol") -> Self:
        """Raises `ProofdeskError` naming `origin`, the line and the cause."""
        source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        try:
            document = _Document.model_validate(tomllib.loads(source))
            faults = _cross_check(document)
        except ValidationError as error:
            faults = [(tuple(map(str, fault["loc"])), _explain(dict(fault))) for fault in error.errors()]
        except (ValueError, RecursionError) as error:  # tomllib's own, or a number of thousands of digits
            raise ProofdeskError(f"{origin} is not valid TOML: {error}") from None
        if faults:
            raise ProofdeskError(
                "\n".join(f"{origin}, line {_line(source, at)}: {'.'.join(at)}: {why}" for at, why in faults)
            )
        return cls(content_id("protocol", source), source, **dict(document))

    @classmethod
    def built_in(cls, name: str) -> Self:
        return cls.parse(resource_text("protocols", f"{name}.toml"), origin=name)

    @staticmethod
    def built_in_names() -> list[str]:
        return sorted(file.stem for file in resource_path("protocols").glob("*.toml"))

    @classmethod
    def from_data(cls, data: dict[str, Any], *, origin: str = "protocol") -> Self:
        """The protocol whose TOML says `data`."""
        return cls.parse(tomli_w.dumps(data, multiline_strings=True), origin=origin)

    def to_data(self) -> dict[str, Any]:
        return tomllib.loads(self.source)

    def asks(self, level: Level, *, is_added: bool = False) -> list[Question]:
        return [each for each in self.questions.values() if each.applies_to(level, is_added=is_added)]


_Fault = tuple[tuple[str, ...], str]


def _cross_check(document: _Document) -> list[_Fault]:
    faults: list[_Fault] = []
    for name, score in document.scores.items():
        question = document.questions.get(score.question)
        if question is None or not question.scale.labels:
            faults.append((("scores", name, "question"), f"there is no choice or scale {score.question!r}"))
        elif (named := question.labels_to_value) and set(score.values) != set(named):
            faults.append(
                (("scores", name, "values"), f"give a number for each of {', '.join(question.options)}")
            )
    commands = sorted(set(COMMAND_KEYS).union(*(each.command_keys for each in document.questions.values())))
    for name, question in document.questions.items():
        keys = [key.upper() for key in question.keys]
        if taken := [key for key in keys if key in commands or keys.count(key) > 1]:
            why = f"{taken[0]} is taken; keys must differ, and not be one of {', '.join(commands)}"
            faults.append((("questions", name, "keys"), why))
    for number, example in enumerate(document.examples, 1):
        question = document.questions.get(example.question)
        if question is None or example.answer not in question.labels:
            why = f"example {number}: {example.answer!r} is not an answer to {example.question!r}"
            faults.append((("examples",), why))
    return faults


def _explain(fault: dict[str, Any]) -> str:
    if fault["type"] == "extra_forbidden":
        known = [
            name for model in (_Document, Review, Question, Score, Example) for name in model.model_fields
        ]
        near = difflib.get_close_matches(str(fault["loc"][-1]).lower(), known, n=1)
        return f"unknown setting; did you mean {near[0]}?" if near else "unknown setting"
    if fault["type"] == "missing":
        return "this setting is needed"
    message = str(fault["msg"]).removeprefix("Value error, ").replace("valid tuple", "list")
    return message[0].lower() + message[1:]


def _line(source: str, path: tuple[str, ...]) -> int:
    """The line of the deepest table or setting on `path` that the source spells out."""
    best, best_depth = 1, 0
    table: tuple[str, ...] = ()
    for number, text in enumerate(source.split("\n"), 1):
        if header := re.match(r"\s*\[\[?([^\[\],]+)\]\]?\s*(#.*)?$", text):
            here = table = tuple(part.strip(" \"'") for part in header[1].split("."))
        elif setting := re.match(r"\s*([\w-]+)\s*=", text):
            here = (*table, setting[1])
        else:
            continue
        if path[: len(here)] == here and len(here) > best_depth:
            best, best_depth = number, len(here)
    return best
