import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proofdesk.app.training.overlap import Overlap, grams
from support.commands import run

TEXTS = st.lists(st.lists(st.sampled_from("ab"), max_size=12).map(" ".join), min_size=1, max_size=5)


def write(path, *instructions):
    path.write_text("".join(json.dumps({"instruction": each, "n": 1.0}) + "\n" for each in instructions))
    return path


@given(TEXTS, TEXTS)
def test_the_index_gives_the_plain_jaccard(texts, tests):
    plain = [[len(grams(a) & grams(b)) / len(grams(a) | grams(b)) for b in tests] for a in texts]
    quoted = [[grams(b) <= grams(a) for b in tests] for a in texts]
    assert Overlap(tests)(texts).tolist() == np.maximum(plain, quoted).tolist()


def test_only_what_is_above_the_limit_goes_and_the_rest_is_copied_unchanged(tmp_path):
    test = write(tmp_path / "test.jsonl", "a b c d e f g h", "做一个卖茶叶的网站")
    filler = [f"row number {n}" for n in range(300)]
    train = write(
        tmp_path / "train.jsonl",
        "A, b c d e f g h!",
        *filler,
        "a b c d e f g x",
        "请用网页的形式做一个卖茶叶的网站，要好看",
    )
    out = tmp_path / "out.jsonl"

    result = run("decontaminate", train, "--against", test, "--out", out, "--no-embeddings", "--json")

    assert [(each["line"], each["test_line"]) for each in result["drops"]] == [(1, 1), (303, 2)]
    assert out.read_text().splitlines() == train.read_text().splitlines()[1:-1]
    nearest = result["nearest"][0]["matches"]
    assert (len(nearest), nearest[0]["line"], nearest[0]["jaccard"]) == (3, 302, 0.6)


@pytest.mark.parametrize("line", ["{", "[]", '{"instruction": 3}'])
def test_a_bad_row_is_named_and_nothing_is_written(tmp_path, line):
    (train := tmp_path / "train.jsonl").write_text('{"instruction": "x"}\n' + line)
    test, out = write(tmp_path / "test.jsonl", "y"), tmp_path / "out.jsonl"

    assert (
        "train.jsonl, line 2"
        in run("decontaminate", train, "--against", test, "--out", out, fails=True).output
    )
    assert not out.exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("as_list", [True, False])
def test_chats_briefs_and_files_from_other_programs_are_read(tmp_path, encoding, as_list):
    parts = [{"type": "image", "text": None}, {"type": "text", "text": "Sell café"}]
    rows = [
        {"messages": [{"role": "system", "content": "Be brief"}, {"role": "user", "content": parts}]},
        {"prompt": [{"role": "user", "content": "Sell café"}]},
        {"file_id": "001", "instruction": "The usual lead-in", "input": "Sell café"},
        {"instruction": "Sell thé"},
    ]
    text = json.dumps(rows, indent=2) if as_list else "\r\n".join(map(json.dumps, rows))
    (train := tmp_path / "train.json").write_bytes(text.encode(encoding))
    test, out = write(tmp_path / "test.jsonl", "Sell café"), tmp_path / "out.jsonl"

    result = run("decontaminate", train, "--against", test, "--out", out, "--no-embeddings", "--json")

    assert (result["dropped"], json.loads(out.read_text(encoding="utf-8"))) == (3, rows[3])


def test_the_real_model_drops_copies_and_paraphrases(shared_data, tmp_path):
    test = shared_data / "webgen-bench" / "test.jsonl"
    copy = json.loads(test.read_text(encoding="utf-8").splitlines()[7])["instruction"]
    paraphrase = (
        "I need a web app where investors type a ticker or company, pick a layout and topics, and get an "
        "automatic stock report on basics, market movements and financials. Navy widgets on white."
    )
    unrelated = [
        "Explain why sourdough needs a long, cold rise.",
        "Prove that there are infinitely many primes.",
    ]
    train, out = write(tmp_path / "train.jsonl", copy, paraphrase, *unrelated), tmp_path / "out.jsonl"

    result = run("decontaminate", train, "--against", test, "--out", out, "--json")

    assert [json.loads(line)["instruction"] for line in out.read_text().splitlines()] == unrelated
    copied, reworded = result["drops"]
    assert (copied["test_line"], copied["jaccard"], copied["cosine"]) == (8, 1, 1)
    assert reworded["test_line"] == 1
    assert reworded["jaccard"] == 0
    assert len(result["nearest"]) == 101
