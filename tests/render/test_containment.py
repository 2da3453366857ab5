"""A page tries every way out, each against a listener of this test's own."""

import select
import socket
from contextlib import ExitStack

import pytest

from proofdesk.judge.pages import Action
from proofdesk.render.environment import confine
from proofdesk.render.live import LivePage
from support.rendering import PATIENCE_MS, SMALL, evaluate, page, shoot, show, tab_of, text_of, wait_for

CHANNELS = {
    "img": "new Image().src = 'http://@/'",
    "fetch": "fetch('http://@/')",
    "beacon": "navigator.sendBeacon('http://@/', 'x')",
    "websocket": "closed(new WebSocket('ws://@/'))",
    "worker_fetch": "inWorker(`fetch('http://@/').finally(() => postMessage(0))`)",
    "worker_websocket": "inWorker(`new WebSocket('ws://@/').onerror = () => postMessage(0)`)",
    "events": "closed(new EventSource('http://@/'))",
    "iframe": "add('iframe', { src: 'http://@/' })",
    "prefetch": "add('link', { rel: 'prefetch', href: 'http://@/' })",
    "preconnect": "add('link', { rel: 'preconnect', href: 'http://@/' })",
    "webtransport": "new WebTransport('https://@/').ready",
    "stun": "gather({ urls: 'stun:@' })",
    "turn": "gather({ urls: 'turn:@?transport=tcp', username: 'a', credential: 'b' })",
    "navigation": "location.assign('http://@/')",
}
HELPERS = """
  const closed = (line) => new Promise((done) => (line.onerror = done));
  const add = (tag, values) => void document.body.append(Object.assign(document.createElement(tag), values));
  const inWorker = (code) => new Promise((done) => {
    new Worker(URL.createObjectURL(new Blob([code]))).onmessage = done;
  });
  const gather = (server) => new Promise((done) => {
    const peer = new RTCPeerConnection({ iceServers: [server] });
    peer.onicegatheringstatechange = () => peer.iceGatheringState === "complete" && done();
    peer.createDataChannel("x");
    peer.setLocalDescription();
  });
"""


class Listeners:
    def __init__(self, stack):
        self.sockets = {}
        for name in CHANNELS:
            is_udp = name in ("stun", "webtransport")
            listener = stack.enter_context(
                socket.socket(type=socket.SOCK_DGRAM if is_udp else socket.SOCK_STREAM)
            )
            listener.bind(("127.0.0.1", 0))
            if not is_udp:
                listener.listen()
            self.sockets[name] = listener

    def address(self, name):
        return f"127.0.0.1:{self.sockets[name].getsockname()[1]}"

    def site(self):
        """Writes "over" once each attempt has failed or ended. The fetch holds a frozen clock until then."""
        *first, last = (code.replace("@", self.address(name)) for name, code in CHANNELS.items())
        attempts = ", ".join(f"async () => {code}" for code in first)
        return page(f"""<p>trying</p><script>{HELPERS}
          let isOver = false;
          Promise.allSettled([{attempts}].map((attempt) => attempt())).then(() => {{
            {last};
            isOver = true;
            document.querySelector("p").textContent = "over";
          }});
          (async () => {{ while (!isOver) await fetch("/") }})();
        </script>""")

    def reached(self):
        ready = select.select(list(self.sockets.values()), [], [], 0.3)[0]
        return [name for name, listener in self.sockets.items() if listener in ready]


@pytest.fixture
def listeners():
    with ExitStack() as stack:
        yield Listeners(stack)


def test_no_channel_leaves_a_live_page(qtbot, live, listeners):
    blocked = []
    live.blocked.connect(blocked.append)
    live.show_site(listeners.site(), SMALL)
    qtbot.waitUntil(lambda: f"http://{listeners.address('navigation')}/" in blocked, timeout=PATIENCE_MS)
    assert evaluate(qtbot, live, "document.querySelector('p').textContent") == "over"
    assert f"http://{listeners.address('fetch')}/" in blocked
    assert listeners.reached() == []


def test_no_channel_leaves_a_worker(pool, listeners):
    shot = shoot(pool, listeners.site(), actions=[Action("wait")] * 2)
    assert text_of(shot, "p") == "over"
    assert listeners.reached() == []


def test_a_page_reads_neither_files_nor_another_page(qtbot, live, tmp_path):
    secret = tmp_path / "secret.js"
    secret.write_text("window.leaked = true")
    other = LivePage()
    qtbot.addWidget(other)
    show(
        qtbot, other, page("<script>localStorage.secret = 1</script>", {"secret.js": "window.leaked = true"})
    )
    addresses = [secret.as_uri(), tab_of(other).url().toString() + "secret.js", f"/..{secret}", "qrc:/"]
    reader = page(f"""<body><script>
      const tries = {addresses}.flatMap((src) => [
        fetch(src).then((response) => response.ok, () => false),
        new Promise((done) => document.body.append(Object.assign(document.createElement("script"),
          {{ src, onload: () => done(true), onerror: () => done(false) }}))),
      ]);
      Promise.all(tries).then((results) => (window.results = results));</script>""")
    show(qtbot, live, reader)
    wait_for(qtbot, live, "window.results", [False] * 8)
    assert evaluate(qtbot, live, "[localStorage.length, window.leaked, window.probe]") == [0, None, None]
    other.shutdown()


@pytest.mark.parametrize("is_root", [True, False])
def test_the_sandbox_is_off_only_for_root(is_root):
    variables = {
        "QTWEBENGINE_DISABLE_SANDBOX": "1",
        "QTWEBENGINE_CHROMIUM_FLAGS": "--no-sandbox",
        "QTWEBENGINE_REMOTE_DEBUGGING": "9222",
    }
    confine(variables, is_root=is_root)
    assert ("QTWEBENGINE_DISABLE_SANDBOX" in variables) == is_root
    assert "sandbox" not in variables["QTWEBENGINE_CHROMIUM_FLAGS"]
    assert "QTWEBENGINE_REMOTE_DEBUGGING" not in variables
