"""Reading JSON with no repairs and no defaults, against the small schemas that all providers take."""

import json
import math
import re
from collections.abc import Mapping, Sequence
from typing import Any

from ..errors import ProofdeskError
from .chat import Json

TEXT: Json = {"type": "string"}
WHOLE: Json = {"type": "integer"}
_FENCED = re.compile(r"```(?:json)?\s*(.*?)\s*```", re.DOTALL | re.IGNORECASE)
_TYPES: dict[str, tuple[type, ...]] = {
    "object": (dict,),
    "array": (list,),
    "string": (str,),
    "boolean": (bool,),
    "integer": (int, float),
    "number": (int, float),
    "null": (type(None),),
}


def record(fields: Mapping[str, Json]) -> Json:
    return {
        "type": "object",
        "properties": dict(fields),
        "required": list(fields),
        "additionalProperties": False,
    }


def list_of(item: Json) -> Json:
    return {"type": "array", "items": item}


def one_of(labels: Sequence[str | float]) -> Json:
    whole = all(isinstance(label, int) for label in labels)
    kind = "string" if isinstance(labels[0], str) else "integer" if whole else "number"
    return {"type": kind, "enum": list(labels)}


def or_null(schema: Json) -> Json:
    return {"anyOf": [schema, {"type": "null"}]}


def sketch(schema: Json) -> str:
    """The schema as an example to follow, since a local server does not show it to the model."""
    if "anyOf" in schema:
        return " or ".join(map(sketch, schema["anyOf"]))
    if "enum" in schema:
        return " | ".join(json.dumps(label, ensure_ascii=False) for label in schema["enum"])
    if "properties" in schema:
        return "{" + ", ".join(f'"{name}": {sketch(s)}' for name, s in schema["properties"].items()) + "}"
    if "items" in schema:
        return f"[{sketch(schema['items'])}, ...]"
    return {"string": '"..."', "boolean": "true | false", "null": "null"}.get(schema["type"], "<number>")


def unfenced(text: str) -> str:
    """One code fence around the whole reply is allowed."""
    fenced = _FENCED.fullmatch(text.strip())
    return fenced[1] if fenced else text.strip()


def parse(text: str, schema: Json) -> Any:
    """Raises `ProofdeskError` saying where the reply departs from `schema`."""
    try:
        value = json.loads(unfenced(text), object_pairs_hook=_once_each, parse_constant=_not_a_number)
    except (ValueError, RecursionError) as error:
        raise ProofdeskError(f"the reply is not JSON ({error})") from None
    _check(value, schema, "the reply")
    return value


def _check(value: Any, schema: Json, place: str) -> None:
    if "anyOf" in schema:
        if value is not None:
            _check(value, schema["anyOf"][0], place)
        return
    if type(value) not in _TYPES[schema["type"]] or (type(value) is float and not math.isfinite(value)):
        raise ProofdeskError(f"{place} should be of type {schema['type']}, not {_brief(value)}")
    if "enum" in schema and value not in schema["enum"]:
        raise ProofdeskError(f"{place} is {_brief(value)}, out of range: it takes {sketch(schema)}")
    if "properties" in schema:
        if value.keys() != schema["properties"].keys():
            raise ProofdeskError(f"{place} has the fields {_brief(list(value))}, not {schema['required']}")
        for name, inner in schema["properties"].items():
            _check(value[name], inner, f"“{name}”")
    if "items" in schema:
        for element in value:
            _check(element, schema["items"], f"an element of {place}")


def _once_each(pairs: list[tuple[str, Any]]) -> Json:
    if len(fields := dict(pairs)) < len(pairs):
        raise ValueError("a field is given twice")
    return fields


def _not_a_number(word: str) -> None:
    raise ValueError(f"{word} is not a number")


def _brief(value: Any) -> str:
    return repr(value)[:80]
