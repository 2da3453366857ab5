import math
from contextlib import closing
from itertools import product

import pytest

from proofdesk import open_project
from proofdesk.judge.facts import NOT_RUN, START_FAILED, Fact
from proofdesk.storage.queries import assignments
from proofdesk.storage.store import Store
from support.studies import StudyBuilder


@pytest.fixture
def study(tmp_path):
    """People would pass the first 60 of 300 items. The judge passes 100, and a second judge 80."""
    study = StudyBuilder(tmp_path / "study.proofdesk", missing="zero")
    study.truth = {study.item(task): "YES" if task < 60 else "NO" for task in range(300)}
    for task in range(300):
        study.judge("j", study.item(task), "YES" if task < 100 else "NO")
        study.judge("k", study.item(task), "YES" if task < 80 else "NO")
    return study


def results(study, method, **options):
    with open_project(study.save()) as project:
        return getattr(project, method)(**options)


def grade(study, item_ids, **how):
    for item_id in item_ids:
        study.person("a", item_id, study.truth[item_id], **how)


def test_labels_of_unknown_origin_stay_out_unless_assumed_random(tmp_path):
    study = StudyBuilder(tmp_path / "s.proofdesk")
    for task in range(300):
        study.judge("j", study.item(task), "YES" if task < 60 else "NO")
    for task in (*range(10), *range(60, 100)):
        study.person("a", study.item(task), "YES" if task < 8 or 60 <= task < 65 else "NO")
    found = results(study, "estimate", judge="j")
    assert (found["systems"]["a"]["corrected"]["value"], found["left_out"]["chance_unknown"]) == (None, 50)
    system = results(study, "estimate", judge="j", assume_random=True)["systems"]["a"]
    assert system["raw"]["value"] == 0.2
    assert [system["corrected"]["value"], *system["corrected"]["interval"]] == pytest.approx(
        [0.26, 54 / 300, 107 / 300]
    )


def test_an_audit_is_kept_and_grows_at_its_end(study):
    first = results(study, "audit", size=40)
    assert (len(first["items"]), first["probability"]) == (40, 40 / 300)
    grade(study, first["items"][:10], selection="audit", probability=first["probability"])
    assert results(study, "audit")["items"] == first["items"][10:]
    grown = results(study, "audit", size=70)["items"]
    assert (grown[:30], len(set(grown))) == (first["items"][10:], 60)


def test_only_the_part_of_an_audit_that_was_reached_counts(study):
    items = results(study, "audit", size=100)["items"]
    grade(study, [items[3], items[90]], selection="suspected")
    grade(study, [*items[:3], *items[5:40]], selection="audit", probability=1 / 3)
    found = results(study, "estimate", judge="j")
    assert found["systems"]["a"]["corrected"]["n"] == 39
    assert (found["left_out"]["audit_skipped"], found["left_out"]["chance_unknown"]) == (1, 1)


def test_likely_errors_come_first_and_bend_neither_estimate_nor_agreement(study):
    suspects = results(study, "likely_errors", judge="j")["items"]
    assert set(suspects) == {study.item(task) for task in range(80, 100)}
    grade(study, [study.item(task) for task in (*range(10), *range(200, 220))])
    before = results(study, "estimate", judge="j", assume_random=True)["systems"]
    grade(study, suspects, selection="suspected")
    assert results(study, "estimate", judge="j", assume_random=True)["systems"] == before
    card = results(study, "agreement")["questions"]["outcome"]["judges"]["j"]
    assert (card["agreement"]["value"], card["left_out"]["chosen_as_likely_errors"]) == (1, 20)


def test_a_site_that_never_started_is_a_known_failure(study):
    grade(study, study.truth, selection="assigned", probability=1.0)
    study.add(*(Fact.of(study.item(task), NOT_RUN, START_FAILED) for task in range(300, 400)))
    system = results(study, "estimate", judge="j")["systems"]["a"]
    assert (system["raw"]["value"], system["corrected"]["interval"], system["corrected"]["n"]) == (
        0.25,
        [0.15, 0.15],
        300,
    )


def test_labels_on_tuning_tasks_do_not_speak_for_other_items(study):
    grade(study, [study.item(task) for task in range(0, 300, 3)])
    results(study, "split")
    found = results(study, "estimate", judge="j", assume_random=True)
    assert 0 < found["left_out"]["on_tuning_tasks"] == 100 - found["systems"]["a"]["corrected"]["n"]


def test_scales_are_corrected_and_level_systems_are_not_distinguishable(tmp_path):
    study = StudyBuilder(tmp_path / "s.proofdesk", {"look": {"type": "scale", "range": [1, 5]}})
    for task in range(120):
        for system, base in (("a", 3), ("b", 3), ("c", 1)):
            study.judge("j", study.item(task, system), base + task % 2 + 1, "look")
            if task < 40:
                study.person("p", study.item(task, system), base + task % 2, "look", probability=1 / 3)
    found = results(study, "estimate", judge="j")
    assert (found["scale"], found["systems"]["a"]["raw"]["value"]) == ([1, 5], 0.875)
    assert found["systems"]["a"]["corrected"]["value"] == pytest.approx(0.625)
    assert [gap["distinguishable"] for gap in found["differences"]] == [False, True, True]


def test_a_fully_labelled_hard_stratum_speaks_for_no_other_item(tmp_path):
    study = StudyBuilder(tmp_path / "s.proofdesk")
    for task in range(500):
        study.judge("j", study.item(task), "YES")
    for task in range(100):
        study.person("p", study.item(task), "YES" if task < 20 else "NO", probability=1.0)
    for task in range(100, 140):
        study.person("p", study.item(task), "YES" if task < 136 else "NO", probability=0.1)
    corrected = results(study, "estimate", judge="j")["systems"]["a"]["corrected"]
    assert corrected["value"] == pytest.approx((20 + 400 * 0.9) / 500)
    assert corrected["interval"][0] < 0.76 < corrected["interval"][1]


def grade_queue(study, name, count=None, *, skipping=()):
    """As the window would: in the person's order, with the chance that the plan recorded."""
    with closing(Store.open(study.save())) as store, store.read() as db:
        queue = assignments.queue(db, study.rater(name, "human"))
    graded = [each for each in queue if each not in skipping][:count]
    for item_id in graded:
        study.person(
            name,
            item_id,
            study.truth[item_id],
            selection=queue[item_id].selection,
            probability=queue[item_id].probability,
        )
    return graded


def corrected_score(study, **options):
    return results(study, "estimate", judge="j", **options)["systems"]["a"]["corrected"]


def test_a_pilot_s_labels_weigh_as_much_as_those_assigned_later(study, tmp_path):
    results(study, "assign", to=["p"], pilot=12)
    pilot = grade_queue(study, "p")
    results(study, "assign", to=["p"])
    later = grade_queue(study, "p", 88, skipping=pilot)
    plain = StudyBuilder(tmp_path / "plain.proofdesk")
    for task in range(300):
        plain.judge("j", plain.item(task), "YES" if task < 100 else "NO")
    for item_id in (*pilot, *later):
        plain.person("p", item_id, study.truth[item_id], probability=1 / 3)
    assert corrected_score(study)["interval"] == pytest.approx(corrected_score(plain)["interval"])


def test_items_imported_after_an_assignment_have_their_own_chance(study):
    results(study, "assign", to=["p"])
    first = grade_queue(study, "p")
    for task in range(300, 600):
        study.truth[study.judge("j", study.item(task), "YES").item_id] = "NO"
    assert corrected_score(study)["interval"] == pytest.approx([0.1, 0.6])
    results(study, "assign", to=["p"])
    grade_queue(study, "p", 30, skipping=first)
    assert corrected_score(study)["value"] == pytest.approx(0.1)


def test_a_queue_counts_the_likely_errors_that_it_passes(study):
    results(study, "assign", to=["p"])
    suspects = [study.item(task) for task in range(60, 100)]
    for item_id in suspects:
        study.person("p", item_id, "NO", selection="suspected")
    grade_queue(study, "p", 200, skipping=suspects)
    assert corrected_score(study)["value"] == pytest.approx(0.2, abs=0.04)


@pytest.fixture
def rivals(tmp_path):
    """People would pass 120 of a's 200 items and 80 of b's. The judge errs on every tenth task."""
    study = StudyBuilder(tmp_path / "rivals.proofdesk")
    study.truth, study.task_of = {}, {}
    for task, (system, passes) in product(range(200), (("a", 120), ("b", 80))):
        item_id = study.item(task, system)
        study.truth[item_id], study.task_of[item_id] = "YES" if task < passes else "NO", task
        study.judge("j", item_id, "YES" if (task < passes) != (task % 10 == 0) else "NO")
    return study


def test_an_audit_takes_the_same_tasks_for_every_system_and_for_one_that_comes_later(rivals):
    drawn = results(rivals, "audit", size=60)["items"]
    tasks = [rivals.task_of[each] for each in drawn]
    assert tasks[::2] == tasks[1::2]
    later = {rivals.item(task, "c"): task for task in range(200)}
    assert [later[each] for each in results(rivals, "audit", size=90)["items"][60:]] == tasks[::2]


def test_a_difference_allows_for_looking_until_the_audit_has_its_size(rivals):
    def look():
        found = results(rivals, "estimate", judge="j")
        low, high = found["differences"][0]["difference"]["interval"]
        return found["look"], high - low

    drawn = results(rivals, "audit", size=160)["items"]
    grade(rivals, drawn[:-2], selection="audit", probability=0.4)
    early, early_width = look()
    grade(rivals, drawn[-2:], selection="audit", probability=0.4)
    complete, width = look()
    grade(rivals, results(rivals, "audit", size=162)["items"], selection="audit", probability=0.4)
    again, second_width = look()
    assert [tuple(each.values()) for each in (early, complete, again)] == [(True, 1), (False, 1), (False, 2)]
    assert width * 1.2 < second_width < early_width


def test_a_width_fixes_the_size_and_labels_at_hand_make_it_smaller(rivals):
    pilot = results(rivals, "audit", width=0.3)["items"]
    assert len(pilot) == math.ceil(400 / (1 + 200 * (0.3 / 1.96) ** 2))
    grade(rivals, pilot, selection="audit", probability=0.2)
    size = len(pilot) + len(results(rivals, "audit", width=0.1)["items"])
    assert len(pilot) < size < 400 / (1 + 200 * (0.1 / 1.96) ** 2) * 1.1


@pytest.mark.parametrize("voters", ["members", "repeats"])
def test_the_votes_behind_a_verdict_narrow_its_interval(tmp_path, voters):
    study = StudyBuilder(tmp_path / "s.proofdesk")
    for task in range(400):
        item_id, truth = study.item(task), "YES" if task % 2 else "NO"
        study.judge("plain", item_id, "YES")
        for number, vote in enumerate(("YES", "YES", truth)):
            name, trial = (f"m{number}", 0) if voters == "members" else ("j", number)
            study.judge(name, item_id, vote, trial=trial)
        if task < 60:
            study.person("p", item_id, truth, probability=0.15)
    if voters == "members":
        results(study, "ensemble", name="j", of=["m0", "m1", "m2"])
    plain = results(study, "estimate", judge="plain")["systems"]["a"]["corrected"]["interval"]
    low, high = corrected_score(study)["interval"]
    assert high - low < (plain[1] - plain[0]) / 2


def test_split_items_count_in_equal_shares_and_repeats_as_one_task(tmp_path):
    study = StudyBuilder(tmp_path / "s.proofdesk")
    for task, run in [*product(range(10), range(4)), *product(range(10, 40), [0])]:
        study.judge("j", study.item(task, run=run), "YES")
        for name, value in (("p", "YES" if task < 10 else "NO"), ("q", "PARTIAL" if task < 10 else "NO")):
            study.person(name, study.item(task, run=run), value, probability=1.0)
    assert corrected_score(study)["value"] == pytest.approx(0.75 / 4)


def test_a_system_that_is_fully_graded_or_never_ran_needs_no_audit(tmp_path):
    study = StudyBuilder(tmp_path / "s.proofdesk")
    for task in range(50):
        study.add(Fact.of(study.item(task, "b"), NOT_RUN, START_FAILED))
        if task < 30:
            study.add(Fact.of(study.item(task), NOT_RUN, START_FAILED))
        else:
            study.judge("j", study.item(task), "YES")
            study.person("p", study.item(task), "YES" if task < 48 else "NO")
    found = results(study, "estimate", judge="j")
    assert [each["corrected"]["interval"] for each in found["systems"].values()] == [[0.36, 0.36], [0, 0]]
    assert found["differences"][0]["distinguishable"]
