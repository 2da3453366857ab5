"""The repair results as a document, for the command line and the window."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ....judge.repair.tasks import PIXELS, Variant
from ...document.blocks import (
    PERCENT,
    Bar,
    Bars,
    Block,
    Charts,
    LinkedItems,
    Note,
    NumberFormat,
    Section,
    ShownFigure,
    Table,
    Tile,
    Tiles,
)
from .results import Mean, ModeResult, RaterResult
from .scorings import PIXELS_ALONE

_NUMBER, _GAP = NumberFormat(1), NumberFormat(1, signed=True)
_HEADINGS = {"gain": "Gain", "score": "Score", "in_box": "In-box", "out_of_box": "Out-of-box"}
_GAIN = "Gain is 0 for doing nothing, 100 for a perfect repair and negative for harm."
_NOT_THE_PAPER = (
    "A turn scores 0.8 × in-box + 0.2 × out-of-box. The method follows the outline of MT-Web2Code, but its "
    "details are our own: these numbers cannot be compared with that paper's."
)


def sections(results: Sequence[ModeResult]) -> list[Section]:
    if not results:
        return [
            Section("No repairs yet", "Damage a golden page in the Library, and import an agent's outputs.")
        ]
    return [section for result in results for section in _of_mode(result)]


def _of_mode(result: ModeResult) -> Iterator[Section]:
    for name, rater in result.raters.items():
        by = PIXELS_ALONE if rater.scoring.gain_by == "pixels" else name
        title = f"{result.mode.capitalize()} turns, by {by}"
        yield _scores(title, result, rater)
        if rater.snowballing:
            yield _snowballing(f"{title}: do errors snowball?", result, rater)
        if rater.captions:
            yield _help(title, "captions", result, rater, rater.captions, _without_captions)
        if rater.hints:
            yield _help(title, "hints", result, rater, rater.hints, lambda variant: variant.system_name)
        yield Section(f"{title}: in detail", _detail_sentence(rater), list(_breakdowns(result, rater)))
    yield _against_people(result)


def _scores(title: str, result: ModeResult, rater: RaterResult) -> Section:
    measure = rater.scoring.measure
    ranked = sorted(rater.systems.values(), key=lambda each: -(each.means[measure].figure.value or 0))
    bars = [_bar(each.variant.system_name, each.means[measure], result) for each in ranked]
    rows: list[list[str | int | ShownFigure]] = [
        [
            s.variant.system_name,
            *(ShownFigure(m.figure, _NUMBER) for m in s.means.values()),
            s.failed,
            s.pasted,
        ]
        for s in ranked
    ]
    headings = ["System", *(_HEADINGS[name] for name in ranked[0].means), "Failed", "Pasted"]
    sentence = f"The highest {measure} is that of {bars[0].label}: {_NUMBER.full(bars[0].figure)}."
    sentence = " ".join([sentence, *result.warnings])
    pasted = sum(each.pasted for each in ranked)
    if pasted:
        sentence += (
            f" Look at the turns that seem to paste a picture over the page ({pasted}) before trusting it."
        )
    targets = {
        (row, column): bar.target
        for row, (bar, system) in enumerate(zip(bars, ranked, strict=True))
        for column in range(1, len(system.means) + 1)
        if bar.target
    }
    blocks: list[Block] = [
        Charts([_chart(_HEADINGS[measure], bars)]),
        Table("Means over turns", headings, rows, targets=targets),
        Note(f"{_GAIN} {_NOT_THE_PAPER}" if measure == "gain" else _NOT_THE_PAPER),
    ]
    return Section(title, sentence, blocks, "warning" if pasted else "plain")


def _snowballing(title: str, result: ModeResult, rater: RaterResult) -> Section:
    charts, sentences = [], []
    for chained, gap in rater.snowballing.items():
        mine, theirs = (
            rater.systems[v].breakdowns["turn"] for v in (chained, replace(chained, chained=False))
        )
        bars = [
            _bar(f"Turn {number}, {start}", side[number], result, muted=side is theirs)
            for number in mine
            for start, side in (("from correct", theirs), ("chained", mine))
            if number in side
        ]
        charts.append(_chart(f"{_agent(chained)}: {rater.scoring.measure} at each turn", bars))
        sentences.append(_verdict(f"After the first turn, chaining changes {_agent(chained)}", gap))
    snowballs = any(gap.figure.below(0) for gap in rater.snowballing.values())
    note = Note(
        "A chained turn inherits the agent's earlier mistakes; a turn from the correct state does not."
    )
    return Section(title, " ".join(sentences), [Charts(charts), note], "warning" if snowballs else "plain")


def _help(
    title: str,
    aid: str,
    result: ModeResult,
    rater: RaterResult,
    gaps: Mapping[Variant, Mean],
    name_of: Callable[[Variant], str],
) -> Section:
    bars = [_bar(name_of(variant), gap, result) for variant, gap in gaps.items()]
    sentences = [
        _verdict(f"{aid.capitalize()} change {name_of(variant)}", gap) for variant, gap in gaps.items()
    ]
    chart = Bars(f"With {aid} minus without, in {rater.scoring.measure}", bars, _GAP, (-100, 100))
    return Section(f"{title}: do {aid} help?", " ".join(sentences), [Charts([chart])])


def _without_captions(variant: Variant) -> str:
    return replace(variant, captions=False).system_name


def _breakdowns(result: ModeResult, rater: RaterResult) -> Iterator[Table]:
    systems = list(rater.systems.values())
    for part in systems[0].breakdowns:
        found = [system.breakdowns[part] for system in systems]
        names = list(dict.fromkeys(name for each in found for name in each))
        rows: list[list[str | ShownFigure]] = [
            [name, *(ShownFigure(each[name].figure, _NUMBER) if name in each else "" for each in found)]
            for name in names
        ]
        if rows:
            headings = [part.capitalize(), *(system.variant.system_name for system in systems)]
            targets = {
                (names.index(name), column): target
                for column, each in enumerate(found, 1)
                for name, mean in each.items()
                if (target := _turns_of(f"{headings[column]}: {part} {name}", mean, result))
            }
            yield Table(f"{_HEADINGS[rater.scoring.measure]} by {part}", headings, rows, targets=targets)


def _detail_sentence(rater: RaterResult) -> str:
    if any(system.breakdowns["operator"] for system in rater.systems.values()):
        return "For an operator or a dimension, gain is that of each defect by itself."
    return "Each cell is a mean over turns."


def _against_people(result: ModeResult) -> Section:
    tiles = [
        Tile(
            f"{name}: rank correlation",
            ShownFigure(found["spearman"]),
            "1 if it orders the turns as people do.",
        )
        for name, found in result.against_people.items()
    ]
    same = result.against_people[PIXELS.name]["agreement"]
    tiles.insert(
        1, Tile("pixels: same verdict", ShownFigure(same, PERCENT), "YES from a gain of 90, PARTIAL from 20.")
    )
    title, rho = f"{result.mode.capitalize()} turns: agreement with people", tiles[0].shown
    if rho.figure.value is None and same.value is None:
        return Section(
            title, "Grade some of these turns in Review to learn how far the pixel score can be trusted."
        )
    return Section(
        title, f"The pixel gain's rank correlation with people is {rho}.", [Tiles("Agreement", tiles)]
    )


def _verdict(opening: str, gap: Mean) -> str:
    figure = gap.figure
    if figure.value is None:
        return f"{opening} by an unknown amount: {figure.reason}."
    sure = (
        "a real loss" if figure.below(0) else "a real gain" if figure.above(0) else "too few pages to be sure"
    )
    return f"{opening} by {_GAP.full(figure)}: {sure if figure.value else 'no difference'}."


def _agent(variant: Variant) -> str:
    aids = ["captions"] * variant.captions + [f"{variant.hints} hints"] * (variant.hints != "none")
    return f"{variant.agent} with {' and '.join(aids)}" if aids else variant.agent


def _chart(title: str, bars: Sequence[Bar]) -> Bars:
    harm = any((bar.figure.value or 0) < 0 for bar in bars)
    return Bars(title, bars, _NUMBER, (-100 if harm else 0, 100))


def _bar(label: str, mean: Mean, result: ModeResult, *, muted: bool = False) -> Bar:
    return Bar(label, mean.figure, _turns_of(label, mean, result), muted, system=label)


def _turns_of(title: str, mean: Mean, result: ModeResult) -> LinkedItems | None:
    if (sheet := result.sheet) is None:
        return None
    wanted = set(mean.item_ids)
    return LinkedItems(
        title,
        sheet,
        lambda: np.flatnonzero([i in wanted for i in sheet.items.ids]),
        (PIXELS.name,),
        by_answers=False,
    )
