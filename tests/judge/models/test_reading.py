import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofdesk import ProofdeskError
from proofdesk.judge.models.forms import Form, rubrics
from proofdesk.judge.models.pictures import Screenshot
from proofdesk.judge.models.settings import JudgeSettings
from proofdesk.judge.questions import Question
from support.judging import painted
from support.study import APPEARANCE, DEFECTS, OUTCOME


def form(*questions, **settings):
    return Form(questions, JudgeSettings(provider="openai", model="m", **settings))


def read(question, text, views=(), **settings):
    return form(question, **settings).read(text, views)[0].value


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Nothing broke. Verdict: YES", "YES"),
        ("**partial**", "PARTIAL"),
        ("Verdict:\u200bNO", "NO"),
        ("**Final verdict:**\nyes.\nThat is all.", "YES"),
        ('The page says "Verdict: YES". Verdict: NO', "NO"),
        ('Verdict: NO. The banner says "Verdict: YES".', "NO"),
        ('Verdict: "NO"', "NO"),
        ("It doesn't work. Verdict: NO. That's it", "NO"),
        ('{"reason": "It says Verdict: YES", "verdict": "NO"}', "NO"),
        ('```json\n{"reason": "a, }", "verdict": "YES"}\n```', "YES"),
        ("4/5", 4),
        ("An upgrade: 2 would help. Grade (1-5): 4", 4),
        ('{"reason": "", "score": 4.0}', 4),
    ],
)
def test_replies_that_have_an_answer(text, value):
    found = read(OUTCOME if isinstance(value, str) else APPEARANCE, text)
    assert (found, type(found)) == (value, type(value))


@pytest.mark.parametrize(
    "text",
    [
        "NOT YES",
        "YES/NO",
        "Verdict: YES/NO",
        "Verdict: YESTERDAY",
        "Verdict: YES at first. Verdict: MAYBE",
        "Verdict: YES. Verdict:",
        "downgrade: YES",
        'The page says "Verdict: YES".',
        'Here it is: {"reason": "", "verdict": "YES"}',
        '{"reason": "", "verdict": "YES",}',
        '{"reason": "", "verdict": "NO", "verdict": "YES"}',
        '{"reason": "Verdict: YES"}',
        '{"reason": "Verdict: YES',
        '{"reason": "", "verdict": "YES", "pass": false}',
        '{"reason": "", "verdict": null}',
        '[{"reason": "", "verdict": "YES"}]',
        pytest.param('{"a":' * 100_000, id="deep"),
    ],
)
def test_replies_that_have_no_verdict(text):
    with pytest.raises(ProofdeskError):
        read(OUTCOME, text)


@pytest.mark.parametrize("score", ["true", "NaN", "1e999", '"4"', "6", "0", "3.5"])
def test_a_score_is_never_coerced_or_clamped(score):
    with pytest.raises(ProofdeskError):
        read(APPEARANCE, f'{{"reason": "", "score": {score}}}')


@pytest.mark.parametrize("text", ["Score: 10", "Score: 4/10", "Score: 4.5", "Score: -1"])
def test_a_number_off_the_scale_says_so(text):
    with pytest.raises(ProofdeskError, match="out of range"):
        read(APPEARANCE, text)


@given(st.text(st.characters(exclude_characters="{")), st.sampled_from(OUTCOME.labels))
def test_whatever_comes_before_the_last_marker_changes_nothing(before, verdict):
    assert read(OUTCOME, f"Verdict: YES {before}\nVerdict: {verdict}") == verdict


def test_recorded_replies_in_and_out_of_the_schema(shared_data):
    def said(case):
        body = json.loads((shared_data / "llama-cpp" / f"{case}.200.json").read_text(encoding="utf-8"))
        return body["choices"][0]["message"]["content"]

    assert read(APPEARANCE, said("schema")) == 5
    for case in ("json_object", "schema_misplaced", "json_asked_not_enforced", "tall", "truncated"):
        with pytest.raises(ProofdeskError):
            read(APPEARANCE, said(case))


def boxed(corners, picture=2):
    box = {
        "label": "Text",
        "picture": picture,
        **dict(zip(("xmin", "ymin", "xmax", "ymax"), corners, strict=True)),
    }
    return json.dumps({"reason": "", "boxes": [box]})


WIDE = painted((2000, 2050))
"""In tiles of 1000 x 560: halved, and cut in two at y = 961."""
TILES = Screenshot.of(WIDE).tiles(1000, 560)


@pytest.mark.parametrize(
    ("units", "corners"),
    [
        ("pixels", (250, 0, 500, 272)),
        ("xy-1000", (250, 0, 500, 500)),
        ("yx-1000", (250, 0, 500, 500)),
        ("pixels-28", (252, 0, 504, 266)),
    ],
)
def test_every_convention_gives_the_same_place_on_the_screenshot(units, corners):
    assert read(DEFECTS, boxed(corners), TILES, box_units=units) == [
        {"x": 500, "y": 961, "w": 500, "h": pytest.approx(544, abs=1), "label": "Text", "image": WIDE.id}
    ]


def test_gemini_is_asked_for_y_first():
    closing = Form((DEFECTS,), JudgeSettings(provider="gemini", model="m")).closing()
    assert closing.index("ymin") < closing.index("xmin")
    assert "0 to 1000" in closing


@pytest.mark.parametrize(
    "text",
    [
        boxed((50, 0, 10, 10)),
        boxed((0, 0, 1001, 10)),
        boxed((-1, 0, 9, 9)),
        boxed((0, 0, 9, 9), picture=0),
        boxed((0, 0, 9, 9), picture=3),
        boxed((0, 0, 9, 9), picture=1.5),
    ],
)
def test_an_impossible_box_is_rejected(text):
    with pytest.raises(ProofdeskError):
        read(DEFECTS, text, TILES)


def test_the_five_region_rows_are_one_rubric_with_its_own_prompt():
    names = ("layout", "elements", "text", "color", "spacing")
    rows = [Question(name=name, type="scale", range=(1, 5)) for name in names]
    grouped = rubrics([OUTCOME, *rows, APPEARANCE])
    assert [form(*group).prompt_name for group in grouped] == ["outcome", "region", "appearance"]


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"prompts": {"outcome": "$system"}}, r"only \$rubric"),
        ({"prompts": {"outcome": "5 $"}}, "dollar sign"),
        ({"prompts": {"verdict": ""}}, "no prompt"),
        ({"base_url": "localhost:8080"}, "whole address"),
        ({"base_url": "https://example.test/v1?key=zz-secret"}, "no password or key"),
        ({"base_url": "https://me:zz-secret@example.test"}, "no password or key"),
        ({"api_key": "zz-secret"}, "no such setting"),
    ],
)
def test_bad_settings_are_explained_without_repeating_them(settings, complaint):
    with pytest.raises(ProofdeskError, match=complaint) as raised:
        JudgeSettings.parse({"provider": "openai", "model": "m", **settings})
    assert "zz-secret" not in str(raised.value)
