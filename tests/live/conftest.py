"""A real llama.cpp server with SmolVLM-256M. The first run downloads about 1.5 GB into the user's cache."""

import os
import shutil
import socket
import subprocess
import threading
from dataclasses import dataclass
from pathlib import Path

import platformdirs
import pytest

MODEL = "HuggingFaceTB/SmolVLM-256M-Instruct"
CACHE = platformdirs.user_cache_path("proofdesk") / "live"


@dataclass(frozen=True)
class Llama:
    url: str
    model: str = "smolvlm"
    key: str = "a-key-for-this-test"


@pytest.fixture(scope="session", autouse=True)
def _asked_for():
    if not os.environ.get("PROOFDESK_LIVE"):
        pytest.skip("slow, and downloads a model: run ./run test-live")


@pytest.fixture(scope="session")
def llama(_asked_for):
    text, vision = _weights()
    options = {"-m": text, "--mmproj": vision, "--alias": Llama.model, "--api-key": Llama.key}
    options |= {"--host": "127.0.0.1", "--port": _free_port(), "-c": 4096, "-np": 1}
    options["-t"] = threads = max(1, (os.cpu_count() or 2) // 2)
    command = [_program(), "--offline", *(str(word) for option in options.items() for word in option)]
    environment = {**os.environ, "OMP_NUM_THREADS": str(threads), "MKL_NUM_THREADS": str(threads)}
    with subprocess.Popen(
        command, env=environment, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
    ) as process:
        try:
            _wait_until_listening(process.stdout)
            threading.Thread(target=process.stdout.read, daemon=True).start()
            yield Llama(f"http://127.0.0.1:{options['--port']}/v1")
        finally:
            process.kill()


def _program():
    installed = CACHE / "llama" / "bin" / "llama-server"
    if found := shutil.which("llama-server") or shutil.which(installed):
        return found
    installer = next(filter(shutil.which, ("micromamba", "mamba", "conda")), None)
    if installer is None:
        pytest.fail("Put llama.cpp's llama-server on PATH, or install micromamba so that it can be fetched.")
    subprocess.run(
        [installer, "create", "-y", "-p", CACHE / "llama", "-c", "conda-forge", "llama.cpp"], check=True
    )
    return installed


def _weights():
    paths = [CACHE / "smolvlm.gguf", CACHE / "smolvlm-projector.gguf"]
    if not all(path.exists() for path in paths):
        from huggingface_hub import snapshot_download

        from support.smolvlm import convert

        CACHE.mkdir(parents=True, exist_ok=True)
        partial = [path.with_suffix(".part") for path in paths]
        convert(Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"])), *partial)
        for written, path in zip(partial, paths, strict=True):
            written.replace(path)
    return paths


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _wait_until_listening(log):
    said = []
    for line in log:
        said.append(line)
        if "server is listening on" in line:
            return
    pytest.fail(f"llama-server ended:\n{''.join(said[-30:])}")
