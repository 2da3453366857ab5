"""One import, from a path to its report."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path

from ...judge.authoring import OWN_BENCHMARK, WRITTEN
from ...judge.collecting import rarely_collecting
from ...judge.corrections import checked_choice
from ...judge.errors import ProofdeskError
from ...judge.progress import Progress, no_progress
from ...judge.protocol import Protocol
from ...judge.wording import earlier_wording_warning
from ...storage import schema
from ...storage.backups.changes import ChangeBackups
from ...storage.exchange.lines import start_project
from ...storage.formats import project_folder
from ...storage.formats.account import Account
from ...storage.formats.bundles import Options, Runs
from ...storage.formats.project_folder import ProjectFolder
from ...storage.formats.source import open_entry
from ...storage.formats.text import WrongEncodingError
from ...storage.locations import is_url
from ...storage.postgres import PostgresDatabase
from ...storage.queries import counts, facts, imported, protocols, systems
from ...storage.scratch import scratch_folder
from ...storage.store import Store
from ..outline.items import complete_items
from ..protocols import read_protocol
from .answers.early_labels import join_early_labels
from .answers.pipeline import AnswersImport
from .formats import ImportFormat, choose_format
from .report import ImportReport
from .request import ImportRequest
from .runs import RunsImport
from .whole_project import import_project

_PROBLEMS_IN_ERROR = 10


def format_of(formats: Sequence[ImportFormat], request: ImportRequest) -> ImportFormat:
    return choose_format(formats, open_entry(request.path, encoding=request.encoding), request.format)


def run_import(
    store: Store, formats: Sequence[ImportFormat], request: ImportRequest, progress: Progress = no_progress
) -> ImportReport:
    """Raises `ProofdeskError` if there is nothing that could be imported, or a labels table is invalid."""
    report = ImportReport("", request.dry_run)
    _import(store, formats, request, report, progress)
    return report


def preview_import(
    store: Store, formats: Sequence[ImportFormat], request: ImportRequest, progress: Progress
) -> tuple[ImportReport, str | None]:
    """A dry run, and why it failed if it did. Even then the report has the columns and raters that it met."""
    report = ImportReport("", dry_run=True)
    try:
        _import(store, formats, replace(request, dry_run=True), report, progress)
    except ProofdeskError as error:
        return report, str(error)
    return report, None


def _refuse_beside_written_tasks(store: Store, folder: str) -> None:
    """Its pages would become tasks of their own, without the tests, and so be scored on other cases."""
    with store.read() as db:
        if facts.values(db, WRITTEN):
            raise ProofdeskError(
                f"This study has tasks of its own. To match the pages in {folder} to them, add it under "
                "Study, Tasks, or with `proofdesk tasks pages`. To import them as they are named, "
                "give --format pages."
            )


@rarely_collecting()
def _import(
    store: Store,
    formats: Sequence[ImportFormat],
    request: ImportRequest,
    report: ImportReport,
    progress: Progress,
) -> None:
    entry = open_entry(request.path, encoding=request.encoding)
    chosen = choose_format(formats, entry, request.format)
    if chosen.name == OWN_BENCHMARK and not request.format:
        _refuse_beside_written_tasks(store, entry.name)
    entry.source.account = Account()  # what telling the format has read is not yet used
    tasks = open_entry(request.tasks, encoding=request.encoding) if request.tasks else None
    protocol = _chosen_protocol(request)
    system, rater = ((name or "").strip() or None for name in (request.system, request.rater))
    with store.read() as db:
        known_systems = systems.recorded_settings(db)
    found = chosen.read(entry, Options(tasks, system, rater, request.column_roles, known_systems))
    report.format = chosen.name
    with store.read() as db:
        protocols_before = protocols.in_force(db)
    with store.importing(chosen.name, Path(request.path).resolve().name):
        if chosen.before:
            chosen.before(store, found, report, progress)
        if isinstance(found, Runs):
            found.encoding = request.encoding
            report.notes += found.notes
            _settle_absent(store, found, request, report)
            RunsImport(store, found, protocol, report, checked_choice(request.answers)).run(progress)
        elif isinstance(found, ProjectFolder):
            import_project(store, found, report, progress)
        else:
            AnswersImport(store, found, request, protocol, report).run(progress)
        if not isinstance(found, ProjectFolder):
            join_early_labels(store, report, is_run=isinstance(found, Runs))
            _warn_of_earlier_wording(store, protocols_before, report)
        if chosen.name == OWN_BENCHMARK and not request.dry_run:
            store.transact(complete_items)
        if chosen.after and not request.dry_run:
            chosen.after(store, report, progress)
    for source in (each.source for each in (entry, tasks) if each):
        report.notes += filter(None, (source.sample, *source.notes))
    report.account_for(entry, tasks)
    unused = (name for name in chosen.unused_options if getattr(request, name))
    report.notes += [f"--{name.replace('_', '-')} has no effect on this format." for name in unused]
    if not (report.changes or report.already_there.total() or isinstance(found, ProjectFolder)):
        reasons = [*map(str, report.problems[:_PROBLEMS_IN_ERROR]), *report.notes]
        unread = f"Nothing in {entry.path} can be imported as {chosen.name}."
        waiting = f"{entry.path} changes a wording, so nothing has been imported yet."
        raise ProofdeskError("\n".join([waiting if report.needs_choice else unread, *reasons]))


def _settle_absent(store: Store, runs: Runs, request: ImportRequest, report: ImportReport) -> None:
    """A run may come in parts, so a task that the project has of its system is not absent."""
    with store.read() as db:
        known = systems.ids_by_name(db, former_too=True)
        names = {each: name for name in {each.system for each in runs.absent} for each in known.get(name, ())}
        attempted = {(names[system_id], key) for system_id, key in imported.attempted_tasks(db, names)}
    absent = [each for each in runs.absent if (each.system, each.task_key) not in attempted]
    report.note_absent([each.task_key for each in absent], are_counted=request.all_tasks)
    if request.all_tasks:
        runs.attempts += absent


def _warn_of_earlier_wording(store: Store, before: Mapping[str, Protocol], report: ImportReport) -> None:
    if report.protocols:
        with store.read() as db:
            replaced = {benchmark: before[benchmark] for benchmark in report.protocols if benchmark in before}
            were, are = (protocols.count_unasked_answers(db, each) for each in (replaced, report.protocols))
        report.under_earlier_wording += max(0, are - were)
    if report.under_earlier_wording:
        report.notes.append(earlier_wording_warning(report.under_earlier_wording))


def import_into(
    location: str, formats: Sequence[ImportFormat], request: ImportRequest, progress: Progress = no_progress
) -> ImportReport:
    """The project is created if there is none, unless this is a dry run or nothing gets imported."""
    if _is_taken(location):
        with closing(Store.open(location, create=True)) as store:
            return _import_backed_up(store, formats, request, progress)
    with _scratch_project() if request.dry_run else _new_project(location, request) as store:
        return _import_backed_up(store, formats, request, progress)


def _import_backed_up(
    store: Store, formats: Sequence[ImportFormat], request: ImportRequest, progress: Progress
) -> ImportReport:
    backups = ChangeBackups(store)
    with nullcontext() if request.dry_run else backups.change():
        report = run_import(store, formats, request, progress)
    backups.finish()
    return report


def _is_taken(location: str) -> bool:
    if not is_url(location):
        return Path(location).expanduser().exists()
    with closing(PostgresDatabase(location)) as server, server.transaction(write=False) as db:
        return schema.stored_revision(db, server.location) is not None


@contextmanager
def _scratch_project() -> Iterator[Store]:
    with (
        scratch_folder() as folder,
        closing(Store.open(folder / "empty", create=True)) as store,
    ):
        yield store


@contextmanager
def _new_project(location: str, request: ImportRequest) -> Iterator[Store]:
    if project_folder.detect(entry := open_entry(request.path)):
        start_project(project_folder.read(entry, Options()), location)
    store = Store.open(location, create=True)
    try:
        yield store
    except BaseException:
        with closing(store), store.read() as db:
            is_empty = counts.is_empty(db)
        if is_empty and not is_url(location):
            Path(location).expanduser().unlink()
        raise
    store.close()


def _chosen_protocol(request: ImportRequest) -> Protocol | None:
    """`--encoding` describes the imported files. Applied to the protocol, it would garble one in UTF-8."""
    try:
        return read_protocol(Path(request.protocol)) if request.protocol else None
    except WrongEncodingError as error:
        remedy = "Save it so; --encoding applies only to the imported files"
        raise ProofdeskError(f"{error.problem.place}: a protocol must be UTF-8. {remedy}.") from None
