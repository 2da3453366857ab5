"""Pages on which reading the style sheet or the markup alone gives the wrong verdict."""

import pytest

from proofdesk.app.benchmarks.refcraft.inspection import InspectedPage
from proofdesk.app.benchmarks.refcraft.probes import run_probe
from proofdesk.judge.pages import Viewport
from support.reference_sets import picture
from support.rendering import page

SMALL = {"viewport": "600x400", "viewports": ["600x400"]}
FILLER = "<h1>Packing list</h1><a href=#top>Back to the top</a>"
REVEALS = """<script>const seen = new IntersectionObserver((all) => all.forEach((each) => {
  if (each.isIntersecting) each.target.style.opacity = 1 })); seen.observe(late)</script>"""


def wcag(first, second):
    """For two greys, from the standard's text."""
    darker, lighter = sorted(((grey / 255 + 0.055) / 1.055) ** 2.4 if grey else 0 for grey in (first, second))
    return (lighter + 0.05) / (darker + 0.05)


TEXTS = {
    "thin": ("<p style='color:#777;font:100 9px serif'>thin", wcag(0x77, 255)),
    "alpha": ("<p style='color:rgb(0 0 0/.4)'>alpha", wcag(153, 255)),
    "faded": ("<div style=opacity:.4><p>faded</div>", wcag(153, 255)),
    "filtered": ("<p style='filter:invert(.6)'>filtered", wcag(153, 255)),
    "gradient": ("<p style='color:#fff;background:linear-gradient(#999,#999)'>gradient", wcag(153, 255)),
    "picture": ("<p style='color:#fff;background:url(grey.png)'>picture", wcag(153, 255)),
    "sibling": (
        "<div style='height:40px;background:#999'></div><p style='color:#fff;margin-top:-30px'>sibling",
        wcag(153, 255),
    ),
    "clipped": (
        "<p style='background:linear-gradient(#999,#999) text;color:transparent'>clipped",
        wcag(153, 255),
    ),
    "drawn": ("<svg height=30><text y=20 fill=#999>drawn</text></svg>", wcag(153, 255)),
    "typed": ("<input value=typed style='color:#999;background:#fff'>", wcag(153, 255)),
    "chosen": ("<select style='color:#000;background:#333'><option>chosen</select>", wcag(0, 0x33)),
    "emoji 🌕": ("<p>emoji 🌕", 21),
    "unseen": ("<p style=color:#fff>unseen", 1),
    "scrolled": (
        "<div style='height:60px;overflow:auto'><p style='margin-top:300px;color:#999'>scrolled</div>",
        wcag(153, 255),
    ),
    "late": (f"<p id=late style='margin:900px 0;opacity:0;color:#999'>late</p>{REVEALS}", wcag(153, 255)),
}
UNREAD = """<button disabled>off</button><p style=opacity:0>tip
<p style='position:absolute;left:-999px'>skip</p>
<div style='height:0;overflow:hidden'><p>folded</div>
<p style='color:#fff;text-shadow:0 0 2px #000,0 0 2px #000,
0 0 2px #000,0 0 2px #000,0 0 2px #000,0 0 2px #000'>halo</p>
<div style='position:fixed;inset:auto 0 0;height:120px;background:rgb(255 255 255/.8)'></div>"""


def test_contrast_is_that_of_the_drawn_text(pool):
    body = "<meta charset=utf-8>" + UNREAD + "".join(f"<div>{html}</div>" for html, _ in TEXTS.values())
    inspected = InspectedPage(pool, page(body, {"grey.png": picture("#999")}), {})
    (found,) = inspected.read([(Viewport(600, 400), "nextTexts")])
    ratios = {each["words"]: each["ratio"] for each in found["texts"]}
    assert ratios.pop("halo") > 4.5
    assert ratios == pytest.approx({words: ratio for words, (_, ratio) in TEXTS.items()}, abs=0.05)


def listing(script, more=""):
    rows = "".join(f"<li>{name} <button class=remove>×</button></li>" for name in ("Tent", "Stove", "Coat"))
    return f"<input id=search><p id=count>3 things</p><ul id=list>{rows}</ul>{more}<script>{script}</script>"


ON_SEARCH = "search.oninput = () => { list.innerHTML = %r; count.textContent = '0 things' }"
ON_DELETE = "list.onclick = (e) => { if (confirm('Sure?')) e.target.parentNode.remove(); %s }"
TOAST = "note.textContent = 'Row deleted'; setTimeout(() => note.textContent = '', 3000)"
HERO = "<div style='background:url(https://pictures.invalid/a.jpg);color:#fff'>Welcome</div>"
NEEDY = "<script src=https://cdn.invalid/scene.js></script>"
LOCKED = "<style>html,body{overflow-x:hidden;position:relative}</style>"
CLOCK = "<p id=clock></p><script>setInterval(() => clock.textContent = Date.now(), 100)</script>"
RTL = "<script>document.dir = 'rtl'</script>"
LONG_LINE = f"<p style=white-space:nowrap>{'word ' * 40}</p>"
SLOTTED = "<x-go><template shadowrootmode=open><button><slot></slot></button></template>%s</x-go>"
TRAPS = {
    "contrast_ratio": {
        "large text needs less": ("<h2 style=color:#888>Heading</h2>", "pass"),
        "a short label counts": ("<button style=background:#333>2024</button>", "fail"),
        "the faint end of a gradient": (
            "<span style='color:#fff;background:linear-gradient(90deg,#000,#ccc)'>From dark to light</span>",
            "fail",
        ),
        "on a picture that we withheld": (HERO, "blocked"),
        "on a scene that we withheld": (f"{NEEDY}<p style=color:#fff>Score", "blocked"),
        "on its own box, without a script": (f"{NEEDY}<p style='background:#333'>Score", "fail"),
    },
    "empty_state_present": {
        "on arrival": ("<p>No trips yet. Add one above.", "pass"),
        "after a search, in any language": (listing(ON_SEARCH % "Leider nichts gefunden"), "pass"),
        "only a count": (listing(ON_SEARCH % ""), "fail"),
        "after deleting": (
            listing(ON_DELETE % "if (!list.children.length) list.append('All done!')"),
            "pass",
        ),
        "only a toast": (listing(ON_DELETE % TOAST, "<p id=note></p>"), "fail"),
        "a slogan": (
            listing(ON_SEARCH % "", "<p>No credit card needed<p>No data leaves your device"),
            "fail",
        ),
        "no way to empty it": (listing(""), "blocked"),
    },
    "dom_changes_on_click": {
        "a clock beside a dead button": (f"<button>Go</button>{CLOCK}", "fail"),
        "a clock beside a live one": (f"<button onclick=this.remove()>Go</button>{CLOCK}", "pass"),
        "a box that only ticks": ("<input type=checkbox>", "fail"),
        "a theme in an attribute": ("<button onclick=\"document.body.dataset.theme = 'dark'\">Dim", "pass"),
        "the next picture": ("<img id=photo src=a.png><button onclick=\"photo.src = 'b.png'\">Next", "pass"),
        "a strip that glides": (
            f"<div id=strip style=overflow:auto>{LONG_LINE}</div>"
            "<button onclick=\"strip.scrollBy({left: 200, behavior: 'smooth'})\">More",
            "pass",
        ),
        "a drawing": (
            "<canvas id=c></canvas><button onclick=c.getContext('2d').fillRect(9,9,9,9)>Dot",
            "pass",
        ),
        "a dead button and a box beside a canvas": (
            "<canvas></canvas><button>Dot</button><input type=checkbox>",
            "fail",
        ),
        "a form that wants text": (
            "<form onsubmit='this.append(1); return false'><input type=email required><button>Add",
            "pass",
        ),
        "a dead button beside a live field": (
            "<input oninput='setTimeout(() => this.after(this.value), 300)'><button>Add",
            "fail",
        ),
        "another page": ("<button onclick=\"location = 'cart.html'\">Buy</button>", "blocked"),
        "a form that only reloads": ("<form><button>Send</button></form>", "fail"),
        "a dialog": ("<button onclick=\"prompt('Name')\">Add</button>", "blocked"),
        "a listener on a div": (
            "<div id=go style=cursor:pointer>Go</div>"
            "<script>go.onclick = () => go.style.color = 'red'</script>",
            "pass",
        ),
    },
    "no_horizontal_overflow": {
        "text that is cut off": (LOCKED + LONG_LINE, "fail"),
        "cut off on the left": (RTL + LOCKED + LONG_LINE, "fail"),
        "a drawer on the left": (
            f"{RTL}{LOCKED}<nav style='position:absolute;right:100%'>Menu</nav>",
            "pass",
        ),
        "cut off by a wrapper": (f"<div style=overflow-x:hidden>{LONG_LINE}</div>", "fail"),
        "a ticker": (f"<div style=overflow:hidden>{LONG_LINE}</div><p>{'Some more news. ' * 9}", "pass"),
        "slides": (
            f"<div style='display:flex;overflow:hidden'>{'<p style=min-width:100%>Another slide' * 12}</div>",
            "pass",
        ),
        "an ornament and a drawer": (
            "<style>body{overflow-x:hidden}</style><div style='width:900px;height:9px;background:red'></div>"
            "<nav style='position:absolute;left:100%'>Menu</nav>",
            "pass",
        ),
        "without its script": (NEEDY, "blocked"),
    },
    "no_overflow_with_data": {
        "a heading's parts are no list": (f"<h2>{'<b>Part</b> ' * 3}</h2>", "blocked"),
        "nor are a form's labels": (
            "<div class=row><label for=a>Wind</label> 3</div><input id=a>" * 3,
            "blocked",
        ),
    },
    "content_fits_fold": {
        "a shell that scrolls": (
            "<main style='position:fixed;inset:0;overflow:auto'><p style=height:2000px>Long</main>",
            "fail",
        )
    },
    "min_font_size": {
        "small print that waits for scrolling": (
            f"<div id=late style='margin-top:900px;opacity:0;font-size:9px'>"
            f"{'<p>The small print' * 5}</div>{REVEALS}",
            "fail",
        )
    },
    "no_hover_only_affordance": {
        "a closed dialog's button": ("<style>b:hover{opacity:.9}</style><dialog><b>OK</b></dialog>", "pass"),
        "a nested rule": (
            "<style>b{opacity:0; h1:hover ~ & {@media (width > 1px) {opacity:1}}}</style><b>Edit</b>",
            "fail",
        ),
        "a nested rule with focus": (
            "<style>b{opacity:0; h1:hover ~ &, a:focus ~ & {opacity:1}}</style><b>Edit</b>",
            "pass",
        ),
        "a glow": ("<style>i{opacity:0} h1:hover~i{opacity:1}</style><i></i>", "pass"),
    },
    "anchors_resolve": {"routes": ("<a href=#/about>About</a><script></script>", "blocked")},
    "form_labels": {"options are no label": ("<label><select><option>Red</select></label>", "fail")},
    "text_alternatives": {
        "a hidden icon": ("<button><i aria-hidden=true>close</i></button>", "fail"),
        "words in a slot": (SLOTTED % "Save", "pass"),
        "an empty slot": (SLOTTED % "", "fail"),
    },
    "keyboard_reach": {
        "a toolbar": ("<div role=toolbar><button>Bold</button><button tabindex=-1>Italic</div>", "pass"),
        "a toolbar's swatch": ("<div role=toolbar><button>Bold</button><b onclick=''>Red</b></div>", "fail"),
        "switched off": ("<a role=switch aria-disabled=true tabindex=-1>Sync</a>", "pass"),
        "a script that keeps the focus": ("<input onkeydown='return false'><button>Go</button>", "fail"),
        "a list that is rebuilt on leaving": (
            "<p id=p><input onblur='p.innerHTML += ``'><button>Go</button></p>",
            "fail",
        ),
        "stops of all kinds": (
            "<a href=#a>A</a><input type=radio name=r><input type=radio name=r><input type=date autofocus>"
            "<iframe srcdoc='<input><input>'></iframe><button>Go</button>",
            "pass",
        ),
        "a modal dialog": (
            "<button>Go</button><dialog id=d><button>OK</dialog><script>d.showModal()</script>",
            "pass",
        ),
        "no toolbar": ("<div><button>Bold</button><button tabindex=-1>Italic</div>", "fail"),
    },
    "self_contained": {
        "a lazy picture": (
            "<img loading=lazy src=https://pictures.invalid/a.png style=margin-top:9000px>",
            "fail",
        )
    },
}


@pytest.mark.parametrize(("probe", "trap"), [(probe, trap) for probe in TRAPS for trap in TRAPS[probe]])
def test_the_verdict_is_the_one_that_a_person_would_give(pool, probe, trap):
    html, status = TRAPS[probe][trap]
    found = run_probe(InspectedPage(pool, page(FILLER + html), {}), {"probe": probe, **SMALL})
    assert found.status == status, found


def test_colours_are_found_in_gradients_and_a_small_patch_is_no_background(pool):
    html = """<body style='background:linear-gradient(#024,#024);height:100vh'>
    <button style='background:linear-gradient(#e11,#e11)'>Go</button><p style='background:#0f0;width:9px'>a"""
    inspected = InspectedPage(pool, page(html), {})
    asked = (("accent", "#e11"), ("primary_bg", "#024"), ("primary_bg", "#0f0"))
    found = [
        run_probe(inspected, {"probe": "palette_delta_e", "scope": s, "target": t, **SMALL}) for s, t in asked
    ]
    assert [each.status for each in found] == ["pass", "pass", "fail"]


def test_a_file_that_we_fetched_for_a_page_is_still_an_outside_address(pool):
    site = page(FILLER + NEEDY, {"https://cdn.invalid/scene.js": ""})
    assert run_probe(InspectedPage(pool, site, {}), {"probe": "self_contained", **SMALL}).value == 1
