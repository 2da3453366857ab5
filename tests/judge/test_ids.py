"""Ids are in users' files, so the quick ways to make them must give what the plain one does."""

import hashlib
import json
from dataclasses import replace

from hypothesis import example, given, settings
from hypothesis import strategies as st

from proofdesk.judge.ids import content_id, content_ids
from proofdesk.judge.judgments import Judgment

texts = st.text(st.characters(exclude_categories=()), max_size=8)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts
values = scalars | st.lists(scalars, max_size=2) | st.dictionaries(texts, scalars, max_size=2)


def plain_id(*parts):
    text = json.dumps(parts, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(text.encode()).hexdigest()[:32]


@settings(derandomize=True, deadline=None, max_examples=60)
@given(values, texts, st.lists(values, max_size=4))
@example(1e-7, '"\\\x7f\ud83d', [1, True, 1.0, None, -0.0, 1e22, "%s {}"])
def test_an_id_is_the_hash_of_its_parts_as_json(first, text, last):
    assert content_id(first, text, *last) == plain_id(first, text, *last)
    assert content_ids(first, ..., *last, ...)(text, first) == plain_id(first, text, *last, first)


def test_an_imported_answer_has_one_id_whichever_way_it_is_made():
    said = Judgment(
        "i", "q", "r", 1, "answered", 2, "why", "note", False, "audit", 0.5, "s", 3, {"k": 4}, "x", 5, 6
    )
    expected = plain_id("judgment", "j", "q", "r", 1, 5, "answered", 2, "why", "other", False, {"k": 4})
    assert said.imported_ids()("j", "other") == expected
    assert replace(said, item_id="j", note="other").imported().id == expected
