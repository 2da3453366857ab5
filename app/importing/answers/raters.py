"""Who each name in a file is: a person, a model, or the ruling. A doubtful name is asked about."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from ....judge.errors import ProofdeskError
from ....judge.judgments import Rater, RaterKind
from ....judge.spelling import name_key
from ....storage.formats.label_columns import AnswererKind, kind_called
from ..catalog import Catalog
from ..report import ImportReport
from .source import StatedRater
from .spellings import Spellings

_MODEL_NAME = re.compile(
    r"gpt|llm|vlm|llama|llava|qwen|deepseek|internvl|judge|predict|autorat|autoeval"
    r"|(?<![a-z])(claude|sonnet|opus|haiku|gemini|gemma|[a-z]{2,4}stral|mixtral|pixtral|grok|glm|kimi|minicpm"
    r"|openai|anthropic|models?|machine|auto(matic|mated)?|bot|ai|pred|tester|checker|evaluator(?!.?\d)"
    r"|phi.?\d|o[134]\b|(?<=[-_ :])\d+(\.\d+)?b)(?![a-z])"
)
_FINAL = re.compile(r"final([ _-]?(answer|verdict|label|grade|decision))?|ruling|adjudicated")
_RULING_NAME = re.compile(
    r"(?<![a-z])(final|ruling|adjudicated|consensus|majority|agreed|resolved|gold|ground.?truth)(?![a-z])"
)


class RaterFinder:
    """Making one raises `ProofdeskError` if nothing says what a doubtful name is."""

    def __init__(
        self, catalog: Catalog, counts: Counter[StatedRater], given: Mapping[str, str], report: ImportReport
    ) -> None:
        """`given` is `--rater-kind`: a kind by name, and under the empty name the kind of all others."""
        self._catalog = catalog
        self._known = catalog.known_raters
        written = Counter[str]()
        for each, count in counts.items():
            written[each.name] += count
        self._names = Spellings((name for _, name in self._known), written)
        self._given = {name_key(name): kind_called(kind) for name, kind in given.items()}
        self._said_elsewhere = {(each.kind, self._names.of(each.name)) for each in counts if each.kind}
        self._has_several = len(counts) > 1
        self._found: dict[StatedRater, tuple[Rater, AnswererKind]] = {}
        self._by_id: dict[str, Rater] = {}
        report.notes += self._names.notes()
        for each, count in counts.items():
            report.raters[self._names.of(each.name), self._kind(each)] += count
        if absent := [name for name in given if name and name_key(name) not in _keys(counts)]:
            names = ", ".join(dict.fromkeys(each.name for each in counts))
            raise ProofdeskError(f"--rater-kind names “{absent[0]}”, but the file's raters are {names}.")
        if doubtful := {self._names.of(each.name): each for each in counts if self._kind(each) is None}:
            raise ProofdeskError(
                "\n".join(
                    [
                        *(_question(each._replace(name=name)) for name, each in doubtful.items()),
                        "Nothing was imported.",
                    ]
                )
            )

    def find(self, stated: StatedRater) -> tuple[Rater, AnswererKind]:
        """A ruling is made by a person."""
        if stated not in self._found:
            kind = self._kind(stated) or "human"
            rater_kind: RaterKind = "model" if kind == "model" else "human"
            rater = self._catalog.rater(rater_kind, self._names.of(stated.name))
            self._found[stated], self._by_id[rater.id] = (rater, kind), rater
        return self._found[stated]

    def found_by_id(self, rater_id: str) -> Rater:
        return self._by_id[rater_id]

    def _kind(self, stated: StatedRater) -> AnswererKind | None:
        """The user's word on this name counts first, then the file's, then what the project knows."""
        if kind := self._given.get(name_key(stated.name)) or stated.kind or self._given.get(""):
            return kind
        name = self._names.of(stated.name)
        if name in self._catalog.only_ruled:
            return "ruling"
        is_model = ("model", name) in self._known
        if ("human", name) in self._known:
            return None if is_model and _suggests_model(stated) else "human"
        if len(said := [kind for kind, other in self._said_elsewhere if other == name]) == 1:
            return said[0]
        if _suggests_model(stated):
            return "model" if is_model else None
        if _FINAL.fullmatch(name_key(name)) and self._has_several:
            return "ruling"
        return None if is_model or _suggests_ruling(stated) else "human"


def _keys(raters: Iterable[StatedRater]) -> set[str]:
    return {name_key(each.name) for each in raters}


def _suggests_model(stated: StatedRater) -> bool:
    return any(_MODEL_NAME.search(name_key(text)) for text in (stated.name, stated.header))


def _suggests_ruling(stated: StatedRater) -> bool:
    return bool(_RULING_NAME.search(name_key(stated.name)))


def _question(stated: StatedRater) -> str:
    other = "ruling" if _suggests_ruling(stated) and not _suggests_model(stated) else "model"
    where = f", in the column “{stated.header}”," if stated.header not in ("", "rater", stated.name) else ""
    name = stated.name if re.fullmatch(r"[\w.\-/@]+", stated.name) else f'"{stated.name}"'
    return (
        f"Is “{stated.name}”{where} a person or a {other}? "
        f"Say so with --rater-kind {name}={other} or {name}=person."
    )
