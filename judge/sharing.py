"""Sharing items among people. Chance comes from a seed, so one plan always gives one result."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from .errors import ProofdeskError
from .ids import content_id, content_ids
from .records import Item
from .teamwork import Assignment

FIRST, LATER = "0", "1"
"""The parts of a queue. A pilot, and items that are queued again, come first."""
Holders = Mapping[str, Set[str]]
"""Rater ids by item id."""
_ids = lru_cache(256)(content_ids)


@dataclass(frozen=True, slots=True)
class SharingPlan:
    rater_ids: Sequence[str]
    overlap: int
    share: float = 1.0
    """The share of the sites that go to `overlap` people; the rest go to one."""
    pilot: int | None = None
    """Give only this many items, to everyone."""
    seed: str = ""

    def __post_init__(self) -> None:
        if not self.rater_ids:
            raise ProofdeskError("Name at least one person.")
        if not 1 <= self.overlap <= len(self.rater_ids):
            raise ProofdeskError(
                f"The overlap is from 1 to the number of people, {len(self.rater_ids)}, not {self.overlap}."
            )
        if not 0 <= self.share <= 1:
            raise ProofdeskError(f"The share with overlap is from 0 to 1, not {self.share}.")
        if self.pilot is not None and self.pilot < 1:
            raise ProofdeskError(f"A pilot has at least one item, not {self.pilot}.")


def site_of(item: Item) -> str:
    """Items with one site stay together, so that a person learns the site once. A pair stands alone."""
    return item.id if item.rival_id else item.attempt_id or item.task_id


def place(item: Item, rater_id: str, seed: str, part: str = LATER) -> str:
    """Each person meets the sites in an order of their own, then the pairs. A site's items stay in order."""
    kind = int(item.rival_id is not None)
    return f"{part}{kind}{_ids(seed, rater_id, ...)(site_of(item))[:16]}{item.sort_key[-8:]}"


def share_out(
    items: Sequence[Item], plan: SharingPlan, held: Holders, for_all: Set[str]
) -> Iterator[Assignment]:
    """What each person should have. Items `held` stay put and count; those in `for_all` go to everyone."""
    people = plan.rater_ids
    if plan.pilot is not None:
        # Not whole sites: a few of those would miss most tasks, and perhaps a system.
        pilot = sorted(items, key=lambda item: content_id(plan.seed, item.id))[: plan.pilot]
        for item, rater_id in ((item, rater_id) for item in pilot for rater_id in people):
            yield Assignment(
                item.id, rater_id, place(item, rater_id, plan.seed, FIRST), len(pilot) / len(items)
            )
        return
    sites, lots = _sites(items, plan.seed), Random(plan.seed)
    overlapping = round(plan.share * len(sites))
    chance = (1 + (plan.overlap - 1) * overlapping / max(1, len(sites))) / len(people)
    load = Counter(rater_id for item in items for rater_id in held.get(item.id, ()))
    # Large sites go first, which leaves the small ones to even out the loads.
    for number, site in sorted(enumerate(sites), key=lambda each: -len(each[1])):
        ranked = _ranked(people, site, held, load, lots)
        for item in site:
            wanted = len(people) if item.id in for_all else plan.overlap if number < overlapping else 1
            known = held.get(item.id, ())
            holders = [rater_id for rater_id in ranked if rater_id in known]
            more = [rater_id for rater_id in ranked if rater_id not in known][: max(0, wanted - len(holders))]
            for rater_id in more:
                load[rater_id] += 1
            for rater_id in (*holders, *more):
                yield Assignment(item.id, rater_id, place(item, rater_id, plan.seed), chance)


def hand_over(
    items: Sequence[Item], rater_ids: Sequence[str], held: Holders, load: Mapping[str, int], seed: str
) -> Iterator[tuple[Item, str]]:
    """One more person for each item, where there is one who does not hold it already."""
    load, lots = Counter(load), Random(seed)
    for site in sorted(_sites(items, seed), key=len, reverse=True):
        ranked = _ranked(rater_ids, site, {}, load, lots)
        for item in site:
            if taker := next((each for each in ranked if each not in held.get(item.id, ())), None):
                load[taker] += 1
                yield item, taker


def _sites(items: Iterable[Item], seed: str) -> list[list[Item]]:
    """The items grouped by site, with the sites in a random order."""
    sites: dict[str, list[Item]] = {}
    for item in items:
        sites.setdefault(site_of(item), []).append(item)
    return [sites[site] for site in sorted(sites, key=content_ids(seed, ...))]


def _ranked(
    rater_ids: Sequence[str], site: Sequence[Item], held: Holders, load: Counter[str], lots: Random
) -> list[str]:
    """The raters, first those who know the site already, then those with the least to do."""
    knows = [rater_id for item in site for rater_id in held.get(item.id, ())]
    return sorted(rater_ids, key=lambda each: (-knows.count(each), load[each], lots.random()))
