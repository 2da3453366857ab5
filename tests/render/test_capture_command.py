import json

import pytest
from click.testing import CliRunner
from PIL import Image

from proofdesk.app.capturing.stored import capture_report, capture_site, complete_site, playable_site
from proofdesk.app.cli.capture import capture
from proofdesk.judge.assets import site_assets
from proofdesk.judge.pages import Site
from proofdesk.storage.rows import append
from proofdesk.storage.store import Store
from support.rendering import SMALL, page


def test_pages_are_reported_in_order_and_a_bad_one_fails_alone(tmp_path):
    pages = [tmp_path / name for name in ("a/page.html", "absent.html", "评测 é #1/page.html")]
    for path, height in ((pages[0], 900), (pages[2], 10)):
        path.parent.mkdir()
        path.write_text(f"<!doctype html><body style='margin:0;height:{height}px'>")
    options = ["--out", str(tmp_path / "out"), "--viewport", "phone", "--workers", "1", "--json"]
    result = CliRunner().invoke(capture, [*map(str, pages), *options])

    captures = json.loads(result.stdout)["captures"]
    assert [row["page"] for row in captures] == list(map(str, pages))
    assert [(row["width"], row["height"]) for row in captures] == [(390, 900), (None, None), (390, 844)]
    for row in captures[::2]:
        with Image.open(row["image"]) as image:
            assert image.size == (row["width"], row["height"])
    assert result.exit_code == 1
    assert "absent.html" in result.stderr


@pytest.mark.parametrize("viewport", ["wide", "12x"])
def test_a_bad_viewport_is_explained(tmp_path, viewport):
    result = CliRunner().invoke(capture, ["a.html", "--out", str(tmp_path), "--viewport", viewport])
    assert "such as 1280x800" in result.stderr


def test_a_project_keeps_a_capture_until_the_site_is_completed(pool, tmp_path):
    url = "https://cdn.invalid/a.css"
    manifest, files = site_assets(page(f"<link rel=stylesheet href={url}><p>Hello"))
    store = Store.open(tmp_path / "a.proofdesk", create=True)
    with store.write() as db:
        append(db, [manifest, *files])

    first = capture_site(store, pool, manifest.id, SMALL)
    assert capture_report(store, first).blocked == (url,)
    assert capture_site(store, None, manifest.id, SMALL) == first

    complete_site(store, manifest.id, lambda site: Site(site.entry, {**site.files, url: b"p{color:red}"}))
    second = capture_site(store, pool, manifest.id, SMALL)
    assert url in playable_site(store, manifest.id).files
    assert second.image_id != first.image_id
    assert capture_report(store, second).blocked == ()
    store.close()
