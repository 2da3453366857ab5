from hypothesis import given
from hypothesis import strategies as st

from proofdesk.storage.queries import joined

TEXTS = st.lists(st.sampled_from(["", "a", "ab", "a b"]), min_size=1, max_size=9)


@given(st.lists(TEXTS, max_size=4))
def test_groups_of_joined_texts_read_as_the_rows_that_they_were(groups):
    column = joined.coded([joined.BREAK.join(each) for each in groups], str.upper)
    assert [column.distinct[code] for code in column.codes] == [t.upper() for each in groups for t in each]


def test_a_long_column_is_split_in_pieces_with_nothing_lost_at_their_ends():
    for texts in ([""], ["", "one", "", "three", ""] * 50_000, ["x" * 200_000, ""]):
        found = joined.split_repeating(joined.BREAK.join(texts))
        assert found == texts and len(set(map(id, found))) == len(set(texts))
