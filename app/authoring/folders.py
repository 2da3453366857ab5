"""Making a system's attempts of the pages in its folder."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import count

from ...judge.authoring import FROM_FOLDER, OWN_BENCHMARK
from ...judge.errors import ProofdeskError
from ...judge.facts import NAME, SITE
from ...judge.progress import Progress, no_progress
from ...judge.records import Attempt, System
from ...judge.spelling import name_key
from ...judge.wording import counted
from ...storage.formats.problems import UnreadableError
from ...storage.formats.task_sheets import TaskLine
from ...storage.queries import facts, replacing, systems
from ...storage.rows import Db, append
from ...storage.store import Store
from ...storage.tables import RECORD_TABLES
from ...storage.withdrawal import marks, twins
from ...storage.withdrawal.names import is_withdrawn_name
from ..corrections.names import NO_BAR
from ..outline.items import lacks_a_page, own_protocol, plan_items
from ..outline.tasks import OutlinedTask, StudyOutline, read_outline
from ..protocols import apply_protocol
from .adding import Addition, complete_what_came_back, rely_on_tasks
from .folder_pages import FolderPages
from .folder_plan import FolderPlan, FolderRequest, some_of
from .matching import PageMatch, match_pages


def preview_folder(store: Store, request: FolderRequest) -> FolderPlan:
    with store.read() as db:
        return _Attempts(db, request, FolderPages(request.folder)).plan


def add_folder(store: Store, request: FolderRequest, progress: Progress = no_progress) -> FolderPlan:
    """It is listed as one import. The files are stored first, so that one short write then adds it all."""
    pages = FolderPages(request.folder)
    with store.read() as db:
        wanted = _Attempts(db, request, pages).checked().new_pages
    for done, page in enumerate(wanted):
        progress(done, len(wanted))
        assets = pages.assets(page)
        with store.write() as db:
            append(db, assets)
    with store.importing(OWN_BENCHMARK, pages.name), store.write() as db:
        attempts = _Attempts(db, request, pages).checked()
        if not set(attempts.new_pages) <= set(wanted):
            raise ProofdeskError("The tasks were changed meanwhile, so nothing was imported. Try again.")
        attempts.carry_out(db)
    complete_what_came_back(store)
    return attempts.plan


class _Attempts:
    """One system's, at every own task. Making one only reads."""

    def __init__(self, db: Db, request: FolderRequest, pages: FolderPages) -> None:
        self._pages, outline = pages, read_outline(db)
        self._system, self._system_ids = _system_called(db, request.system or "", pages.usual_system)
        matches = self._match(outline, request)
        spare = pages.others({page for each in matches.values() if (page := each.page)})
        wants_tasks = not outline.own_tasks if request.new_tasks is None else request.new_tasks
        new = self._new_tasks(outline, spare) if wants_tasks else {}
        self._addition = Addition(db, [TaskLine(task, pages.instruction(page)) for task, page in new.items()])
        self._matches = matches | {task: PageMatch("name", (page,)) for task, page in new.items()}
        every = [*outline.own_tasks, *self._addition.tasks]
        had = outline.paged.get(self._system, frozenset())
        faults = self._faults(db, every)
        self._gaining = {
            e.task.id: p for e in every if (p := self._matches[e.name].page) and e.task.id not in had
        }
        self._tasks = [
            replace(each, attempts=[self._attempt(db, each, is_readable=not faults)])
            for each in every
            if each.task.id in self._gaining or not self._own(each)
        ]
        own = {each.id for entry in self._tasks for each in entry.attempts}
        self._waiting = [each for each in replacing.items_of(db, self._gaining) if each.attempt_id in own]
        self.plan = FolderPlan(
            self._system,
            list(pages.names),
            self._matches,
            had=frozenset(each.name for each in every if each.task.id in had),
            new_tasks=list(new),
            left_over=[each for each in spare if each not in new.values()],
            items_added=len(plan_items(db, self._tasks).added),
            items_completed=len(self._waiting),
            others_items=len(new) * len(set(outline.system_names.values()) - {self._system}),
            faults=faults,
            notes=[*self._notes(db), *pages.notes()],
        )

    @property
    def new_pages(self) -> list[str]:
        return list(self._gaining.values())

    def checked(self) -> "_Attempts":
        if self.plan.faults:
            raise ProofdeskError("\n".join([*self.plan.faults, "Nothing was imported."]))
        return self

    def carry_out(self, db: Db) -> None:
        """What was answered while there was no page says nothing of the page, and is asked again."""
        self._addition.carry_out(db)
        if not self._tasks:
            return
        append(db, [System(self._system_ids[0]), *(each for entry in self._tasks for each in entry.attempts)])
        facts.revise(db, self._system_ids[0], NAME, self._system)
        facts.revise(db, self._system_ids[0], FROM_FOLDER, True)
        rely_on_tasks(db, [entry.task for entry in self._tasks if entry.task.id in self._gaining])
        for entry in self._tasks:
            if page := self._gaining.get(entry.task.id):
                facts.revise(db, entry.attempts[0].id, SITE, site_id := self._pages.site_id(page))
                replacing.ask_again(db, [e for e in self._waiting if e.task_id == entry.task.id], site_id)
        plan_items(db, self._tasks).carry_out(db)
        apply_protocol(db, OWN_BENCHMARK, own_protocol(db))

    def _own(self, entry: OutlinedTask) -> list[Attempt]:
        return [each for each in entry.attempts if each.system_id in self._system_ids]

    def _attempt(self, db: Db, entry: OutlinedTask, *, is_readable: bool) -> Attempt:
        """Never that of a withdrawn import with another page, whose answers would come back with it."""
        if own := self._own(entry):
            return own[0]
        page, system = self._matches[entry.name].page, System(self._system_ids[0])
        site_id = self._pages.site_id(page) if page and is_readable else None
        for number in count():
            attempt = Attempt.of(entry.task, system, run=f"again {number}" if number else "")
            is_withdrawn = twins.withdrawn_among(db, RECORD_TABLES[Attempt], [attempt.id])
            if not is_withdrawn or marks.withdrawn_facts(db, SITE, [attempt.id]).get(attempt.id) == site_id:
                break
        return attempt

    def _match(self, outline: StudyOutline, request: FolderRequest) -> dict[str, PageMatch]:
        chosen = {
            outline.own_task(task).name: PageMatch("chosen", (self._pages.called(page),))
            if page
            else PageMatch("none")
            for task, page in request.chosen.items()
        }
        taken = {each.page for each in chosen.values()}
        names = [outline.own_task(each.name).name for each in outline.own_tasks]  # refuses two of one name
        free = {page: each for page, each in self._pages.names.items() if page not in taken}
        matched = match_pages([each for each in names if each not in chosen], free) | chosen
        return {name: matched[name] for name in names}

    def _new_tasks(self, outline: StudyOutline, spare: Sequence[str]) -> dict[str, str]:
        """Their pages by name."""
        taken = {name_key(each.key) for each in (*outline.retired_tasks, *(e.task for e in outline.tasks))}
        found = {}
        for page, name in self._pages.task_names(spare).items():
            if name and name_key(name) not in taken:
                taken.add(name_key(name))
                found[name] = page
        return found

    def _faults(self, db: Db, tasks: Sequence[OutlinedTask]) -> list[str]:
        folder, faults = self._pages.name, []
        if "|" in self._system:
            return [NO_BAR]
        is_withdrawn = self._system_ids[0] in {each.id for each in marks.withdrawn(db, System)}
        if is_withdrawn or is_withdrawn_name(db, System, self._system):
            return [f"{self._system} is withdrawn. Restore it, or give this system another name."]
        guessed = (each for each in self._matches.values() if each.how != "chosen")
        if self._pages.are_of_several_systems({page for each in guessed for page in each.candidates}):
            return [f"{folder} seems to hold a folder for each system. Add them one at a time."]
        for entry in tasks:
            match = self._matches[entry.name]
            if match.how == "several":
                faults.append(f"Choose the page of {entry.name}: it could be {some_of(match.candidates)}.")
            elif match.page:
                faults += self._page_faults(db, replace(entry, attempts=self._own(entry)), match.page)
        if not (faults or any(each.page for each in self._matches.values())):
            faults.append(f"No page in {folder} is named like a task. Choose each task's page.")
        return faults

    def _page_faults(self, db: Db, entry: OutlinedTask, page: str) -> list[str]:
        """A page that cannot be read must not pass for an attempt that failed."""
        try:
            site_id = self._pages.site_id(page)
        except UnreadableError as error:
            return [f"{error} Mend it, or give {entry.name} no page."]
        stored = facts.values(db, SITE, (each.id for each in entry.attempts)).values()
        if site_id not in stored if stored else entry.attempts and lacks_a_page(db, entry):
            return [
                f"{self._system} has {'another page' if stored else 'a recording'} for {entry.name} already. "
                "Give this system another name, or withdraw the earlier import."
            ]
        return []

    def _notes(self, db: Db) -> list[str]:
        notes = [
            f"{each.candidates[0]} is named much like {task}, but is used only if you choose it."
            for task, each in self._matches.items()
            if each.how == "similar"
        ]
        if answers := replacing.count_answers(db, (each.id for each in self._waiting)):
            notes.append(f"Given without a page, and so to be asked again: {counted(answers, 'answer')}.")
        return notes


def _system_called(db: Db, typed: str, usual: str) -> tuple[str, list[str]]:
    """Its name now, and its ids. Letter case does not make another system, and a former name still works."""
    name, known = " ".join(typed.split()) or usual, systems.ids_by_name(db, former_too=True)
    ids = known.get(name) or next(
        (ids for each, ids in known.items() if name_key(each) == name_key(name)), None
    )
    return (facts.value(db, ids[0], NAME), ids) if ids else (name, [System.of(name).id])
