"""How an attempt in the files compares with what the project holds under its name."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...judge.facts import CLOSING, NOT_RUN, SITE, VIEWPORT
from ...judge.golden import GOLDEN
from ...judge.judgments import Judgment
from ...judge.records import Item, Turn
from ...storage.formats.bundles import Bundle, Case
from ...storage.queries import facts, imported, judgments
from ...storage.rows import Db, stored_ids

AttemptedTasks = Mapping[tuple[str, str], Mapping[str, str]]


class Stored:
    """The project's side of some bundles, read at once."""

    def __init__(self, db: Db, bundles: Sequence[Bundle], attempted: AttemptedTasks) -> None:
        attempt_ids = [bundle.attempt.id for bundle in bundles]
        self.item_ids = stored_ids(db, Item, (case.item.id for bundle in bundles for case in bundle.cases))
        self.sites = facts.values(db, SITE, attempt_ids)
        self.goldens = facts.values(db, GOLDEN, (bundle.task.id for bundle in bundles))
        self.viewports = facts.values(db, VIEWPORT, attempt_ids)
        self.closings = facts.values(db, CLOSING, self.item_ids)
        self.not_run = facts.values(db, NOT_RUN, self.item_ids)
        self.answers: dict[str, list[Judgment]] = defaultdict(list)
        for each in judgments.current(db, self.item_ids).values():
            self.answers[each.item_id].append(each)
        self._tracks = imported.tracks(db, attempt_ids)
        self._attempted = attempted

    def turns(self, case: Case) -> list[Turn]:
        return self._tracks.get((case.item.attempt_id or "", case.item.check_id), [])

    def difference(self, bundle: Bundle) -> str | None:
        """What the project has otherwise. Having more or less of the same run is no difference."""
        tasks = self._attempted.get((bundle.system.id, bundle.task.key), {})
        if tasks.get(bundle.benchmark, bundle.task.id) != bundle.task.id:
            return "another instruction"
        if bundle.site_id and self.sites.get(bundle.attempt.id, bundle.site_id) != bundle.site_id:
            return "another site"
        for case in bundle.cases:
            if not all(map(_is_same_turn, self.turns(case), case.turns)):
                return "other turns or screenshots"
            if self._has_other_verdict(case):
                return "another verdict"
        return None

    def shares_evidence(self, bundle: Bundle) -> bool:
        same_site = bundle.site_id and bundle.attempt.id in self.sites
        return bool(same_site or any(case.turns and self.turns(case) for case in bundle.cases))

    def is_answered(self, case: Case) -> bool:
        """By anyone but the raters that come with the run."""
        own = {verdict.rater.id for verdict in case.verdicts}
        answers = self.answers.get(case.item.id, ())
        return any(each.status == "answered" and each.rater_id not in own for each in answers)

    def _has_other_verdict(self, case: Case) -> bool:
        if len(case.turns) != len(self.turns(case)):
            return False
        closing = self.closings.get(case.item.id)
        raters = {verdict.rater.id for verdict in case.verdicts}
        given = [(verdict.rater.id, verdict.value) for verdict in case.verdicts]
        return (closing and case.closing and closing != case.closing) or any(
            each.rater_id in raters and (each.rater_id, each.value) not in given
            for each in self.answers.get(case.item.id, ())
        )


def _is_same_turn(stored: Turn, read: Turn) -> bool:
    """A screenshot that has since been deleted from the folder is no difference."""
    if stored == read:
        return True
    words, reasoning = (re.sub("[\0\ud800-\udfff]", "\ufffd", text) for text in (read.words, read.reasoning))
    picture = read.screenshot_id or stored.screenshot_id
    return stored == replace(
        read, words=words, reasoning=reasoning, screenshot_id=picture, details=stored.details
    )
