"""Text, JSON and JSON Lines, as programs and editors on any system save them."""

import io
import json
import math
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from ...judge.encodings import decode_pieces, decode_text
from ...judge.limits import MAX_FILE_BYTES, MAX_JSON_DEPTH, MB
from .problems import Problem, UnreadableError
from .source import Entry, open_entry

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")

_TOO_DEEP = f"its JSON is nested deeper than the limit of {MAX_JSON_DEPTH} levels"
_PEEK_BYTES = 2**18
_SAMPLE_LENGTH = 80
_HALF_CHARACTER = re.compile(r"\\(?:\\|u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w|(u[dD][89a-fA-F]\w\w))")
_Parsed = tuple[int, str, Any]
"""A value's line, its text, and the value."""


class WrongEncodingError(UnreadableError):
    def __init__(self, file: str, encoding: str | None, *, line: int) -> None:
        remedy = "Save it as UTF-8, or name its encoding, as in --encoding windows-1252"
        super().__init__(file, f"it is not {encoding or 'UTF-8'} text. {remedy}", line=line)


def read_text(entry: Entry, data: bytes | None = None, *, first_line: int = 1) -> str:
    """The text of the file, or of `data` that was read from it."""
    data, encoding = entry.read() if data is None else data, entry.source.encoding
    try:
        text = decode_text(data, encoding)
    except UnicodeError as error:
        line = first_line + data.count(b"\n", 0, getattr(error, "start", 0))
        raise WrongEncodingError(entry.path, encoding, line=line) from None
    if "\0" in text[:2]:  # valid UTF-8, but no text starts so
        raise WrongEncodingError(entry.path, encoding, line=first_line)
    _take_sample(entry, text)
    return text


def check_text(entry: Entry) -> None:
    """Raises what `read_text` would, without holding a sound file in memory."""
    with suppress(UnicodeError):
        if entry.size <= MAX_FILE_BYTES and "\0" not in peek(entry)[:2]:
            for piece in _pieces(entry):
                _take_sample(entry, piece)
            return
    read_text(entry)


def text_lines(entry: Entry) -> Iterator[str]:
    """With their ends, of a file that `check_text` has passed."""
    held: list[str] = []
    try:
        for piece in _pieces(entry):
            held.append(piece)
            if "\n" in piece or "\r" in piece:
                *lines, last = io.StringIO("".join(held), newline="")
                yield from lines
                held = [last]
    except UnicodeError:
        raise UnreadableError(entry.path, "it changed while it was being read") from None
    yield from io.StringIO("".join(held).rstrip("\x1a"), newline="")


def _pieces(entry: Entry) -> Iterator[str]:
    with entry.open() as file:
        yield from decode_pieces(iter(partial(file.read, MB), b""), entry.source.encoding)


def _take_sample(entry: Entry, text: str) -> None:
    encoding = entry.source.encoding
    if encoding and not entry.source.sample and (found := re.search(r"[^\0-\x7f]", text)):
        start = max(text.rfind("\n", 0, found.start()) + 1, found.start() - _SAMPLE_LENGTH // 2)
        sample = text[start : start + _SAMPLE_LENGTH].partition("\n")[0].strip()
        entry.source.sample = f"Read as {encoding}, {entry.path} has “{sample}”. Check its letters."


def read_text_file(path: str | Path, encoding: str | None = None) -> str:
    """The text of a file that stands alone, such as a protocol or a prompt."""
    return read_text(open_entry(path, encoding=encoding))


def peek(entry: Entry) -> str:
    """The start of a file, good enough to recognise it by. It never fails."""
    try:
        data = entry.read(_PEEK_BYTES)
    except UnreadableError:
        return ""
    return decode_text(data, entry.source.encoding, errors="replace")


def first_keys(entry: Entry) -> set[str]:
    """The keys, at any depth, near the start of a JSON or JSON Lines file."""
    if entry.suffix not in JSON_SUFFIXES:
        return set()
    return {key.strip().casefold() for key in re.findall(r'[{,]\s*"([\w \-]{1,40})"\s*:', peek(entry))}


def read_json(entry: Entry, data: bytes | None = None) -> Any:
    return parse_json(read_text(entry, data), entry.path)


def parse_json(text: str, file: str, *, line: int | None = None, any_depth: bool = False) -> Any:
    """NaN and the infinities, which Python writes but JSON lacks, become null.

    Half a character, as JavaScript leaves where it cuts text short, cannot be stored and becomes U+FFFD.
    With `any_depth`, the value is neither limited nor mended.
    """
    text = text if any_depth else _mended(text)
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError) as error:
        raise UnreadableError(file, _json_fault(error), line=line or getattr(error, "lineno", None)) from None
    if not any_depth and _is_too_deep(value, text):
        raise UnreadableError(file, _TOO_DEEP, line=line)
    return value


def read_objects(
    entry: Entry, problems: list[Problem], *, any_depth: bool = False
) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file, or of a JSON list, with its line. The rest goes to `problems`."""
    check_text(entry)
    mended: Callable[[str], str] = str if any_depth else _mended
    if _spans_lines(entry):
        text = re.sub(r"\r\n?", "\n", read_text(entry)).rstrip("\x1a")
        values = _whole_values(mended(text), entry.path, problems)
    else:
        values = _line_values(map(mended, text_lines(entry)), entry.path, problems)
    for line, written, value in values:
        if not isinstance(value, dict):
            problems.append(Problem(entry.path, line, "it is not a JSON object"))
        elif not any_depth and _is_too_deep(value, written):
            problems.append(Problem(entry.path, line, _TOO_DEEP))
        else:
            yield line, value


def stream_objects(entry: Entry) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object of a JSON Lines file of any size, unmended, with its line. The first fault is raised."""
    with entry.open() as file:
        for line, data in enumerate(iter(lambda: file.readline(MAX_FILE_BYTES + 1), b""), 1):
            if len(data) > MAX_FILE_BYTES:
                cause = f"it is longer than the limit of {MAX_FILE_BYTES // MB} MB"
                raise UnreadableError(entry.path, cause, line=line)
            written = read_text(entry, data, first_line=line)
            if not written.isspace():
                value = parse_json(written, entry.path, line=line, any_depth=True)
                if not isinstance(value, dict):
                    raise UnreadableError(entry.path, "it is not a JSON object", line=line)
                yield line, value


def as_text(value: Any) -> str:
    """A JSON value or spreadsheet cell as it would be typed."""
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict | bool) else str(value)


def as_object(value: Any) -> dict[str, Any]:
    """The value, or an empty object if it is no object, for files whose writers differ by version."""
    return value if isinstance(value, dict) else {}


def as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def numbers_in(value: Any, *keys: str) -> tuple[float, ...] | None:
    """The numbers under these keys of an object, if it has them all."""
    found = [as_object(value).get(key) for key in keys]
    numbers = tuple(each for each in found if isinstance(each, int | float) and abs(each) < 1e15)
    return numbers if len(numbers) == len(keys) else None


def _line_values(lines: Iterable[str], file: str, problems: list[Problem]) -> Iterator[_Parsed]:
    for line, written in enumerate(lines, 1):
        if written := written.strip().lstrip("\ufeff"):  # files that were joined keep their marks
            try:
                yield line, written, parse_json(written, file, line=line, any_depth=True)
            except UnreadableError as error:
                problems.append(error.problem)


def _spans_lines(entry: Entry) -> bool:
    """Whether it is a list, or objects that are indented, and not JSON Lines."""
    text = re.sub(r"\r\n?", "\n", "".join(islice(filter(str.strip, text_lines(entry)), 2)))
    return bool(re.match(r"\s*(\[|\{\s*\n)", text)) and not re.match(r"\s*\[.*\]\s*\n\s*[\[{]", text)


def _whole_values(text: str, file: str, problems: list[Problem]) -> Iterator[_Parsed]:
    """After a fault, nothing says where the next value begins."""
    line, start = 1, 0
    at = re.match(r"\s*\[?\s*(\]\s*\Z)?", text).end()  # type: ignore[union-attr]
    gap, decoder = re.compile(r"[\s,]*(\]\s*\Z)?"), json.JSONDecoder(strict=False)
    while at < len(text):
        line += text.count("\n", start, at)
        try:
            start, end = at, decoder.raw_decode(text, at)[1]
        except (ValueError, RecursionError) as error:
            place = getattr(error, "lineno", line)
            problems.append(Problem(file, place, f"{_json_fault(error)}; the rest of the file was not read"))
            return
        written = text[start:end]
        yield line, written, parse_json(written, file, line=line, any_depth=True)
        at = gap.match(text, end).end()  # type: ignore[union-attr]


def _json_fault(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        cause = f"it is not valid JSON: {error.msg.removesuffix(' at')} at column {error.colno}"
        return cause if error.doc.strip() else "it is empty"
    return _TOO_DEEP if isinstance(error, RecursionError) else "a number in it has thousands of digits"


def _mended(text: str) -> str:
    if "\\u" not in text:
        return text
    return _HALF_CHARACTER.sub(lambda found: "\\ufffd" if found[1] else found[0], text)


def _is_too_deep(value: Any, written: str) -> bool:
    if written.count("[") + written.count("{") <= MAX_JSON_DEPTH:
        return False
    depth, level = 0, [value] if isinstance(value, list | dict) else []
    while level and depth <= MAX_JSON_DEPTH:
        inner = (each for outer in level for each in (outer.values() if isinstance(outer, dict) else outer))
        depth, level = depth + 1, [each for each in inner if isinstance(each, list | dict)]
    return depth > MAX_JSON_DEPTH


def _finite(digits: str) -> float | None:
    return number if math.isfinite(number := float(digits)) else None


_DECODER = json.JSONDecoder(strict=False, parse_constant=lambda _: None, parse_float=_finite)
