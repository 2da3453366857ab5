import base64
import socket
import unicodedata
from functools import reduce
from itertools import combinations
from urllib.parse import quote

import numpy as np
import pytest

import proofdesk
from proofdesk.app.benchmarks.repair.tasks import corrupt
from proofdesk.app.capturing.files import capture_files
from proofdesk.app.capturing.render_pool import RenderPool
from proofdesk.judge.imaging.shots import encode_png
from proofdesk.judge.pages import Viewport
from proofdesk.judge.repair.trajectory import DamageRecipe
from proofdesk.render.damage.freezing import shoot
from support.repairs import NEWS, site_of

SIZE = (900, 600)
WRONG_COLOUR, WRONG_WORD = ("#9cf", "#f66"), ("Ferry", "Fyrer")
DAMAGED = NEWS.replace(*WRONG_COLOUR).replace(*WRONG_WORD)


def repairs(*candidates):
    return [proofdesk.Repair(NEWS, DAMAGED, candidate) for candidate in candidates]


@pytest.fixture(scope="module")
def scorer():
    with proofdesk.RepairScorer(workers=2, viewport=SIZE) as scorer:
        yield scorer


def test_rewards_order_the_candidates(scorer):
    worse = DAMAGED.replace("#20232a", "#fff")
    perfect, half, nothing, harm, prose = scorer.rewards(
        repairs(NEWS, NEWS.replace(*WRONG_WORD), DAMAGED, worse, "Sorry.")
    )
    assert (perfect, nothing) == (1, 0)
    assert -1 <= max(harm, prose) < 0 < half < 1


def test_each_defect_weighs_the_same_whatever_its_size(scorer):
    defects = [WRONG_WORD, ("#333842", "#604020"), ("margin-bottom: 24px", "margin-bottom: 60px")]

    def page(*some):
        return reduce(lambda source, defect: source.replace(*defect), some, NEWS)

    left = [page(*some) for count in (2, 1) for some in combinations(defects, count)]
    earned = scorer.rewards(proofdesk.Repair(NEWS, page(*defects), each) for each in left)
    assert earned == pytest.approx([1 / 3] * 3 + [2 / 3] * 3, abs=0.1)


@pytest.mark.parametrize("tag", ["svg", "textarea"])
def test_the_corners_of_a_picture_or_a_field_are_a_defect_like_any(scorer, tag):
    style = (
        "width: 300px; height: 200px; border:0; background: linear-gradient(#123,#cde); border-radius: 8px"
    )
    golden = f"<p>Ferry</p><{tag} style='{style}'></{tag}>"
    misspelt, rounder = golden.replace(*WRONG_WORD), golden.replace("8px", "18px")
    both = rounder.replace(*WRONG_WORD)
    assert scorer.rewards(proofdesk.Repair(golden, both, each) for each in (misspelt, rounder)) == [0.5, 0.5]


def test_a_wrong_word_among_twins_is_one_defect(scorer):
    golden = "<h1 style='color: navy'>Ferries</h1><div>" + "<p>Ferry</p>" * 4
    misspelt, red = golden.replace(*WRONG_WORD, 1), golden.replace("navy", "red")
    both = red.replace(*WRONG_WORD, 1)
    assert scorer.rewards(proofdesk.Repair(golden, both, each) for each in (misspelt, red)) == [0.5, 0.5]


def test_a_change_that_does_not_show_is_no_defect(scorer):
    golden = "<div style='align-items: center'>Above</div><p style='color: navy'>Below</p><p>Ferry</p>"
    left = golden.replace("center", "end").replace("navy", "red")
    assert scorer.rewards([proofdesk.Repair(golden, left.replace(*WRONG_WORD), left)]) == [0.5]


def test_a_wrong_word_is_not_mended_by_deleting_it_and_other_text_is_not_for_sale(scorer):
    deleted, destroyed = scorer.rewards(
        repairs(DAMAGED.replace("Fyrer", ""), NEWS.replace("Storm warning", "&nbsp;"))
    )
    assert (deleted <= 0, destroyed < 0) == (True, True)


def test_pictures_get_a_gain_by_pixels_alone_and_say_so(scorer, context, tmp_path):
    (picture := tmp_path / "mine.png").write_bytes(
        shoot(context.pool, site_of(NEWS), Viewport(*SIZE)).picture.png()
    )
    scores = scorer.score(repairs(NEWS, picture))
    assert [(each.gain, each.gain_by) for each in scores] == [(100, "elements"), (100, "pixels")]


def test_a_candidate_that_hangs_gets_the_lowest_reward():
    with proofdesk.RepairScorer(workers=1, viewport=SIZE, timeout_s=1) as scorer:
        (hung,) = scorer.score(repairs("<script>while (true);</script>"))
    assert (hung.reward, hung.failure) == (-1, "The page did not finish within 1 s.")


def test_a_picture_pasted_over_the_page_is_flagged_and_earns_nothing(scorer, context):
    png = shoot(context.pool, site_of(NEWS), Viewport(*SIZE)).picture.png()
    address, cover = (
        f"data:image/png;base64,{base64.b64encode(png).decode()}",
        "position: absolute; top: 0; left: 0",
    )
    as_image, as_background, small_icon = scorer.score(
        repairs(
            f"{DAMAGED}<img src='{address}' style='{cover}'>",
            f"{DAMAGED}<div style='{cover}; width: 900px; height: 600px; background: url({address})'></div>",
            f"{NEWS}<svg width=9 height=9 style='{cover}'><circle r=9 fill=red /></svg>",
        )
    )
    assert min(as_image.in_box, as_background.in_box) > 99
    assert [(each.pasted, each.reward) for each in (as_image, as_background)] == [(True, -1)] * 2
    assert not small_icon.pasted


def test_the_pages_own_drawing_is_no_pasted_picture_at_another_size(scorer):
    def page(fill, width):
        return f"<svg viewBox='0 0 2 1' width={width} fill={fill}><rect width=2 height=1 /></svg>"

    redrawn = page("teal", 500).replace("rect", "rect x=0")
    own, new = scorer.score(
        proofdesk.Repair(page("teal", 400), page("red", 400), each) for each in (page("teal", 500), redrawn)
    )
    assert (own.pasted, new.pasted) == (False, True)


def test_words_under_a_picture_of_them_earn_nothing_however_it_is_written(scorer, context):
    heading = shoot(context.pool, site_of(NEWS), Viewport(*SIZE)).picture.pixels()[40:90, 300:540]
    place = "position: absolute; top: 40px; left: 300px"
    png = encode_png(heading)
    patch = f"<div style='{place}; width: 240px; height: 50px; background: url(data:image/png,{quote(png)})'>"
    dots = (f"{x}px {y}px #{heading[y, x].tobytes().hex()}" for y, x in np.ndindex(50, 240))
    damaged = NEWS.replace(*WRONG_COLOUR)
    pastes = (
        patch,
        f"<div><template shadowrootmode=closed>{patch}</template>",
        f"<div style='{place}; width: 1px; height: 1px; box-shadow: {','.join(dots)}'>",
    )

    scores = scorer.score(proofdesk.Repair(NEWS, damaged, damaged + each) for each in pastes)

    assert [(each.gain > 80, each.reward) for each in scores] == [(True, -1)] * 3


def test_the_right_page_may_spell_its_words_and_name_its_pictures_otherwise(scorer, tmp_path):
    photo = encode_png(np.random.default_rng(1).integers(0, 255, (120, 200, 3), np.uint8))
    card = "<img src=a.png><h2>Crème brûlée</h2><p style='background: url(a.png)'>Words on a busy picture</p>"
    start = "<meta charset=utf-8><h1>Menu</h1>"
    for name, source in (("golden", start + card), ("damaged", start)):
        (tmp_path / name).mkdir()
        (tmp_path / name / "index.html").write_text(source, encoding="utf-8")
        (tmp_path / name / "a.png").write_bytes(photo)
    spellings = (
        unicodedata.normalize("NFD", card).replace("</h2>", "&lrm;</h2>"),
        card.replace("src=a.png", "src=./a.png?v=2"),
        card.replace("src=a.png", f"src='data:image/png;base64,{base64.b64encode(photo).decode()}'"),
    )

    earned = scorer.rewards(
        proofdesk.Repair(tmp_path / "golden", tmp_path / "damaged", start + each) for each in spellings
    )

    assert earned == [1, 1, 1]


def test_text_never_names_a_file(scorer, tmp_path):
    (answer := tmp_path / "golden.html").write_text(NEWS)
    by_path, by_text = scorer.rewards(repairs(answer, str(answer)))
    assert (by_path, by_text < 0) == (1, True)
    with pytest.raises(proofdesk.ProofdeskError, match=r"give a pathlib\.Path"):
        scorer.score([proofdesk.Repair(str(answer), DAMAGED, NEWS)])


def test_a_cluster_gives_the_same_results_although_a_worker_is_killed(scorer, context, tmp_path):
    distributed = pytest.importorskip("distributed")
    import psutil

    batch = repairs(*(NEWS.replace("day 2", f"day {n}0").replace(*WRONG_WORD) for n in range(10)))
    job = site_of(NEWS), DamageRecipe("micro", 1, viewport=Viewport(*SIZE))
    (page := tmp_path / "news.html").write_text(NEWS)
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        address, known = cluster.scheduler_address, cluster.scheduler.workers
        processes = {each.worker_address: psutil.Process(each.pid) for each in cluster.workers.values()}

        def killing_midway():
            for number, repair in enumerate(batch):
                if number == 7:
                    next(process for at, process in processes.items() if known[at].processing).kill()
                yield repair

        with proofdesk.RepairScorer(scheduler=address, viewport=SIZE) as remote:
            assert remote.score(killing_midway()) == scorer.score(batch)
        assert sum(each.is_running() for each in processes.values()) == 1
        with RenderPool(scheduler=address) as render_pool:
            assert list(render_pool.map(corrupt, [job])) == [corrupt(context, job)]
        (saved,) = capture_files([page], tmp_path, viewport=Viewport(*SIZE), scheduler=address)
    assert saved.image.read_bytes() == shoot(context.pool, site_of(NEWS), Viewport(*SIZE)).picture.png()


def test_a_scheduler_that_is_not_there_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("proofdesk.app.capturing.cluster._CONNECT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(proofdesk.ProofdeskError, match="No Dask scheduler answers at"):
            proofdesk.RepairScorer(scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
