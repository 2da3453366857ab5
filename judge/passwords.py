"""Recognising what was typed into a password field, and masking it wherever a trace repeats it."""

import html
import json
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any
from urllib.parse import unquote_plus

from .encodings import decode_text
from .facts import Key
from .page_fields import PageFields
from .pages import MOUSE_BUTTONS, Action
from .records import Turn

MASK = "••••••••"
"""In place of a password of any length. resources/js/record.js has the same."""
STAND_IN = "Stand-in-4-Replay!"
"""What replay types for `MASK`. It meets the usual rules for a new password."""
IN_PASSWORD_FIELD = "password"
"""A key of a turn's details: true if whoever made the turn saw that its field was a password field."""
PASSWORD_TURNS = Key("password_turns")
"""Of an attempt: the ids of turns, stored in clear, that a later import found to type a password."""

_SHORTEST_ECHO = 4
_SHORTEST_INSIDE_A_WORD = 8
_MARKUP = re.compile(r"""type\s*=\s*["']?password|(current|new)-password""", re.IGNORECASE)
_WORD = re.compile(
    r"pass(word|wd|phrase|code|wort)|(?<![a-z])(pwd?|senha)(?![a-z])|(?<![a-z ])pass(?![a-z])"
    r"|kennwort|mot de passe|contraseña|пароль|密码|密碼|パスワード|비밀번호"
)
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_OTHER_FIELD = re.compile(r"search|e-?mail|user[ _-]?name|hint|length")
_PARAMETER = re.compile(r"(?<=[?&])([^=&?#\s]+)=([^&#\s”\"]+)")
_QUOTED = re.compile(r"""“([^”]+)”|"([^"]+)"|(?<!\w)'([^']+)'(?!\w)""")
_TYPING = re.compile(r"Type |Press \S( |$)")
_CHARACTER_KEY = re.compile(r"(?:Shift\+)?(?:Key|Digit)?(.)|Space", re.DOTALL)
_NAMED_KEY = re.compile(
    r"(Control\w*|Ctrl|Alt|Meta|Cmd|Shift)(\+.+)?|Enter|Return|Tab|Esc(ape)?|Backspace|Delete|Insert|Home|End"
    r"|(Arrow|Page)?(Up|Down|Left|Right)|F\d\d?|CapsLock|NumpadEnter",
    re.IGNORECASE,
)
_KEY_KINDS = ("press", "hold", "release")
_MOVE_THE_CARET = (
    "click",
    "focus",
    "check",
    "uncheck",
    "drag",
    "select",
    "navigate",
    "reload",
    "back",
    "forward",
)
_NO_FIELDS = PageFields()


class Passwords:
    """Those of one attempt. A very short one is masked only where it is known to stand."""

    def __init__(self, texts: Iterable[str] = ()) -> None:
        spellings = {each for text in texts for each in (text, text.strip(), html.escape(text))}
        self._texts = sorted((text for text in spellings if text.strip(" •\n")), key=len, reverse=True)

    def __bool__(self) -> bool:
        return bool(self._texts)

    def __or__(self, other: "Passwords") -> "Passwords":
        return Passwords([*self._texts, *other._texts])

    def mask(self, text: str, *, short_too: bool = False) -> str:
        return (self._every if short_too else self._long).sub(MASK, text) if self else text

    def mask_json(self, value: Any, *, short_too: bool = False) -> Any:
        if isinstance(value, dict):
            return {key: self.mask_json(each, short_too=short_too) for key, each in value.items()}
        if isinstance(value, list):
            return [self.mask_json(each, short_too=short_too) for each in value]
        return self.mask(value, short_too=short_too) if isinstance(value, str) else value

    def mask_file(self, data: bytes, encoding: str | None = None) -> bytes:
        """A source file that holds none of them comes back as it is."""
        text = decode_text(data, encoding, errors="replace").replace("\0", "")
        try:
            value = json.loads(text, strict=False, parse_int=self._whole_number)
        except (ValueError, RecursionError):
            masked = self.mask(text, short_too=True)
            return data if masked == text else masked.encode()
        masked = json.dumps(self.mask_json(value, short_too=True))
        return data if masked == json.dumps(json.loads(text, strict=False)) else masked.encode()

    def _whole_number(self, digits: str) -> int | str:
        return MASK if len(digits) >= _SHORTEST_ECHO and digits in self._texts else int(digits)

    @cached_property
    def _long(self) -> re.Pattern[str]:
        return _any_of(text for text in self._texts if len(text) >= _SHORTEST_ECHO)

    @cached_property
    def _every(self) -> re.Pattern[str]:
        return _any_of(self._texts)


_NO_PASSWORDS = Passwords()


def is_password_markup(text: str) -> bool:
    return bool(_MARKUP.search(text))


def names_password(name: str) -> bool:
    """Whether a field's label, name or markup says that it takes a password."""
    spelled, folded = _HUMP.sub("_", name).casefold(), name.casefold()
    is_named = _WORD.search(spelled) or (folded != spelled and _WORD.search(folded))
    return is_password_markup(name) or bool(is_named and not _OTHER_FIELD.search(spelled))


def mask_address(text: str, fields: Collection[str] = ()) -> str:
    """Without the passwords that a form put in an address. `fields` are known to be password fields."""

    def masked(found: re.Match[str]) -> str:
        name = unquote_plus(found[1])
        return f"{found[1]}={MASK}" if name in fields or names_password(name) else found[0]

    return _PARAMETER.sub(masked, text)


def mask_turns(
    turns: Sequence[Turn], fields: PageFields = _NO_FIELDS, known: Collection[str] = ()
) -> tuple[list[Turn], Passwords]:
    """The tracks of one attempt, each in order. `known` holds ids of turns that type a password."""
    if not any(turn.action or "=" in turn.words or _types(turn) for turn in turns):
        return list(turns), _NO_PASSWORDS
    focus, typed, texts, run = _Focus(fields), set(), [], ""
    for turn in turns:
        if turn.position == 0:
            focus = _Focus(fields)
        is_known = turn.id in known or bool(turn.details.get(IN_PASSWORD_FIELD))
        types = _types(turn)
        matters = types or turn.action  # any action may move the caret
        if matters and focus.is_in_password(turn.action, _target_in_words(turn), is_known) and types:
            typed.add(turn.id)
            if is_known or MASK in turn.words:  # its format follows the caret better than we can
                focus.leave_field()
            said = list(_typed_by(turn))
            run += "".join(said)
            texts += [*said, turn.action.text or ""] if turn.action else said
        else:
            texts, run = [*texts, run], ""
        found = _PARAMETER.findall(f"{turn.words} {turn.action.text if turn.action else ''}")
        texts += (unquote_plus(value) for name, value in found if names_password(name))
    passwords = Passwords(filter(None, [*texts, run]))
    if not passwords:
        return list(turns), passwords
    return [_masked_turn(turn, passwords, is_typed=turn.id in typed) for turn in turns], passwords


def mask_actions(
    actions: Sequence[Action], fields: PageFields = _NO_FIELDS
) -> tuple[list[Action], Passwords]:
    """For steps that have no words, such as a person's."""
    turns = [Turn(str(place), "", None, place, "", action=action) for place, action in enumerate(actions)]
    masked, passwords = mask_turns(turns, fields)
    return [turn.action for turn in masked if turn.action], passwords


def is_same_but_for_masks(one: str, other: str) -> bool:
    """Of plain texts, or of JSON as it is stored."""
    one, other = (text.replace(json.dumps(MASK)[1:-1], MASK) for text in (one, other))
    return one == other or _covers(one, other) or _covers(other, one)


def _text_of_press(action: Action) -> str | None:
    """What a key press types, if anything. Some agents send a whole text as one key."""
    if action.kind not in _KEY_KINDS or not action.text or action.text in MOUSE_BUTTONS:
        return None
    if found := _CHARACTER_KEY.fullmatch(action.text):
        return found[1] or " "
    return None if _NAMED_KEY.fullmatch(action.text) else action.text


class _Focus:
    """Follows the caret through a trace, since typing often names no field."""

    def __init__(self, fields: PageFields) -> None:
        self._fields = fields
        self._place: int | None = None
        self._is_named = self._has_left = False

    def leave_field(self) -> None:
        self._has_left = True

    def is_in_password(self, action: Action | None, target: str, is_known: bool) -> bool:
        """After `action`, which is None if it failed."""
        if action is None:
            return is_known or names_password(target)
        if action.kind in _MOVE_THE_CARET or (
            action.kind in ("type", "press") and (action.selector or action.point or " into " in target)
        ):
            self._place, self._has_left = self._fields.find(action.selector or ""), False
            last = re.split(r"\s*>+\s*|(?<=[\w\])])\s+(?=input\b|[#.\[])", action.selector or "")[-1]
            label = target.replace(action.selector, "") if action.selector else target
            is_field = action.kind != "navigate" and not re.search(r"the (link|button)|^(a|button)\b", label)
            self._is_named = is_field and (names_password(last) or names_password(label))
        self._is_named |= is_known
        if action.kind == "press" and action.text in ("Tab", "Shift+Tab"):
            step = 1 if action.text == "Tab" else -1
            self._place, self._is_named = None if self._place is None else self._place + step, False
            self._has_left = False
        is_described = not action.selector and names_password(target)
        is_in_field = not self._has_left and (self._is_named or self._fields.is_password(self._place))
        return is_in_field or is_described or is_known


def _types(turn: Turn) -> bool:
    if turn.action is None:
        return bool(_TYPING.match(turn.words))
    return turn.action.kind == "type" or _text_of_press(turn.action) is not None


def _target_in_words(turn: Turn) -> str:
    """Its words less what it types. Of a field that has only a number, the agent's last thought too."""
    action = turn.action
    if action is None:
        return re.sub(r"^Type “.*?”(?= into | \(|$)", "Type ", turn.words, flags=re.DOTALL)
    if action.kind != "type" or not action.text:
        return turn.words
    quoted = f"“{action.text}”"
    words = turn.words.replace(quoted if quoted in turn.words else action.text, "", 1)
    if re.search(r" into (the field|element) \[\d+\]", words):
        words += " " + re.split(r"(?<=[.!?])\s+", turn.reasoning.strip())[-1].replace(action.text, "")
    return words


def _typed_by(turn: Turn) -> Iterator[str]:
    """A step that failed, or that an agent described freely, has its text only in its words."""
    if turn.action and turn.action.text:
        yield _text_of_press(turn.action) or turn.action.text
    elif found := re.match(r"Type “(.*?)”(?= into | \(|$)|Press (\S)(?= |$)", turn.words, re.DOTALL):
        yield found[1] or found[2] or ""
    else:
        said = turn.words.rpartition("TYPE")[2]
        quoted = ["".join(groups) for groups in _QUOTED.findall(said)]
        yield from (text for text in quoted if not re.fullmatch(r"(?i)[a-z ]*password", text))
        if not quoted and (found := re.fullmatch(r"[:\s→]*(\S+)", said)):
            yield found[1]


def _masked_turn(turn: Turn, passwords: Passwords, *, is_typed: bool) -> Turn:
    action = turn.action
    if action and action.text and (is_typed or action.kind not in ("click", "scroll", *_KEY_KINDS)):
        action = replace(action, text=MASK if is_typed else passwords.mask(action.text))
    if action and action.replies:
        action = replace(action, replies=tuple(reply and passwords.mask(reply) for reply in action.replies))
    words, reasoning = (passwords.mask(text, short_too=is_typed) for text in (turn.words, turn.reasoning))
    echoes = {key: passwords.mask_json(turn.details[key]) for key in ("output", "url") if key in turn.details}
    return replace(turn, words=words, reasoning=reasoning, action=action, details={**turn.details, **echoes})


def _any_of(texts: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(_pattern, texts)) or "(?!)")


def _pattern(text: str) -> str:
    spelled = "".join(map(_spellings, text))
    if len(text) >= _SHORTEST_INSIDE_A_WORD:
        return spelled
    if len(text) >= _SHORTEST_ECHO:
        return rf"(?:(?<![^\W_])|(?<=\\n)){spelled}(?![^\W_])"
    after_verb = "(?<=Press )|(?<=Hold )|(?<=Release )"
    return rf"""(?:^|(?<=[“"'\[=])|{after_verb}|(?<=[:;] )){spelled}(?=$|[”"'\]&]| in | \()"""


def _spellings(character: str) -> str:
    """As typed, as in an address, as in JSON, and as in a stored file whose encoding is not known."""
    if character.isascii() and character.isalnum():
        return character
    in_address = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    other = "+" if character == " " else character if character.isascii() else "\ufffd"
    forms = dict.fromkeys((json.dumps(character)[1:-1], character, other))
    return f"(?:(?i:{in_address})|{'|'.join(map(re.escape, forms))})"


def _covers(masked: str, text: str) -> bool:
    if MASK not in masked:
        return False
    first, *middle, last = masked.split(MASK)
    place = len(first)
    for part in middle:
        if (place := text.find(part, place)) < 0:
            return False
        place += len(part)
    return text.startswith(first) and text[place:].endswith(last)
