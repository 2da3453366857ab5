"""Bytes named by their SHA-256, and sites as manifests of such names."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from .ids import canonical
from .pages import Site


@dataclass(frozen=True, slots=True)
class Asset:
    id: str
    data: bytes = field(repr=False)

    @classmethod
    def of(cls, data: bytes) -> Self:
        return cls(hashlib.sha256(data).hexdigest(), data)

    @classmethod
    def standing_in(cls, asset_id: str, picture: bytes) -> Self:
        """A picture under the id of another with the same pixels. It ends in a hash, which viewers ignore."""
        return cls(asset_id, picture + hashlib.sha256(asset_id.encode() + picture).digest())

    @property
    def is_sound(self) -> bool:
        return self.of(self.data).id == self.id or self.standing_in(self.id, self.data[:-32]) == self


@dataclass(frozen=True, slots=True)
class Manifest:
    """The stored form of a `Site`: asset ids in place of bytes. A site's id is its manifest's."""

    entry: str
    files: Mapping[str, str]

    def asset(self) -> Asset:
        return Asset.of(canonical({"entry": self.entry, "files": dict(self.files)}).encode())

    @classmethod
    def parse(cls, data: bytes) -> Self:
        stored = json.loads(data)
        return cls(stored["entry"], stored["files"])


def site_assets(site: Site) -> tuple[Asset, list[Asset]]:
    """The manifest of `site`, and the assets of its files."""
    files = {path: Asset.of(data) for path, data in site.files.items()}
    manifest = Manifest(site.entry, {path: asset.id for path, asset in files.items()})
    return manifest.asset(), list(files.values())
