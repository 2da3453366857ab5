"""The sample study: four sites by three made-up systems, with synthetic answers."""

import shutil
import tomllib
from pathlib import Path

from ..resources import resource_path, resource_text


def write_sites(folder: Path) -> None:
    """Write each version in `versions.toml` as `folder/VERSION/index.html`, with the files that it loads."""
    for name, version in tomllib.loads(resource_text("demo", "versions.toml")).items():
        page = resource_text("demo", "sites", f"{version['site']}.html")
        for old, new in version.get("edits", ()):
            if page.count(old) != 1:
                raise ValueError(f"{name} edits {old!r}, which its site must hold exactly once")
            page = page.replace(old, new)
        if style := version.get("style"):
            page = page.replace("</style>", f"{style}\n</style>")
        (folder / name).mkdir(parents=True)
        (folder / name / "index.html").write_bytes(page.encode())
        for shared in ("base.css", "inter.woff2", "inter-OFL.txt"):
            shutil.copyfile(resource_path("demo", "sites", shared), folder / name / shared)
