"""Keys, and this user's consent to send a project's evidence to an address. Neither is kept in a project."""

import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from ...judge.errors import ProofdeskError
from ...judge.ids import content_id
from ...judge.models.settings import Endpoint, Terms

_SERVICE = "proofdesk"
_USUAL_VARIABLES = {
    "https://api.openai.com": ("OPENAI_API_KEY",),
    "https://api.anthropic.com": ("ANTHROPIC_API_KEY",),
    "https://generativelanguage.googleapis.com": ("GEMINI_API_KEY", "GOOGLE_API_KEY"),
    "https://openrouter.ai": ("OPENROUTER_API_KEY",),
}


def key_variables(endpoint: Endpoint, terms: Terms) -> tuple[str, ...]:
    """A provider's usual variable serves its own host only. Any other pairing is the user's to make."""
    if terms.key_env:
        return (terms.key_env,)
    azure = os.environ.get("AZURE_OPENAI_ENDPOINT", "").lower().rstrip("/") + "/"
    if azure.startswith(f"{endpoint.origin}/"):
        return ("AZURE_OPENAI_API_KEY",)
    return _USUAL_VARIABLES.get(endpoint.origin, ())


def find_key(endpoint: Endpoint, terms: Terms) -> str | None:
    """From the environment, else the keyring, which may block. None if the server may need none."""
    variables = key_variables(endpoint, terms)
    for name in variables:
        if key := os.environ.get(name, "").strip():
            return key
    if saved := _from_keyring(endpoint.origin):
        return saved
    if variables:
        raise ProofdeskError(
            f"There is no key for {endpoint.origin}. Set {variables[0]}, or save one with "
            "`proofdesk judge key` or in the Judges workspace."
        )
    return None


def save_key(endpoint: Endpoint, key: str) -> bool:
    """False if this computer has no keyring that keeps it. It is never written to a plain file."""
    import keyring

    with suppress(keyring.errors.KeyringError):
        keyring.set_password(_SERVICE, endpoint.origin, key)
    return _from_keyring(endpoint.origin) == key


def destination(endpoint: Endpoint, terms: Terms) -> str:
    """Where a run sends evidence and which key goes with it, in words."""
    place = "on this computer" if endpoint.is_loopback else "over the network"
    if not endpoint.is_loopback and endpoint.origin.startswith("http:"):
        place += ", unencrypted"
    variables = key_variables(endpoint, terms)
    key = f"the key in {variables[0]} or your keyring" if variables else "your saved key for it, if any"
    return f"{endpoint.base_url} ({place}), with {key}"


def is_approved(project_id: str, endpoint: Endpoint, terms: Terms) -> bool:
    return _approval(project_id, endpoint, terms).is_file()


def approve(project_id: str, endpoint: Endpoint, terms: Terms) -> None:
    """One small file for each approval: nothing to lock, and deleting the file withdraws it."""
    path = _approval(project_id, endpoint, terms)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(
            f"Project {project_id} may send to {destination(endpoint, terms)}.\n", encoding="utf-8"
        )
    except OSError as error:
        raise ProofdeskError(f"Cannot record your approval in {path.parent}: {error.strerror}.") from error


def _approval(project_id: str, endpoint: Endpoint, terms: Terms) -> Path:
    name = content_id("approval", project_id, endpoint.base_url, terms.key_env)
    return platformdirs.user_config_path("proofdesk") / "approved" / f"{name}.txt"


def _from_keyring(origin: str) -> str | None:
    import keyring

    try:
        return keyring.get_password(_SERVICE, origin)
    except keyring.errors.KeyringError:
        return None
