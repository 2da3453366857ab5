"""A project's judges and their versions. Each version is a rater: `name` alone, or `name@1`, `name@2`."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ...judge.errors import ProofdeskError
from ...judge.facts import Key
from ...judge.judgments import Rater
from ...judge.models.settings import JudgeSettings, RunSettings
from ...storage.queries import facts, judgments
from ...storage.rows import Db, append, get_many
from ...storage.store import Store
from ..runs import access

JUDGE = Key("judge", hidden=True)
"""A fact about a judge's name: `{versions: [rater id], current: rater id, terms}`."""
PYTHON = "python"


@dataclass(frozen=True, slots=True)
class Judge:
    name: str
    rater: Rater
    """The version in use."""
    versions: tuple[Rater, ...]
    run_settings: RunSettings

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
        return {**self.settings.model_dump(), **self._run_fields}

    @property
    def _run_fields(self) -> dict[str, Any]:
        """A stored version may hold a limit on its replies, which stands until another is set."""
        limit = self.run_settings.max_tokens or self.rater.settings.get("max_tokens")
        return {**self.run_settings.model_dump(), "max_tokens": limit}

    def to_json(self) -> dict[str, Any]:
        shown = {name: value for name, value in self.rater.settings.items() if name != "prompts"}
        versions = [version.name for version in self.versions]
        return {"rater": self.rater.name, "versions": versions, **shown, **self._run_fields}


def judges(db: Db) -> dict[str, Judge]:
    """The project's judges by name, in alphabetical order, without the versions that are withdrawn."""
    entries = facts.values(db, JUDGE)
    raters = get_many(db, Rater, (each for entry in entries.values() for each in entry["versions"]))
    return {
        name: Judge(name, raters.get(entry["current"], left[-1]), left, RunSettings.parse(entry["terms"]))
        for name, entry in sorted(entries.items())
        if (left := tuple(raters[each] for each in entry["versions"] if each in raters))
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
    versions = {each.numbered_name.partition("@")[2]: each for each in judge.versions}
    if number not in versions:
        raise ProofdeskError(f"“{base}” has no version {number}. Its versions are {', '.join(versions)}.")
    return replace(judge, rater=versions[number])


def with_version(store: Store, version: Rater) -> Judge:
    """The judge that has this version, as if it were in use."""
    with store.read() as db:
        for judge in judges(db).values():
            if any(each.id == version.id for each in judge.versions):
                return replace(judge, rater=version)
    raise ProofdeskError(f"“{version.name}” is not a judge that this project can run.")


def configure(store: Store, name: str, changes: Mapping[str, Any]) -> Judge:
    """Add a judge, or change the given fields of one."""
    settings, run_settings, approved = propose(store, name, changes)
    identity = settings.model_dump(mode="json", exclude_defaults=True)
    with store.read() as db:
        before = judges(db).get(name.strip())
    stored = [each.settings for each in (before.rater, *before.versions)] if before else []
    alike = (each for each in stored if {**each, "max_tokens": None} == {**identity, "max_tokens": None})
    judge = enrol(store, name, next(alike, identity), run_settings)
    if approved:
        access.approve(store.project_id(), settings, run_settings)
    return judge


def propose(store: Store, name: str, changes: Mapping[str, Any]) -> tuple[JudgeSettings, RunSettings, bool]:
    """The judge as `changes` would leave it, and whether this user has chosen its address and its key."""
    with store.read() as db:
        before = judges(db).get(name.strip())
    kept = before.fields if before else {}
    if (given := changes.get("examples")) and given != (before.rater.examples if before else None):
        raise ProofdeskError("examples: add them with `proofdesk judge examples`, or give [] to have none.")
    if changes.get("provider", kept.get("provider")) != kept.get("provider"):
        kept = {field: value for field, value in kept.items() if field not in ("base_url", "key_env")}
    fields = {**kept, **changes, "prompts": {**kept.get("prompts", {}), **changes.get("prompts", {})}}
    run_settings = RunSettings.parse(
        {field: fields.pop(field) for field in RunSettings.model_fields if field in fields}
    )
    settings = JudgeSettings.parse(fields)
    if before is None or "base_url" not in kept:
        return settings, run_settings, True
    if settings.origin != before.settings.origin and "key_env" not in changes:
        run_settings = run_settings.model_copy(
            update={"key_env": None}
        )  # the old server's key does not follow
    chosen = "base_url" in changes and ("key_env" in changes or not run_settings.key_env)
    return (
        settings,
        run_settings,
        chosen or access.is_approved(store.project_id(), before.settings, before.run_settings),
    )


def allow(store: Store, judge: Judge) -> None:
    access.approve(store.project_id(), judge.settings, judge.run_settings)


def enrol(store: Store, name: str, identity: Mapping[str, Any], run_settings: RunSettings) -> Judge:
    """Put the version with this `identity` in use, making it if the judge has none such."""
    if not (name := name.strip()) or "@" in name or not name.isprintable():
        raise ProofdeskError("A judge needs a name, without @, which marks its versions.")
    with store.write() as db:
        before = judges(db).get(name)
        if before is None and any(rater.name == name for rater in judgments.raters(db)):
            raise ProofdeskError(f"This project already has a rater called “{name}”. Choose another name.")
        ids = list((facts.value(db, name, JUDGE) or {}).get("versions", ()))  # withdrawn ones keep a number
        rater = (
            next((each for each in before.versions if each.settings == identity), None) if before else None
        )
        if rater is None:
            rater = Rater.of("model", f"{name}@{len(ids) + 1}" if ids else name, identity)
            ids.append(rater.id)
            append(db, [rater])
        entry = {"versions": ids, "current": rater.id, "terms": run_settings.model_dump()}
        facts.revise(db, name, JUDGE, entry)
        return judges(db)[name]
