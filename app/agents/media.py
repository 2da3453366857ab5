"""Images and video from an endpoint or a command. Whatever fails raises `MissingError`; nothing is faked."""

import base64
import io
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol
from urllib.parse import quote, urlsplit

import httpx
from PIL import Image

from ...judge.errors import ProofdeskError
from ...judge.models.providers import provider_for
from ...judge.models.providers.base import at, text_at
from ...judge.models.settings import Endpoint, Terms
from ..judging import access
from ..judging.control import Control
from .commands import Command

_LONGEST_POLL_S = 10


class MissingError(Exception):
    """Says why there is no asset."""


class Source(Protocol):
    def fetch(self, prompt: str) -> bytes: ...


@dataclass(frozen=True, slots=True)
class Maker:
    kind: str
    source: Source | None

    def make(self, prompt: str) -> bytes:
        if self.source is None:
            raise MissingError(f"No {self.kind} source is configured.")
        data = self.source.fetch(prompt)
        if self.kind == "image":
            return _as_png(data)
        if data[4:8] != b"ftyp" and not data.startswith(b"\x1a\x45\xdf\xa3"):
            raise MissingError("What came back is not an MP4 or WebM video.")
        return data


def maker(kind: str, given: dict[str, str], time_limit_s: float, control: Control) -> Maker:
    """`given` has a `command`; or a `url`, a `model` and perhaps a `key_env`; or nothing."""
    if not given:
        return Maker(kind, None)
    if given.keys() == {"command"}:
        return Maker(kind, _Program(kind, Command(given["command"], time_limit_s, control)))
    if given.keys() - {"key_env"} != {"url", "model"}:
        raise ProofdeskError(f"The {kind} source needs either a command, or a url and a model.")
    endpoint = Endpoint.parse({"provider": "openai", "base_url": given["url"], "model": given["model"]})
    key = access.find_key(endpoint, Terms.parse({"key_env": given.get("key_env")}))
    return Maker(kind, _Service(kind, endpoint, key, time_limit_s, control))


@dataclass(frozen=True, slots=True)
class _Program:
    kind: str
    command: Command

    def fetch(self, prompt: str) -> bytes:
        with tempfile.TemporaryDirectory(prefix="proofdesk-", ignore_cleanup_errors=True) as scratch:
            out = Path(scratch, "image.png" if self.kind == "image" else "video.mp4")
            # A model wrote the prompt: it must not be taken for an option.
            fields = {"prompt": prompt.replace("\0", "").lstrip("- \n"), "out": str(out)}
            failure = self.command.run(Path(scratch), prompt, fields)[1]
            if failure or not out.is_file():
                raise MissingError(failure or "The command wrote no file to {out}.")
            return out.read_bytes()


class _Service:
    """OpenAI's `/images/generations`, and the submit, poll and download of OpenRouter's `/videos`."""

    def __init__(
        self, kind: str, endpoint: Endpoint, key: str | None, time_limit_s: float, control: Control
    ) -> None:
        self._kind, self._endpoint, self._key = kind, endpoint, key
        self._time_limit_s, self._control = time_limit_s, control

    def fetch(self, prompt: str) -> bytes:
        body = {"model": self._endpoint.model, "prompt": prompt}
        try:
            return self._image(body) if self._kind == "image" else self._video(body)
        except (httpx.ConnectError, httpx.ConnectTimeout) as error:
            raise ProofdeskError(f"Cannot reach {self._endpoint.origin}. Is the server running?") from error
        except (httpx.HTTPError, ValueError) as error:
            raise MissingError(
                f"{self._endpoint.origin} gave no {self._kind} ({type(error).__name__})."
            ) from error

    def _image(self, body: dict[str, str]) -> bytes:
        if "gpt-image" not in body["model"]:  # those always send the bytes, and refuse to be asked
            body["response_format"] = "b64_json"
        return base64.b64decode(
            text_at(self._send("/images/generations", body).json(), "data", 0, "b64_json")
        )

    def _video(self, body: dict[str, str]) -> bytes:
        job, pause_s, deadline = (
            self._send("/videos", body).json(),
            0.1,
            time.monotonic() + self._time_limit_s,
        )
        place = f"/videos/{quote(text_at(job, 'id'), safe='')}"
        while (status := at(job, "status")) != "completed":
            if status in ("failed", "cancelled", "expired") or place == "/videos/":
                raise MissingError(
                    f"The video job failed. {text_at(job, 'error', 'message') or text_at(job, 'error')}"
                )
            if time.monotonic() > deadline:
                raise MissingError(f"The video was not ready within {self._time_limit_s:g} s.")
            self._control.wait(pause_s := min(2 * pause_s, _LONGEST_POLL_S))
            job = self._send(place).json()
        return self._send(f"{place}/content").content

    def _send(self, path: str, body: Any = None) -> httpx.Response:
        endpoint, parts = self._endpoint, urlsplit(self._endpoint.base_url)
        response = httpx.request(
            "POST" if body else "GET",
            parts._replace(path=(parts.path or "/v1") + path).geturl(),
            json=body,
            headers=provider_for(endpoint).headers(self._key),
            timeout=self._time_limit_s,
            trust_env=not endpoint.is_loopback,
        )
        if not response.is_success:
            said = response.text.replace(self._key, "[key]") if self._key else response.text
            # A wrong key or address would spoil every asset, so it stops the run instead.
            kind = ProofdeskError if response.status_code in (401, 402, 404) else MissingError
            raise kind(f"{endpoint.origin}{path} answered {response.status_code}: {said[:300]}")
        return response


def _as_png(data: bytes) -> bytes:
    try:
        with Image.open(io.BytesIO(data), formats=("PNG", "JPEG", "WEBP")) as image:
            image.load()
            if image.format == "PNG":
                return data
            image.convert("RGBA").save(out := io.BytesIO(), "PNG")
            return out.getvalue()
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise MissingError("What came back is not a PNG, JPEG or WebP picture.") from None
