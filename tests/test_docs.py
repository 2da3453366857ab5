"""The manual matches the program."""

import re
from pathlib import Path

import proofdesk
from proofdesk.app.cli.root import root
from proofdesk.judge.protocol import Protocol

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text("utf-8") for path in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]}
MANUAL = "\n".join(PAGES.values())


def first_block(page, language):
    return re.search(f"```{language}\n(.*?)```", PAGES[ROOT / "docs" / page], re.DOTALL)[1]


def test_every_command_and_public_name_is_in_the_manual():
    commands = [name for name in root.commands if not re.search(f"(`|proofdesk ){name}\\b", MANUAL)]
    names = [name for name in proofdesk.__all__ if name not in PAGES[ROOT / "docs/api.md"]]
    assert commands + names == []


def test_every_link_leads_somewhere_and_the_readme_reaches_every_page():
    links = {page: re.findall(r"\]\((?!http|#)([^)#]+)", text) for page, text in PAGES.items()}
    assert [link for page in links for link in links[page] if not (page.parent / link).exists()] == []
    assert {ROOT / link for link in links[ROOT / "README.md"]} >= set(PAGES) - {ROOT / "README.md"}


def test_the_example_protocol_is_valid():
    protocol = Protocol.parse(first_block("protocols.md", "toml"))
    assert list(protocol.questions) == ["outcome", "layout", "defects"]


def test_the_api_example_runs(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("labels.csv").write_text("item,a,b\n1,YES,YES\n2,NO,YES\n")
    exec(first_block("api.md", "python"), {})
    count, agreement = capsys.readouterr().out.splitlines()
    assert count == "4"
    assert "'value': 0.5" in agreement
