import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofdesk import ProofdeskError
from proofdesk.judge.models.forms import ModelForm, rubrics
from proofdesk.judge.models.free_text import read_label
from proofdesk.judge.models.pictures import Screenshot
from proofdesk.judge.models.settings import JudgeSettings
from proofdesk.judge.questions import ScaleQuestion
from support.judging import painted
from support.study import APPEARANCE, DEFECTS, OUTCOME


def form(*questions, **settings):
    return ModelForm(questions, JudgeSettings(provider="openai", model="m", **settings))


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
        ("The agent's answer: Paris. Verdict: NO", "NO"),
        ("Verdict (YES/PARTIAL/NO): no\n\nFinal verdict: NO", "NO"),
        ("1. **Appearance score (out of 5):** 4", 4),
        ("4/5", 4),
        ("Did it load? Yes. Was it saved? No.\nVerdict: NO", "NO"),
        ("Verdict: YES\nNo errors were seen.", "YES"),
        ("Here is my assessment:\r\n\r\nVerdict: NO", "NO"),
        ("## Final verdict\nVerdict: NO", "NO"),
        ("```\nVerdict: NO\n```", "NO"),
        ("```\nNO\n```", "NO"),
        ("Score: 4\n1. It slips in turn 2.\n2. See picture 3, where 2 out of 10 cards overlap.", 4),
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


@pytest.mark.parametrize(
    ("question", "text"),
    [
        (OUTCOME, "Verdict: NO. The last picture contradicts the agent's answer: yes."),
        (OUTCOME, "Verdict: YES\nOn reflection my revised verdict: NO, as nothing was saved"),
        (OUTCOME, "Verdict: YES\nVerdict: NO"),
        (OUTCOME, "The agent's answer: yes"),
        (OUTCOME, "The tester's verdict: YES"),
        (OUTCOME, "Verdict: YES. Actually, no: the cart stays empty."),
        (OUTCOME, "Verdict: YES\n\nWait, on reflection the verdict is NO."),
        (OUTCOME, "Answer: yes\nConclusion: NO"),
        (OUTCOME, "Conclusion: NO\nAnswer: yes"),
        (OUTCOME, "Verdict: YES. Or PARTIAL."),
        (OUTCOME, "NO. The agent made it up.\nAnswer: yes"),
        (OUTCOME, "[THINK]Hmm. Verdict: YES. Or not[/THINK]NO"),
        (OUTCOME, "The agent replied:\nAnswer: yes\nThis is false."),
        (OUTCOME, "The page shows this.\n```\nVerdict: YES\n```\nI cannot tell."),
        (OUTCOME, 'The banner reads "Hello.\nVerdict: YES\n" which I ignore.'),
        (OUTCOME, "If it works, I write e.g. Verdict: YES. It does not."),
        (APPEARANCE, "Score: 4. That is out of 10."),
        (APPEARANCE, "Rating scale: 1-10\nScore: 4"),
        (APPEARANCE, "On a ten-point scale. Score: 4"),
        (APPEARANCE, "On a 1-to-10 scale. Score: 4"),
        (APPEARANCE, "### Confidence\nScore: 5"),
        (APPEARANCE, "Layout\nScore: 4\nOverall it deserves 2/5."),
        (APPEARANCE, "Overall: 2\nColour\nScore: 4"),
        (APPEARANCE, "Score: 4\nRevised to 3."),
        (APPEARANCE, "Score: 2\nConfidence score: 5"),
        (APPEARANCE, "Overall score: 2/5. It is bare. Colour score: 4/5"),
        (APPEARANCE, "Confidence score: 5"),
        (APPEARANCE, "Score (confidence): 5"),
        (APPEARANCE, "Score (1-10): 4"),
        (APPEARANCE, "Score (0 to 5): 4"),
        (APPEARANCE, "Score (out of 10): 4"),
        (APPEARANCE, "I use a scale of 1 to 10.\nScore: 4"),
        (APPEARANCE, "Score:\n1. Layout is poor\n2. Colours clash"),
    ],
)
def test_an_ambiguous_reply_is_invalid(question, text):
    with pytest.raises(ProofdeskError):
        read(question, text)


OWN = ["Verdict: {}", "**Final verdict:** {}", "Score: {}", "Overall score = {}", "- My rating:\n{}\n"]
OTHERS = [
    "Confidence score: {}",
    "Colour rating: {}",
    "It contradicts the agent's answer: {}",
    "Grade (layout): {}",
    'The page says "Verdict: {}"',
    "It has {} of them",
]


@given(st.data(), st.sampled_from([OUTCOME, APPEARANCE]), st.sampled_from([". ", "\n", ".\n\n"]))
def test_prose_is_read_as_its_own_verdict_or_not_at_all_in_any_order(data, question, between):
    def sentences(forms):
        return data.draw(
            st.lists(st.tuples(st.sampled_from(forms), st.sampled_from(question.labels)), max_size=3)
        )

    own, others = sentences(OWN), sentences(OTHERS)
    text = between.join(form.format(label) for form, label in data.draw(st.permutations(own + others)))
    meant = {label for _, label in own}
    rivals = {label for form, label in others if form in OTHERS[:4]}
    if len(meant) == 1 and rivals <= meant:
        assert read(question, text) == meant.pop()
    else:
        with pytest.raises(ProofdeskError):
            read(question, text)


@given(st.text(st.characters(exclude_characters="{")), st.sampled_from(OUTCOME.labels))
def test_nothing_before_or_after_a_verdict_turns_it_into_another(other, verdict):
    for text in (f"{other}\nVerdict: {verdict}", f"Verdict: {verdict}\n{other}"):
        with suppress(ProofdeskError):
            assert read(OUTCOME, text) == verdict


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
    closing = ModelForm((DEFECTS,), JudgeSettings(provider="gemini", model="m")).closing()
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
    rows = [ScaleQuestion(name=name, range=(1, 5)) for name in names]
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


@pytest.mark.parametrize(
    ("answer", "reason", "doubt"),
    [
        ("first", "The second is cluttered, so the first is better.", "But the second one wins."),
        ("first", "It is cleaner than the second.", "I prefer the latter, for its menu."),
        ("second", "The first is not better in any way.", "They are equally good, really."),
        ("tie", "The first has a menu, and the second a footer.", "The first is clearly ahead."),
        ("YES", "It actually saves, with no wait and no errors.", "Scratch that, the form never submits."),
        ("NO", "It shows a partial list instead.", "PARTIAL fits better here."),
        (4, "It has 3 columns, and one is too narrow.", "That is too generous."),
        (5, "Turns 2 and 3 show two tidy pages.", "I would give it a three for the overlap."),
    ],
)
def test_reasons_may_follow_an_answer_but_second_thoughts_may_not(answer, reason, doubt):
    labels = next(
        each for each in (("first", "tie", "second"), OUTCOME.labels, APPEARANCE.labels) if answer in each
    )
    assert read_label(f"Answer: {answer}\n{reason}", labels) == answer
    with pytest.raises(ProofdeskError, match="take back"):
        read_label(f"Answer: {answer}\n{reason} {doubt}", labels)
