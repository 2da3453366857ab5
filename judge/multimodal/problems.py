"""A list of problems as the boxes that a canvas edits, and back. A box's label is its problem's severity."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ..geometry import Box

Problem = Mapping[str, Any]
_OWNER = "problem"


def boxes_of(problems: Sequence[Problem]) -> list[Box]:
    return [
        Box.from_json({**problem["box"], "label": problem["severity"], _OWNER: index})
        for index, problem in enumerate(problems)
        if "box" in problem
    ]


def with_boxes(
    problems: Sequence[Problem], boxes: Sequence[Box], *, waiting: int | None = None
) -> list[Problem]:
    """A new box goes to the problem `waiting`, or is a new problem.

    A problem whose box has gone stays only if it has words.
    """
    edited = [{key: value for key, value in problem.items() if key != "box"} for problem in problems]
    for box in boxes:
        bare = replace(box, label="", extra={key: value for key, value in box.extra.items() if key != _OWNER})
        owner = box.extra.get(_OWNER, -1)
        if owner in range(len(problems)) and "box" not in edited[owner]:
            edited[owner] |= {"severity": box.label, "box": bare.to_json()}
        elif waiting is not None and "box" not in edited[waiting]:
            edited[waiting]["box"] = bare.to_json()
        else:
            edited.append({"severity": box.label, "text": "", "box": bare.to_json()})
    unboxed = {index for index, old in enumerate(problems) if "box" in old and "box" not in edited[index]}
    return [each for index, each in enumerate(edited) if index not in unboxed or each["text"]]
