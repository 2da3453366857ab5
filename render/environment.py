"""Process-wide settings of the web engine, which must be made before the QApplication exists."""

import os
from collections.abc import Mapping, MutableMapping, Sequence

SITE_SCHEME = "site"

# A request interceptor never sees preconnect, WebTransport or WebRTC. These two flags stop them all.
_OFFLINE_FLAGS = (
    '--host-resolver-rules="MAP * ~NOTFOUND"',
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
)
_DRAWING_FLAGS = ("--disable-gpu", "--disable-lcd-text", "--force-color-profile=srgb")


def prepare_engine(*, flags: Sequence[str] = ()) -> None:
    """Cut the engine off from the network and register our scheme. Only the first call has an effect."""
    from PySide6.QtCore import QCoreApplication, Qt
    from PySide6.QtWebEngineCore import QWebEngineUrlScheme

    if engine_is_prepared():
        return
    confine(os.environ, flags=flags, is_root=hasattr(os, "geteuid") and os.geteuid() == 0)
    if QCoreApplication.instance() is None:
        QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)

    flag = QWebEngineUrlScheme.Flag
    site = QWebEngineUrlScheme(SITE_SCHEME.encode())
    site.setSyntax(QWebEngineUrlScheme.Syntax.Host)
    site.setFlags(flag.SecureScheme | flag.FetchApiAllowed)  # CorsEnabled would let one host read another
    QWebEngineUrlScheme.registerScheme(site)


def engine_is_prepared() -> bool:
    from PySide6.QtWebEngineCore import QWebEngineUrlScheme

    return not QWebEngineUrlScheme.schemeByName(SITE_SCHEME.encode()).name().isEmpty()


def confine(variables: MutableMapping[str, str], *, flags: Sequence[str] = (), is_root: bool) -> None:
    """Replace inherited engine settings, which could reopen the network or lift the sandbox."""
    variables["QTWEBENGINE_CHROMIUM_FLAGS"] = " ".join((*_OFFLINE_FLAGS, *_DRAWING_FLAGS, *flags))
    # Or the first page would rebuild the whole window on OpenGL, only to show frames drawn in software.
    variables["QT_QUICK_BACKEND"] = "software"
    variables.pop("QTWEBENGINE_REMOTE_DEBUGGING", None)
    variables.pop("QTWEBENGINE_DISABLE_SANDBOX", None)
    if is_root:  # Chromium refuses to start its sandbox as root
        variables["QTWEBENGINE_DISABLE_SANDBOX"] = "1"


def worker_environment(inherited: Mapping[str, str]) -> dict[str, str]:
    """`inherited` without the user's screen, theme, time zone and language, all of which change pixels."""
    personal = ("QT_", "LC_", "LANG", "DISPLAY", "WAYLAND_", "XDG_CURRENT_DESKTOP", "DESKTOP_SESSION")
    kept = {
        name: value
        for name, value in inherited.items()
        if name == "QT_PLUGIN_PATH" or not name.startswith(personal)
    }
    pinned = {"QT_QPA_PLATFORM": "offscreen", "TZ": "UTC", "LANG": "C.UTF-8"}
    return kept | pinned
