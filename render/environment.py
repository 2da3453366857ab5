"""Process-wide settings of the web engine."""

import builtins
import os
import sys
from collections.abc import Mapping, MutableMapping, Sequence

_FLAGS = "QTWEBENGINE_CHROMIUM_FLAGS"
# A request interceptor never sees preconnect, WebTransport or WebRTC. These two flags stop them all.
_NO_NAMES = '--host-resolver-rules="MAP * ~NOTFOUND"'
_OFFLINE_FLAGS = (_NO_NAMES, "--force-webrtc-ip-handling-policy=disable_non_proxied_udp")
_NO_WEBGL = "--disable-gpu"
# Only WebGL canvases are drawn through GL, in software if there is no GPU.
_WEBGL_FLAGS = "--use-gl=angle --ignore-gpu-blocklist --disable-gpu-compositing"
_UNWANTED_FEATURES = (
    "PaintHolding",  # a page without text would draw nothing and drop input for 500 ms
    "WebFontsCacheAwareTimeoutAdaption",  # each font would be asked for twice, and reach the proxy once
)
_DRAWING_FLAGS = (
    _NO_WEBGL,
    "--disable-lcd-text",
    "--force-color-profile=srgb",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
)


def load_qt() -> None:
    """Import PySide, but not its import hook, which reads the source of every module imported later.

    The hook serves only `from __feature__ import …`, which we do not use.
    """
    usual = builtins.__import__
    import PySide6.QtCore  # noqa: F401

    builtins.__import__ = usual


def prepare_engine(*, flags: Sequence[str] = ()) -> None:
    """Cut the engine off from the network. It has no effect once the QApplication exists."""
    load_qt()
    from PySide6.QtCore import QCoreApplication, Qt

    if QCoreApplication.instance() is None:
        confine(os.environ, flags=flags, is_root=hasattr(os, "geteuid") and os.geteuid() == 0)
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)


def open_engine(*, proxy_port: int | None = None, has_webgl: bool) -> None:
    """Give a prepared engine its proxy and WebGL. It reads its flags when the first page is made."""
    flags = os.environ.get(_FLAGS, "")
    if _NO_NAMES not in flags:
        raise RuntimeError("call prepare_engine() before creating the QApplication")
    if proxy_port:
        # Only the proxy's name resolves. Loopback addresses, which would bypass a proxy, go there too.
        flags = flags.replace(
            _NO_NAMES,
            f'--host-resolver-rules="MAP proxy.invalid 127.0.0.1:{proxy_port}, MAP * ~NOTFOUND" '
            f"--proxy-server=http://proxy.invalid:{proxy_port} --proxy-bypass-list=<-loopback>",
        )
    os.environ[_FLAGS] = flags.replace(_NO_WEBGL, _WEBGL_FLAGS) if has_webgl else flags


def confine(variables: MutableMapping[str, str], *, flags: Sequence[str] = (), is_root: bool) -> None:
    """Replace inherited engine settings, which could reopen the network or lift the sandbox."""
    variables[_FLAGS] = " ".join((*_OFFLINE_FLAGS, *_DRAWING_FLAGS, *flags))
    # Or the first page would rebuild the whole window on OpenGL, only to show frames drawn in software.
    variables["QT_QUICK_BACKEND"] = "software"
    variables.pop("QTWEBENGINE_REMOTE_DEBUGGING", None)
    variables.pop("QTWEBENGINE_DISABLE_SANDBOX", None)
    if is_root:  # Chromium refuses to start its sandbox as root
        variables["QTWEBENGINE_DISABLE_SANDBOX"] = "1"


def worker_environment(inherited: Mapping[str, str]) -> dict[str, str]:
    """`inherited` without the user's screen, GPU, theme, time zone and language, which change pixels."""
    personal = ("QT_", "LC_", "LANG", "DISPLAY", "WAYLAND_", "XDG_CURRENT_DESKTOP", "DESKTOP_SESSION")
    kept = {
        name: value
        for name, value in inherited.items()
        if name == "QT_PLUGIN_PATH" or not name.startswith(personal)
    }
    pinned = {"QT_QPA_PLATFORM": "offscreen", "TZ": "UTC", "LANG": "C.UTF-8", "LIBGL_ALWAYS_SOFTWARE": "1"}
    return kept | pinned


def own_command(option: str) -> list[str]:
    """Starts this program again, in the role that `option` names."""
    if getattr(sys, "frozen", False):
        return [sys.executable, option]
    # -P: the current folder may be an agent's output, whose Python files must not shadow ours.
    return [sys.executable, "-P", "-m", "proofdesk.main", option]
