"""Model-checked verdicts: a model compared them with the pages' pictures and source.

PROOFDESK_ALL_PAGES=1 asks for every probe on all 22 pages, each beside axe-core and the Tab key.
"""

import os
import re

import pytest

from proofdesk.app.benchmarks.refcraft.inspection import InspectedPage
from proofdesk.app.benchmarks.refcraft.probes import PROBES, run_probe
from proofdesk.judge.refcraft.viewports import VIEWPORTS
from proofdesk.storage.formats.sites import read_site
from support.chromium import Visit, chromium
from support.outside_checks import axe_nodes, axe_source, is_among, tab_stops

IS_LONG = bool(os.environ.get("PROOFDESK_ALL_PAGES"))
PARAMETERS = {"target": "#2563eb", "ref": "A", "viewports": [1280, 375]}
NAVY = {"hue": [0] * 7 + [1] + [0] * 4, "v": 0.12, "s": 0.5}
TABLE = """
10955                       +++.. ++F++ FF+FF +.++
11825                       ++++F +++.F +F+FF ++..
13033                       +++FF ++..F FF+FF +...
7557                        ++F.. +FF+. +F+FF +.F+
777                         +++FF ++..F FF+.F +...
8659                        ++F.. FF..F +F+FF ++..
artisan-csa                 +++F. ++F++ F++.F ++++
case-study-landing-page     ++FF. +F+++ F+FFF +.++
company-acronym-list        +++FF FFF++ FF++F +.++
csv-to-charts               F.... .F..+ ..... .+.+
customer-journey-flow-5.2   +++F+ F+F++ FFF+F +..+
customer-journey-flow       +++F. F++++ +F+.F +..+
employee-skills-matrix      +++F. FFF++ +FF+F +.+F
healthy-meal-tracker        +++F+ +FF++ +FFFF +.F+
nonprofit-impact-report     ++F+. +F+++ FFFF+ F+++
ocean-wave-simulation       +++.. F+F+. +F+F+ F.++
online-course-landing-page  ++FFF +FF++ F+FFF +.++
online-whiteboard           +++.. F+F++ +F++F ++FF
podcast-homepage            +++F+ F+F++ FFFF+ F+F+
regex-lab                   +++++ F+F++ +FFF+ F.++
tiny-kanban                 +++FF F+F++ +FFF+ F.F+
weather-theatre             F.... ..... ..... ....
"""
"""In the order of `PROBES`: + passes, F fails, and a dot is blocked."""
STATUSES = {"+": "pass", "F": "fail", ".": "blocked"}
VERDICTS = {
    name: dict(zip(PROBES, map(STATUSES.get, "".join(marks)), strict=True))
    for name, *marks in map(str.split, TABLE.strip().splitlines())
}


@pytest.fixture(scope="module")
def real(shared_data):
    files = {path.stem: path for path in shared_data.glob("design2code/*.html")}
    files |= {path.parent.name: path for path in shared_data.glob("gpt5-*/*/index.html")}
    return {name: read_site(files[name]) for name in VERDICTS}


@pytest.fixture(scope="module")
def browser():
    with chromium() as launched:
        yield launched


@pytest.mark.parametrize(
    ("name", "probe", "status", "why"),
    [
        ("ocean-wave-simulation", "no_js_errors", "pass", ""),
        ("weather-theatre", "dom_changes_on_click", "blocked", "could not run this page"),
        ("healthy-meal-tracker", "empty_state_present", "pass", "No meals yet"),
        ("podcast-homepage", "empty_state_present", "pass", "No episodes match"),
        ("customer-journey-flow-5.2", "empty_state_present", "pass", "No connections"),
        ("company-acronym-list", "empty_state_present", "fail", "after a search"),
        ("nonprofit-impact-report", "contrast_ratio", "fail", "“2021” is at 1."),
        ("csv-to-charts", "contrast_ratio", "fail", "is at 2."),
    ],
)
def test_a_verdict_has_the_right_reason(pool, real, name, probe, status, why):
    size = "200x200" if name.startswith("ocean") else "1024x600"  # its WebGL is drawn without a graphics card
    found = run_probe(InspectedPage(pool, real[name], {}), {"probe": probe, "viewport": size})
    assert (found.status, why in found.why) == (status, True), found


@pytest.mark.parametrize("name", VERDICTS if IS_LONG else ["online-whiteboard"])
def test_every_verdict_is_as_checked_and_outside_checks_agree(pool, real, browser, request, name):
    page = InspectedPage(pool, real[name], {"A": NAVY})
    assert {each: run_probe(page, {"probe": each, **PARAMETERS}).status for each in PROBES} == VERDICTS[name]

    measured, contrasts, reach = page.read(
        (VIEWPORTS[0], each) for each in ("measure", "nextTexts", "keyboardReach")
    )
    axe = axe_source(request.config.cache.mkdir("axe-core"))
    with Visit(browser, real[name], VIEWPORTS[0], frozen=False) as visit:
        for probe in ("form_labels", "text_alternatives"):
            assert_same_faults(measured[probe]["places"], axe_nodes(visit, axe, probe))
        assert_same_contrast(contrasts["texts"], axe_nodes(visit, axe, "contrast_ratio"))
        stops = tab_stops(visit)
    assert not [each for each in reach["places"] if is_among(each["rect"], stops)]
    assert len(stops) >= reach["total"] - reach["count"]


def assert_same_faults(ours, nodes):
    """axe takes a placeholder for a label."""
    has_fault = (each for each in nodes if each["kind"] == "violations")
    only_hinted = [each["rect"] for each in nodes if "placeholder=" in each["html"]]
    theirs, ours = [each["rect"] for each in has_fault], [each["rect"] for each in ours]
    assert [each for each in theirs if not is_among(each, ours)] == []
    assert [each for each in ours if not is_among(each, theirs + only_hinted)] == []


def assert_same_contrast(texts, nodes):
    """Wherever axe gives a ratio. It overlooks a glow behind text, which matters only at high ratios."""
    for node in (each for each in nodes if each["kind"] != "incomplete" and each["ratio"]):
        ours = [each["ratio"] for each in texts if is_among(each["rect"], [node["rect"]])]
        # The two browsers may choose different fonts, as for Japanese, and then only the words agree.
        ours = ours or [
            each["ratio"]
            for each in texts
            if f">{each['words']}<" in re.sub(r"\s*([<>])\s*", r"\1", node["html"])
        ]
        assert ours or node["kind"] == "passes", node
        within = 0.1 if node["ratio"] < 7 else 0.15 * node["ratio"]
        assert not ours or min(abs(each - node["ratio"]) for each in ours) <= within, (node, ours)
