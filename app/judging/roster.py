"""A project's judges and their versions. Each version is a rater: `name`, then `name@2`, `name@3`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...judge.errors import ProofdeskError
from ...judge.facts import Key
from ...judge.judgments import Rater
from ...judge.models.settings import JudgeSettings, Terms
from ...storage.queries import facts, judgments
from ...storage.rows import Db, append, get_many
from ...storage.store import Store
from . import access

JUDGE = Key("judge", hidden=True)
"""Of a judge's name: `{versions: [rater id], current: rater id, terms}`."""
PYTHON = "python"


@dataclass(frozen=True, slots=True)
class Judge:
    name: str
    rater: Rater
    """The version in use."""
    versions: tuple[Rater, ...]
    terms: Terms

    @property
    def is_function(self) -> bool:
        return self.rater.settings.get("provider") == PYTHON

    @property
    def settings(self) -> JudgeSettings:
        if self.is_function:
            raise ProofdeskError(f"“{self.name}” is a Python function. Run it with `Project.judge_with`.")
        return JudgeSettings.parse(dict(self.rater.settings))

    @property
    def fields(self) -> dict[str, Any]:
        return {**self.settings.model_dump(), **self.terms.model_dump()}

    def to_json(self) -> dict[str, Any]:
        shown = {name: value for name, value in self.rater.settings.items() if name != "prompts"}
        versions = [version.name for version in self.versions]
        return {"rater": self.rater.name, "versions": versions, **shown, **self.terms.model_dump()}


def judges(db: Db) -> dict[str, Judge]:
    """By name, in alphabetical order."""
    entries = facts.values(db, JUDGE)
    raters = get_many(db, Rater, (each for entry in entries.values() for each in entry["versions"]))
    return {
        name: Judge(
            name,
            raters[entry["current"]],
            tuple(raters[each] for each in entry["versions"]),
            Terms.parse(entry["terms"]),
        )
        for name, entry in sorted(entries.items())
    }


def find(store: Store, name: str) -> Judge:
    """`name` is the version in use; `name@1` or `name@2` is that version."""
    with store.read() as db:
        known = judges(db)
    base, at, number = name.strip().partition("@")
    if (judge := known.get(base)) is None:
        hint = f"Its judges are {', '.join(known)}." if known else "Add one with `proofdesk judge add`."
        raise ProofdeskError(f"This project has no judge “{base}” to run. {hint}")
    if not at:
        return judge
    if not number.isdecimal() or not 1 <= int(number) <= len(judge.versions):
        raise ProofdeskError(f"“{base}” has no version {number}; it has {len(judge.versions)}.")
    return Judge(base, judge.versions[int(number) - 1], judge.versions, judge.terms)


def configure(store: Store, name: str, changes: Mapping[str, Any]) -> Judge:
    """Add a judge, or change the given fields of one."""
    settings, terms, approved = propose(store, name, changes)
    judge = enrol(store, name, settings.model_dump(mode="json", exclude_defaults=True), terms)
    if approved:
        access.approve(store.project_id(), settings, terms)
    return judge


def propose(store: Store, name: str, changes: Mapping[str, Any]) -> tuple[JudgeSettings, Terms, bool]:
    """The judge as `changes` would leave it, and whether this user has chosen its address and its key."""
    with store.read() as db:
        before = judges(db).get(name.strip())
    kept = before.fields if before else {}
    if changes.get("provider", kept.get("provider")) != kept.get("provider"):
        kept = {field: value for field, value in kept.items() if field not in ("base_url", "key_env")}
    fields = {**kept, **changes, "prompts": {**kept.get("prompts", {}), **changes.get("prompts", {})}}
    terms = Terms.parse({field: fields.pop(field) for field in Terms.model_fields if field in fields})
    settings = JudgeSettings.parse(fields)
    if before is None or "base_url" not in kept:
        return settings, terms, True
    if settings.origin != before.settings.origin and "key_env" not in changes:
        terms = terms.model_copy(update={"key_env": None})  # the old server's key does not follow
    chosen = "base_url" in changes and ("key_env" in changes or not terms.key_env)
    return settings, terms, chosen or access.is_approved(store.project_id(), before.settings, before.terms)


def allow(store: Store, judge: Judge) -> None:
    access.approve(store.project_id(), judge.settings, judge.terms)


def enrol(store: Store, name: str, identity: Mapping[str, Any], terms: Terms) -> Judge:
    """Put the version with this `identity` in use, making it if the judge has none such."""
    if not (name := name.strip()) or "@" in name or not name.isprintable():
        raise ProofdeskError("A judge needs a name, without @, which marks its versions.")
    with store.write() as db:
        before = judges(db).get(name)
        if before is None and any(rater.name == name for rater in judgments.raters(db)):
            raise ProofdeskError(f"This project already has a rater called “{name}”. Choose another name.")
        versions = list(before.versions) if before else []
        rater = next((each for each in versions if each.settings == identity), None)
        if rater is None:
            rater = Rater.of("model", f"{name}@{len(versions) + 1}" if versions else name, identity)
            versions.append(rater)
        append(db, [rater])
        entry = {"versions": [each.id for each in versions], "current": rater.id, "terms": terms.model_dump()}
        facts.revise(db, name, JUDGE, entry)
    return Judge(name, rater, tuple(versions), terms)
