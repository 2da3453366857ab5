"""What this computer lacks for showing and capturing pages, and how to get it."""

import importlib.util
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ..judge.imaging.shots import CaptureFailure, Shot
from ..judge.pages import Site
from ..render import isolation
from ..render.client import CapturePool
from ..render.wire import CaptureRequest

_TRIAL_PAGE = Site(
    "index.html", {"index.html": b"<canvas id=c></canvas><script>c.getContext('webgl')</script>"}
)
_QT_PARTS = ("Qt/plugins/platforms/libqxcb.so", "Qt/lib/libQt6WebEngineCore.so.6")
_FONTS = {
    "Latin": (":lang=en", "fonts-liberation"),
    "Chinese, Japanese and Korean": (":lang=zh-cn", "fonts-noto-cjk"),
    "emoji": (":charset=1f600", "fonts-noto-color-emoji"),
}
_FORBIDDING_NAMESPACES = {
    "kernel/apparmor_restrict_unprivileged_userns": ("1", "0"),
    "kernel/unprivileged_userns_clone": ("0", "1"),
    "user/max_user_namespaces": ("0", "10000"),
}
"""Kernel settings: the value that stops Chromium's sandbox, and one that does not."""


@dataclass(frozen=True, slots=True)
class Diagnosis:
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str


def examine() -> list[Diagnosis]:
    """Libraries and fonts are looked for on Linux only: other systems come with them."""
    isolation.checked.set()  # a diagnosis says more than the warning
    with CapturePool(workers=1) as pool:
        shot = pool.submit(CaptureRequest(_TRIAL_PAGE)).result()
        capture = _capture(shot)
        if sys.platform != "linux":
            return [capture, webgl(shot)]
        is_isolated = isolation.has_isolated_descendant() if capture.status == "ok" else None
    qt = importlib.util.find_spec("PySide6")
    folders = qt.submodule_search_locations or () if qt else ()
    parts = [Path(folder, part) for folder in folders for part in _QT_PARTS]
    return [
        libraries(each for each in parts if each.exists()),
        fonts(),
        sandbox(Path("/proc/sys"), is_root=os.geteuid() == 0, is_isolated=is_isolated),
        capture,
        webgl(shot),
    ]


def libraries(binaries: Iterable[Path]) -> Diagnosis:
    paths = list(map(str, binaries))
    listing = _output("ldd", *paths) if paths else None
    if listing is None:
        return Diagnosis("libraries", "warning", "Not checked: ldd or Qt's own files were not found.")
    if missing := sorted(set(re.findall(r"(\S+) => not found", listing))):
        advice = (
            "Install the packages that hold them; `apt-file search NAME` or `dnf provides NAME` says which."
        )
        return Diagnosis("libraries", "failed", f"Qt needs {', '.join(missing)}. {advice}")
    return Diagnosis("libraries", "ok", "Qt and its web engine have all that they link to.")


def fonts() -> Diagnosis:
    listed = {script: _output("fc-list", pattern) for script, (pattern, _) in _FONTS.items()}
    if None in listed.values():
        return Diagnosis("fonts", "warning", "Not checked: install fontconfig, which has fc-list.")
    if missing := [script for script, found in listed.items() if not found]:
        packages = " ".join(_FONTS[script][1] for script in missing)
        detail = (
            f"Text shows as empty boxes for: {'; '.join(missing)}. On Debian or Ubuntu, install {packages}."
        )
        return Diagnosis("fonts", "failed" if "Latin" in missing else "warning", detail)
    return Diagnosis("fonts", "ok", f"There are fonts for: {'; '.join(_FONTS)}.")


def sandbox(kernel_settings: Path, *, is_root: bool, is_isolated: bool | None) -> Diagnosis:
    """`is_isolated` is None if the engine did not run. Without namespaces it may run, and say nothing."""
    if is_root:
        return Diagnosis(
            "sandbox", "warning", "Chromium has no sandbox as root. Open agents' pages as another user."
        )
    if is_isolated:
        return Diagnosis("sandbox", "ok", "Chromium's sandbox starts.")
    weakened = "Pages run with only part of Chromium's sandbox. The rest needs user namespaces"
    for name, (forbidding, allowing) in _FORBIDDING_NAMESPACES.items():
        if (file := kernel_settings / name).is_file() and file.read_text().strip() == forbidding:
            need = "Chromium's sandbox needs user namespaces" if is_isolated is None else weakened
            advice = f"An administrator can allow them with `sysctl {name.replace('/', '.')}={allowing}`."
            return Diagnosis("sandbox", "warning", f"{need}, which are turned off. {advice}")
    if is_isolated is None:
        return Diagnosis("sandbox", "warning", "Not checked, since no page could be captured.")
    return Diagnosis("sandbox", "warning", f"{weakened}, which are refused here, as in many containers.")


def webgl(result: Shot | CaptureFailure) -> Diagnosis:
    if isinstance(result, CaptureFailure):
        return Diagnosis("webgl", "warning", "Not checked, since no page could be captured.")
    if result.report.denied:
        advice = "On Debian or Ubuntu, install libegl-mesa0 libgl1-mesa-dri libglx-mesa0."
        return Diagnosis("webgl", "warning", f"Pages that draw in 3D cannot be run. {advice}")
    return Diagnosis("webgl", "ok", "Pages can draw in 3D.")


def _capture(result: Shot | CaptureFailure) -> Diagnosis:
    if isinstance(result, CaptureFailure):
        return Diagnosis("capture", "failed", result.reason)
    return Diagnosis("capture", "ok", "A page was captured.")


def _output(program: str, *arguments: str) -> str | None:
    """None if the program is not installed."""
    if (path := shutil.which(program)) is None:
        return None
    plain = {**os.environ, "LC_ALL": "C"}
    return subprocess.run([path, *arguments], capture_output=True, env=plain, check=False).stdout.decode(
        errors="replace"
    )
