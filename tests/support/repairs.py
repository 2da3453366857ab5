"""A small shop page, and candidates made from two states of a page."""

import difflib
import json
import re
import shutil

from click.testing import CliRunner

from proofdesk.app.cli.root import root

SHOP = """<!doctype html><title>Shop</title>
<style>
  body { margin: 0; font: 16px sans-serif; color: #222 }
  header { display: flex; justify-content: space-between; padding: 16px 32px; background: #123a5c }
  header a { color: #fff; margin-left: 16px }
  h1 { font-size: 32px; color: #123a5c; text-align: center }
  section { padding: 12px 32px }
  h2 { font-size: 22px; color: #7a3b00 }
  .cards { display: flex; gap: 16px }
  .card { width: 220px; padding: 12px; border: 1px solid #999; border-radius: 10px; background: #f3efe6 }
  button { padding: 8px 14px; border: none; border-radius: 4px; background: #1b7a4b; color: #fff }
  footer { padding: 16px 32px; background: #ddd; font-size: 13px }
</style>
<header><b style="color: #ffd166">Corner Shop</b>
<nav><a href="#a">Bread</a><a href="#b">Hours</a></nav></header>
<h1>Fresh every morning</h1>
<!-- Products -->
<section id="a"><h2>Today's bread</h2><div class="cards"></div></section>
<section id="b"><h2>Opening hours</h2><ul><li>Monday from 7</li><li>Saturday from 9</li></ul></section>
<section><h2>Newsletter</h2><p>Recipes and offers, once a month.</p><button>Subscribe</button></section>
<footer><p>Baked at 12 Mill Lane</p><p>Closed on public holidays</p></footer>
<script>
  for (const [name, price] of [["Sourdough", 6], ["Baguette", 3], ["Brioche", 5]]) {
    const card = `<div class="card"><h3>${name}</h3><p>Only ${price} coins</p><button>Order</button></div>`;
    document.querySelector(".cards").insertAdjacentHTML("beforeend", card);
  }
</script>
"""
NEWS = """<!doctype html><style>
body { margin: 40px 300px; font: 18px serif; background: #20232a; color: #eee }
h1 { font-size: 40px; color: #9cf } article { margin-bottom: 24px; padding: 8px; background: #333842 }</style>
<h1>Harbour news</h1>""" + "".join(
    f"<article><h2>{title}</h2><p>Reported on day {day}.</p>"
    f"<a href='#{day}' style='color: #fc9'>More</a></article>"
    for day, title in enumerate(["Ferry returns", "Lighthouse painted", "Record catch", "Storm warning"], 1)
)


def run(*arguments, fails=False):
    """A command's result; with `--json` among the arguments, its JSON."""
    result = CliRunner().invoke(root, [str(each) for each in arguments], catch_exceptions=False)
    assert (result.exit_code != 0) == fails, result.output
    return json.loads(result.stdout) if "--json" in arguments and not fails else result


def hunks(correct, damaged):
    """Both sources in pieces, and the places at which they differ."""
    wanted, found = (re.findall(r"[^<>;{}]*[<>;{}]|[^<>;{}]+", source) for source in (correct, damaged))
    return wanted, found, difflib.SequenceMatcher(None, found, wanted, autojunk=False).get_opcodes()


def with_stain(source, x, y):
    """With a square that moves nothing."""
    square = f"position: absolute; z-index: 99999; left: {x}px; top: {y}px; width: 12px; height: 12px"
    return source.replace("</body>", f'<div style="{square}; background: #f0f"></div></body>')


def write_outputs(tasks_folder, out, repair, **run_json):
    """`repair(turn number, correct source, start source)` writes each turn, or returns None for none."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    (out / "run.json").write_text(json.dumps(run_json))
    for key, states in tasks_folder.items():
        for number in range(1, len(states)):
            (folder := out / key / f"turn-{number}").mkdir(parents=True)
            if (page := repair(number, states[-1 - number], states[-number])) is not None:
                (folder / "index.html").write_text(page)
    return out
