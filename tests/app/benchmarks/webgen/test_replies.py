import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofdesk.app.benchmarks.webgen.formats.replies import (
    meant_grade,
    meant_verdict,
    upstream_grade,
    upstream_verdict,
)


@pytest.mark.parametrize(
    ("reply", "upstream", "meant"),
    [
        ("Thought: It works. Action: ANSWER; YES", "YES", "YES"),
        ("Thought: I cannot say YES. Action: ANSWER; NO", "YES", "NO"),
        ("Thought: Not even PARTIAL. Action: ANSWER; [NO]", "PARTIAL", "NO"),
        ("Answer: PARTIAL Explanation: half of it worked", "PARTIAL", "PARTIAL"),
        ("Thought: It works. Action: ANSWER; Yes", "NO", "YES"),
        ("Thought: Try again. Action: Click [3]", "NO", None),
        ("Thought: My answer: YES so far.\nAction: Click [3]", "YES", None),
        ("Action: ANSWER; YES/NO", "YES", None),
        ("Action: ANSWER; YES, NO or PARTIAL", "YES", None),
        ("Action: ANSWER; NO, no results appear", "NO", "NO"),
        ("Action: ANSWER; No chart is drawn, so PARTIAL", "PARTIAL", "PARTIAL"),
        ("Action: ANSWER; The EYES icon is there", "YES", None),
        ("**Final answer:** partial\nHalf of it.", "NO", "PARTIAL"),
        ('The page says "Verdict: YES". Verdict: MAYBE', "YES", None),
        ("Action: ANSWER; NO. The answer is not shown.", "NO", "NO"),
        ("So the answer is partial.", "NO", "PARTIAL"),
        ("Action: ANSWER; YES. On reflection it should be NO.", "YES", None),
        ("Action: ANSWER; PARTIAL. The YES button works, but the count is 2.", "YES", "PARTIAL"),
        ("It is not a YES.", "YES", None),
        ("NO\n\nThe page is blank.", "NO", "NO"),
        ("", "NO", None),
    ],
)
def test_both_readings_of_a_verdict(reply, upstream, meant):
    assert (upstream_verdict(reply), meant_verdict(reply)) == (upstream, meant)


@pytest.mark.parametrize(
    ("reply", "upstream", "meant"),
    [
        ("**Grade:** 3/5", 3, 3),
        ("Analysis: an upgrade to the 2-column layout would help. Grade: 4", 2, 4),
        ("Analysis: student grades for 9 classes are shown. Grade: 2", 9, 2),
        ("Grade (1-5): 4", 1, 4),
        ("Score: 4", 0, None),
        ("### Grade\n[5]", 5, 5),
        ("\x1b[32mGrade\xa0：4\x1b[0m", 4, 4),
        ("Grade: 3. Final grade: good", 3, None),
        ("Grade: 4\nThat is too kind, so I lower it to 3.", 4, None),
        ("Grade: 4\nIt has 3 columns. So the grade is 4.", 4, 4),
        ("Grade: 10", 1, None),
        ("Grade: 3.5", 3, None),
        ("Grade: 4/10", 4, None),
        ("Grade: 3-4", 3, None),
    ],
)
def test_both_readings_of_a_grade(reply, upstream, meant):
    assert (upstream_grade(reply), meant_grade(reply)) == (upstream, meant)


@given(
    st.lists(st.sampled_from(["YES", "NO", "PARTIAL", "not", "Answer:", "Click [1]", "\n", "."])),
    st.sampled_from(["YES", "PARTIAL", "NO"]),
)
def test_no_thought_changes_the_verdict(thought, verdict):
    assert meant_verdict(f"Thought: {' '.join(thought)}\nAction: ANSWER; {verdict}") == verdict
