import psutil
import pytest
import shiboken6
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QWidget

from proofdesk.judge.pages import Site, Viewport
from proofdesk.render.live import LivePage
from proofdesk.render.scaled import ScaledTab
from support.rendering import PATIENCE_MS, SMALL, evaluate, page, show, tab_of, wait_for

FIELD = "<input style='width:300px;height:100px' autofocus>"


def press(window, *keys):
    """Through the window, as the system sends them, so that shortcuts get their chance."""
    for key in keys:
        QTest.keyClick(window.windowHandle(), key)


def click(window, x, y):
    place = window.live.mapTo(window, window.live.page_rect().topLeft() + QPoint(x, y))
    QTest.mouseClick(window.windowHandle(), Qt.MouseButton.LeftButton, pos=place)


def test_typing_in_the_page_grades_nothing_and_f6_leaves(qtbot, window, live):
    show(qtbot, live, page(FIELD + "<script>onkeydown = (e) => e.key != 'F6'</script>"))
    click(window, 20, 20)
    assert live.has_keyboard()
    press(window, "y", "e", "s", Qt.Key.Key_Return)
    wait_for(qtbot, live, "document.querySelector('input').value", "yes")
    click(window, 500, 300)
    press(window, "y")
    wait_for(qtbot, live, "document.activeElement.localName", "body")
    assert window.grades == []

    press(window, Qt.Key.Key_F6, "y")
    assert window.button.hasFocus()
    assert not live.has_keyboard()
    assert window.grades == ["Y"]


def test_the_click_that_activates_the_window_gives_the_page_the_keyboard(qtbot, window, live):
    show(qtbot, live, page(FIELD))
    other = QWidget()
    qtbot.addWidget(other)
    with qtbot.waitActive(other):
        other.show()
        other.activateWindow()
    click(window, 20, 20)
    with qtbot.waitActive(window):
        window.activateWindow()
    press(window, "y")
    assert window.grades == []
    wait_for(qtbot, live, "document.querySelector('input').value", "y")


def test_a_page_cannot_take_the_keyboard(qtbot, window, live):
    grabbing = (
        "<script>n = 0; setInterval(() => (n++, focus(), document.body.firstChild.focus()), 5)</script>"
    )
    show(qtbot, live, page(FIELD + grabbing))
    wait_for(qtbot, live, "n > 10", True)
    press(window, "y")
    assert QApplication.focusWidget() is window.button
    assert window.grades == ["Y"]


def test_reset_forgets_storage_and_keeps_the_keyboard(qtbot, window, live):
    show(qtbot, live, page(FIELD + "<script>localStorage.n = Number(localStorage.n ?? 0) + 1</script>"))
    live.focus_page()
    first = evaluate(qtbot, live, "location.origin")
    with qtbot.waitSignal(live.loaded, timeout=PATIENCE_MS):
        live.reset()
        press(window, "y")
    assert evaluate(qtbot, live, f"[localStorage.n, location.origin == '{first}']") == ["1", False]
    wait_for(qtbot, live, "[document.hasFocus(), document.activeElement.localName]", [True, "input"])
    press(window, "y")
    wait_for(qtbot, live, "document.querySelector('input').value.at(-1)", "y")
    assert window.grades == []


def test_the_page_keeps_its_width_at_any_zoom(qtbot, live):
    measuring = page("<script>atStart = innerWidth</script><body style=height:3000px>")
    for _ in range(5):  # the size and the page reach the renderer by different routes
        show(qtbot, live, measuring, Viewport(1280, 800))
        assert evaluate(qtbot, live, "atStart") == 1280
    assert live.page_rect().width() <= live.width()
    for zoom in (0.3, 0.47, 0.613, 0.77, 1, 1.5):
        live.set_zoom(zoom)
        assert live.page_rect().width() == round(1280 * zoom)
        assert evaluate(qtbot, live, "[innerWidth, innerHeight, devicePixelRatio]") == [1280, 800, 1]


@pytest.mark.parametrize("loop", ["while (true);", "onload = () => setTimeout(() => { for (;;) alert(1) })"])
def test_a_hung_page_is_left_by_f6_and_then_ended(qtbot, window, live, loop):
    live._watchdog.setInterval(120)
    with qtbot.waitSignal(live.failed, timeout=PATIENCE_MS) as failure:
        live.show_site(page(f"<script>{loop}</script>"), SMALL)
        live.focus_page()
        press(window, Qt.Key.Key_F6)
        assert window.button.hasFocus()
    assert "stopped responding" in failure.args[0]
    live._watchdog.setInterval(800)
    show(qtbot, live, page("fine"))


def test_a_crashed_page_comes_back_on_reset(qtbot, live):
    show(qtbot, live, page("<p>here</p>"))
    with qtbot.waitSignal(live.failed, timeout=PATIENCE_MS) as failure:
        psutil.Process(tab_of(live).page().renderProcessPid()).kill()
    assert "crashed" in failure.args[0]
    with qtbot.waitSignal(live.loaded, timeout=PATIENCE_MS):
        live.reset()
    assert evaluate(qtbot, live, "document.body.innerText") == "here"


def test_with_nobody_to_ask_dialogs_and_windows_become_notices(qtbot, window, live):
    notices = []
    live.notice.connect(notices.append)
    windows = set(QApplication.topLevelWindows())
    script = """alert("a"); answers = [confirm("b"), prompt("c", "Ada")]; open("/"); print();
      navigator.geolocation.getCurrentPosition(() => {});"""
    show(
        qtbot, live, page(f"<input type=file style=height:99px><script>onload = () => {{{script}}}</script>")
    )
    click(window, 20, 10)

    def all_were_reported():
        for word in ("said: a", "answered OK: b", "“Ada”: c", "new window", "print", "for a file"):
            assert any(word in notice for notice in notices), word

    qtbot.waitUntil(all_were_reported, timeout=PATIENCE_MS)
    assert evaluate(qtbot, live, "answers") == [True, "Ada"]
    assert {shown for shown in QApplication.topLevelWindows() if shown.isVisible()} <= windows


@pytest.mark.parametrize("script", ["stop()", "location = 'https://far.invalid'"])
def test_a_page_that_cuts_its_own_loading_short_still_shows(qtbot, live, script):
    show(qtbot, live, page(f"<p>here</p><script>{script}</script>"))
    assert evaluate(qtbot, live, "document.body.innerText") == "here"


def test_a_site_without_its_page_says_so(qtbot, live):
    with qtbot.waitSignal(live.failed) as failure:
        live.show_site(Site("home.html", {}), SMALL)
    assert failure.args == ["The site has no page home.html."]


def test_leaving_pages_leaves_no_renderers_or_profiles(qtbot, live):
    renderers = []
    for number in range(5):
        live.show_site(page("skipped before it loads"), SMALL)
        show(qtbot, live, page(f"page {number}"))
        renderers.append(tab_of(live).page().renderProcessPid())
    qtbot.waitUntil(lambda: sum(map(psutil.pid_exists, renderers)) == 1, timeout=PATIENCE_MS)
    qtbot.waitUntil(lambda: len(live.findChildren(ScaledTab)) == 1, timeout=PATIENCE_MS)


def test_deleting_a_page_without_shutdown_is_safe(qtbot, qtlog):
    live = LivePage()
    show(qtbot, live, page("text"))
    live.deleteLater()
    qtbot.waitUntil(lambda: not shiboken6.isValid(live))
    assert not [record for record in qtlog.records if "profile" in record.message]
