"""Telling systems apart by the settings that their agent ran with, within one import and across several."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ....judge.ids import content_id
from ....judge.spelling import composed
from ....judge.wording import listed
from ..bundles import Options, Runs
from ..pickles import ARGUMENTS, CLASS
from ..text import as_list, as_text

Settings = dict[str, dict[str, str]]
"""By part, each setting's name and value. A part is absent if the files do not tell it, and then fits any.

Settings that a benchmark may set for itself are in a part named after it.
"""

_SHOWN = 3
_DEPTH = 8
_SECRET = re.compile(
    r"secret|passw|credential|cookie|header|authori|(^|_)(auth|pwd?|pin|pass|\w*keys?|token)$"
)
_HOUSEKEEPING = re.compile(
    r"timeout|sleep|concurren|^(render|record|save|test(?!_time)|log|logging|result|cache|demo|slow)(_|$)"
    r"|(^|_)(dir|folder|(log|out|output|results?)_(path|file)|time|timestamp|date|seed|id|instance|url|base"
    r"|endpoint|host|port|proxy|region|workers|envs|jobs|connections|retries|batch|stream|headless|debug"
    r"|verbose)$"
)
_PART_OF_AGENT = re.compile(r"(model|prompt|skill|adapter|lora|checkpoint|weight)s?_(id|dir|folder)$")
_KEY_OR_ADDRESS = re.compile(r"(\w+://|sk-|hf_|AIza|Bearer |\$\{)\S*")
_ABSOLUTE = re.compile(r"(/|~/|[A-Za-z]:/)[^\n]*")
_NAMING = re.compile(
    r"(?i)(effort|type|mode|model|name|path|file|tag|space|version|solver|subsets|provider|coords|detail)$"
)
_PLAIN = re.compile(r"[\w./:-]{1,60}")
_NUMBER = re.compile(r"-?\d{1,6}(\.\d+)?")


@dataclass(slots=True)
class RecordedSystem:
    name: str
    """As the harness has it, so that several systems may share it."""
    settings: Settings = field(default_factory=dict)
    runs: list[str] = field(default_factory=list)
    """Ids that the harness gave to its runs, and would give to no other."""
    called: str = ""
    """Its name in the project."""

    def fits(self, other: "RecordedSystem") -> bool:
        return all(other.settings.get(part, own) == own for part, own in self.settings.items())

    def likeness(self, other: "RecordedSystem") -> tuple[int, bool]:
        ours, theirs = (
            {pair for part in e.settings.values() for pair in part.items()} for e in (self, other)
        )
        return len(ours & theirs), self.settings == other.settings

    def take_in(self, other: "RecordedSystem") -> None:
        self.settings = self.settings | other.settings
        self.runs += other.runs


def settings_in(config: Mapping[str, Any]) -> dict[str, str]:
    """Those that change the agent. Text may be secret, so unless it names something it becomes a digest."""
    return dict(_flat(config, ()))


def name_systems(runs: Runs, recorded: Sequence[RecordedSystem], options: Options) -> list[str]:
    """What each is called in the project. It notes in `runs` what the project should remember of them.

    The user's name replaces a lone system's, and never makes several into one.
    """
    systems, system_at = list[RecordedSystem](), {}
    for place, each in sorted(enumerate(recorded), key=lambda pair: -len(pair[1].settings)):
        if (system := _closest(each, systems)) is None:
            systems.append(system := RecordedSystem(each.name))
        system.take_in(each)
        system_at[place] = system
    chosen, known = options.system, _known(options)
    for each in systems if chosen else ():
        each.name = f"{chosen}/{each.name}" if systems[1:] else f"{chosen}"
    is_named_by_user, apart = bool(chosen) and not systems[1:], []
    for each in systems:
        same = _with_its_runs(each, known) or _closest(each, known)
        rivals = [other for other in (*known, *systems) if other.name == each.name and other is not each]
        each.called = same.called if same else each.name if is_named_by_user else _new_name(each, rivals)
        if not (same and each.settings.keys() <= same.settings.keys() and {*each.runs} <= {*same.runs}):
            runs.systems.append(asdict(replace(each, runs=sorted(set(each.runs)))))
        if same:
            same.take_in(each)
        elif rivals and not is_named_by_user:
            apart.append(f"“{each.called}”")
    if apart:
        some = listed([*apart[:_SHOWN], *([f"{len(apart) - _SHOWN:,} more"] if apart[_SHOWN:] else [])])
        runs.notes.append(f"Runs of one agent with different settings are different systems: {some}.")
    return [system_at[place].called for place in range(len(recorded))]


def name_by_place(
    recorded: Sequence[RecordedSystem], tasks: Sequence[Set[str]], places: Sequence[str]
) -> None:
    """For a harness that keeps one attempt at a task: two alike that share a task go by their places."""
    before = [(replace(each), its) for each, its in zip(recorded, tasks, strict=True)]
    for own, its, place in zip(recorded, tasks, places, strict=True):
        if sum(e.name == own.name and e.fits(own) and not its.isdisjoint(other) for e, other in before) > 1:
            own.name = place or own.name


def _known(options: Options) -> list[RecordedSystem]:
    """Those that the user's name allows. Each import of one has told a part of what is known of it."""
    found: list[RecordedSystem] = []
    for each in (RecordedSystem(**said) for said in options.known_systems):
        namesakes = (other for other in found if (other.name, other.called) == (each.name, each.called))
        if same := next(filter(each.fits, namesakes), None):
            same.take_in(each)
        else:
            found.append(each)
    return [
        each for each in found if not options.system or f"{each.called}/".startswith(f"{options.system}/")
    ]


def _closest(system: RecordedSystem, others: Sequence[RecordedSystem]) -> RecordedSystem | None:
    """None if several fit alike."""
    fitting = [each for each in others if each.name == system.name and each.fits(system)]
    best = max(map(system.likeness, fitting), default=None)
    closest = [each for each in fitting if system.likeness(each) == best]
    is_clear = len(closest) == 1 or len({each.called for each in closest if each.called}) == 1
    return closest[0] if is_clear else None


def _with_its_runs(system: RecordedSystem, known: Sequence[RecordedSystem]) -> RecordedSystem | None:
    """A part of a run may have been imported under another name than the whole would get."""
    runs = set(system.runs)
    holders = [each for each in known if each.fits(system) and not runs.isdisjoint(each.runs)]
    return max(holders, key=lambda e: (len(runs & set(e.runs)), e.name == system.name), default=None)


def _new_name(system: RecordedSystem, rivals: Sequence[RecordedSystem]) -> str:
    """Such as `gpt-4o (temperature=0.7)`: what parts it from its nearest rivals, and from plain `gpt-4o`."""
    if not rivals:
        return system.name
    apart = [(each, _differences(system, each)) for each in rivals]
    fewest = min((len(some) for _, some in apart if some), default=0)
    differing = {one for e, some in apart if len(some) == fewest or e.called == system.name for one in some}
    shown = sorted(differing)[:_SHOWN] or ["settings unknown"]
    if differing - set(shown) or any(each.called == _named(system, shown) for each in rivals):
        shown.append(_digest(system.settings))
    return _named(system, shown)


def _differences(system: RecordedSystem, rival: RecordedSystem) -> set[str]:
    return {
        f"{key.rpartition('.')[2]}={own.get(key, 'default').rpartition('/')[2]}"
        for part, own in system.settings.items()
        for key in own.keys() | rival.settings.get(part, own).keys()
        if own.get(key) != rival.settings.get(part, own).get(key)
    }


def _named(system: RecordedSystem, shown: list[str]) -> str:
    return f"{system.name} ({', '.join(shown).replace('|', '/')})"


def _flat(value: Any, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and path and as_text(value.get(CLASS)).endswith("Path"):
        yield from _flat("/".join(map(as_text, as_list(value.get(ARGUMENTS)))), path)
    elif isinstance(value, dict):
        for key, each in value.items() if len(path) < _DEPTH else ():
            words = re.sub(r"(?<=[a-z])(?=[A-Z])|[- ]", "_", str(key)).lower()
            if _PART_OF_AGENT.search(words) or not (_SECRET.search(words) or _HOUSEKEEPING.search(words)):
                yield from _flat(each, (*path, str(key)[:60]))
    elif isinstance(value, list | tuple):
        *above, name = path
        for place, each in enumerate(value) if len(path) < _DEPTH else ():
            yield from _flat(each, (*above, str(place), name))
    elif isinstance(value, bool | int | float) or (isinstance(value, str) and _NUMBER.fullmatch(value)):
        yield ".".join(path), str(value).lower().removesuffix(".0")
    elif isinstance(value, str) and value and not _KEY_OR_ADDRESS.fullmatch(text := composed(value.strip())):
        text = re.sub(r" at 0x\w+", "", text).replace("\\", "/").removeprefix("./")
        text = text.rstrip("/").rpartition("/")[2] if _ABSOLUTE.fullmatch(text) else text
        yield ".".join(path), text if _NAMING.search(path[-1]) and _PLAIN.fullmatch(text) else _digest(text)


def _digest(value: object) -> str:
    return content_id(value)[:6]
