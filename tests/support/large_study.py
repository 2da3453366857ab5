"""A synthetic study of any size, which the database itself writes from the items' numbers.

Four systems try each task's five tests. Each item has one turn, and a judge's verdict with a reason. Each
attempt is assigned to three of six people, who are nine tenths through their queues. They give the true
verdict five times in six, and one item in a hundred has a ruling. One test case is faulty, and one item
in five hundred has a box. The first person has a bookmark where they left off.
"""

import hashlib
import itertools
import random
from contextlib import closing

from proofdesk.app.review import bookmarks
from proofdesk.app.review.queue import Queue
from proofdesk.app.review.route import plan_route
from proofdesk.judge.assets import Asset
from proofdesk.judge.facts import NAME, Fact
from proofdesk.judge.judgments import Judgment, Rater
from proofdesk.judge.protocol import Protocol
from proofdesk.judge.records import System
from proofdesk.judge.sharing import LATER
from proofdesk.judge.teamwork import FAULTY, Ruling
from proofdesk.storage.queries import protocols, rulings
from proofdesk.storage.rows import append
from proofdesk.storage.search.engines import engine_of
from proofdesk.storage.search.texts import EVERYONE, OPEN_EYED
from proofdesk.storage.store import Store
from proofdesk.storage.tables import metadata
from support.desk_study import png

PEOPLE = [Rater.of("human", f"rater-{number}") for number in range(1, 7)]
JUDGE, LEAD = Rater.of("model", "judge-1"), Rater.of("human", "lead")
SYSTEMS = {f"model-{each}": System.of(f"model-{each}") for each in "abcd"}
PROTOCOL = Protocol.built_in("webgen-bench")
COMMON = ["the", "to", "and", "of", "page", "button", "is", "click", "should", "that", "on", "form"]
WORDS = [*COMMON, *("".join(each) for each in itertools.product("bcdfghklmnprstvz", "aeiou", repeat=2))]
_OUTCOME, _PHRASES, _PICTURES = PROTOCOL.questions["outcome"].id, 4999, 50
_TABLES = ("task", "task_check", "attempt", "turn", "item", "judgment", "assignment")
_ON_A_SERVER = ("SET LOCAL session_replication_role = replica", "SET LOCAL maintenance_work_mem = '1GB'")
_IN_A_FILE = ("PRAGMA cache_size = -3000000",)


def build(location, size):
    """`size` is a multiple of 20."""
    pictures = [Asset.of(png((5 * n, 160, 255 - 5 * n), (1024, 768))) for n in range(_PICTURES)]
    names = [Fact.of(system.id, NAME, name) for name, system in SYSTEMS.items()]
    with closing(Store.open(location, create=True)) as store:
        with store.write() as db:
            protocols.put_in_force(db, "webgen-bench", PROTOCOL)
            append(db, [*PEOPLE, JUDGE, LEAD, *SYSTEMS.values(), *names, *pictures])
            is_server = db.dialect.name == "postgresql"
            indexes = [index for name in _TABLES for index in metadata.tables[name].indexes]
            for index in indexes:
                index.drop(db)
            for statement in (
                *(_ON_A_SERVER if is_server else _IN_A_FILE),
                *_statements(size, [each.id for each in pictures], is_server),
            ):
                db.exec_driver_sql(statement, execution_options={"no_parameters": True})
            for index in indexes:
                index.create(db)
            if is_server:
                db.exec_driver_sql("ANALYZE")
        with store.write() as db:
            seen = rulings.answer_ids(db, (record_id("item", n) for n in range(0, size, 100)))
            made = (
                Ruling(place[0], *place, LEAD.id, 1, "answered", "YES", "", "It works by hand.", ids, 0)
                for place, ids in seen.items()
            )
            faulty = Fact.of(record_id("check", 7), FAULTY, {"reason": "It asks for a login.", "by": "lead"})
            box, defects = {"label": "Text", "x": 8, "y": 8, "w": 90, "h": 20}, PROTOCOL.questions["defects"]
            boxes = (
                Judgment(record_id("item", n), defects.id, PEOPLE[n // 5 % 6].id, value=[box]).imported()
                for n in range(0, size, 500)
            )
            append(db, [*made, faulty, *boxes])
            route = plan_route(db, PEOPLE[0], Queue())
        bookmarks.mark_item(store, PEOPLE[0], route.item_ids[route.first_open()])


def write_index(location, *, but):
    """The search index, for a study too large to wait for. The first items are left to the next search."""
    words = (
        " || ' ' || ".join(("task.instruction", "c.instruction", "c.expected", "turn.reasoning")),
        "j.note",
    )
    evidence = (
        "JOIN task ON task.id = item.task_id JOIN task_check c ON c.id = item.check_id "
        "JOIN turn ON turn.attempt_id = item.attempt_id AND turn.check_id = item.check_id"
    )
    reasons = f"JOIN judgment j ON j.item_id = item.id AND j.rater_id = '{JUDGE.id}'"
    is_left = f"item.sort_key < '{but // 20:08d}'"
    texts = " UNION ALL ".join(
        f"SELECT item.id AS item_id, '{audience}' AS audience, ' ' || replace({text}, '.', ' .') || ' ' "
        f"AS body FROM item {joins} WHERE NOT {is_left}"
        for audience, text, joins in zip((EVERYONE, OPEN_EYED), words, (evidence, reasons), strict=True)
    )
    with closing(Store.open(location)) as store, store.write() as db:
        engine, is_server = engine_of(db), db.dialect.name == "postgresql"
        later = [each for each in engine.creation() if each.startswith("CREATE INDEX")]
        lexemes = "array_to_tsvector(string_to_array(trim(body), ' '))"
        for statement in (
            *(_ON_A_SERVER if is_server else _IN_A_FILE),
            *(each for each in engine.creation() if each not in later),
            f"CREATE TEMP TABLE bodies AS SELECT row_number() OVER () AS n, * FROM ({texts}) AS each",
            "INSERT INTO search_entry SELECT n, item_id, audience, 0 FROM bodies",
            f"INSERT INTO search_words SELECT n, body, {lexemes} FROM bodies"
            if is_server
            else "INSERT INTO search_words (rowid, body) SELECT n, body FROM bodies",
            f"INSERT INTO search_stale SELECT id, 1 FROM item WHERE {is_left}",
            *later,
            *(["ANALYZE search_entry, search_words, search_stale"] if is_server else ()),
        ):
            db.exec_driver_sql(statement, execution_options={"no_parameters": True})


def record_id(kind, number):
    """Scattered as hashes are."""
    return f"{number * 2654435761 % 2**32:08x}{_ending(kind)}"


def _ending(kind):
    return hashlib.sha256(kind.encode()).hexdigest()[:24]


def _statements(size, picture_ids, is_server):
    def padded(number, form):
        if not is_server:
            return f"printf('%0{form}', {number})"
        return f"lpad({'to_hex' if form[-1] == 'x' else 'text'}({number}), {form[:-1]}, '0')"

    def scattered(number):
        return f"({number}) * 2654435761 % {2**32}"

    def id_of(kind, number):
        return f"{padded(scattered(number), '8x')} || '{_ending(kind)}'"

    def dice(number, salt, sides):
        return (
            f"((({number}) * ({number}) % 1000003 * {7919 + salt} + ({number}) * {salt}) % 999983 % {sides})"
        )

    def pick(choices, number):
        return f"CASE {number} " + " ".join(f"WHEN {n} THEN '{c}'" for n, c in enumerate(choices)) + " END"

    def text(*salts):
        drawn = (f"(SELECT words FROM phrase WHERE number = {dice('n', each, _PHRASES)})" for each in salts)
        return " || ' ' || ".join(drawn)

    def verdict(number):
        truth = f"CASE WHEN {dice(number, 5, 4)} = 0 THEN {dice(number, 11, 3)} ELSE {dice('item', 3, 3)} END"
        return pick(('"NO"', '"PARTIAL"', '"YES"'), truth)

    def insert(table, rows, *columns, where="TRUE"):
        return f"INSERT INTO {table} SELECT {', '.join(columns)} FROM ({rows}) AS each WHERE {where}"

    def first(count):
        return f"SELECT n, n AS item FROM counting WHERE n < {count}"

    chance, weights = random.Random(1), list(itertools.accumulate(1 / n for n in range(1, len(WORDS) + 1)))
    phrases = (" ".join(chance.choices(WORDS, cum_weights=weights, k=12)) for _ in range(_PHRASES))
    yield "CREATE TEMP TABLE phrase (number INTEGER PRIMARY KEY, words TEXT)"
    yield "INSERT INTO phrase VALUES " + ", ".join(f"({n}, '{each}.')" for n, each in enumerate(phrases))
    yield (
        "CREATE TEMP TABLE counting AS WITH RECURSIVE up(n) AS "
        f"(SELECT CAST(0 AS BIGINT) UNION ALL SELECT n + 1 FROM up WHERE n + 1 < {3 * size}) SELECT n FROM up"
    )
    task, attempt, check = (
        id_of("task", "n / 20"),
        id_of("attempt", "n / 5"),
        id_of("check", "n / 20 * 5 + n % 5"),
    )
    category, system = (
        pick(("Shop", "Blog", "Game"), "n % 3"),
        pick((s.id for s in SYSTEMS.values()), "n % 4"),
    )
    yield insert(
        "task", first(size // 20), id_of("task", "n"), padded("n", "6d"), text(1, 2), "''", category, "'{}'"
    )
    yield insert(
        "task_check", first(size // 4), id_of("check", "n"), id_of("task", "n / 5"), "n % 5", text(3),
        text(4), "''", "'{}'",
    )  # fmt: skip
    yield insert("attempt", first(size // 5), id_of("attempt", "n"), id_of("task", "n / 4"), system)
    yield insert(
        "turn", first(size), id_of("turn", "n"), attempt, check, "0", "'Click [1]'", text(6), "'null'",
        pick(picture_ids, f"n % {_PICTURES}"), "NULL", "'{}'",
    )  # fmt: skip
    sort_key = f"{padded('n / 20', '8d')} || ' ' || {padded(scattered('n / 5'), '8x')} || ' '"
    yield insert(
        "item", first(size), id_of("item", "n"), "'webgen-bench'", "'check'", task, attempt, check, "NULL",
        "NULL", f"{sort_key} || {padded('n % 5', '4d')} || '9999'",
    )  # fmt: skip
    cell, said = (id_of("item", "item"), f"'{_OUTCOME}'"), ("0", "1", "'answered'")
    yield insert(
        "judgment", first(size), id_of("verdict", "n"), *cell, f"'{JUDGE.id}'", *said, verdict("n + 7"),
        "TRUE", "'unknown'", "NULL", "''", "NULL", "NULL", "''", text(8), "'{}'",
    )  # fmt: skip
    given = "SELECT n, n / 3 AS item FROM counting"
    person, lot = (
        pick((each.id for each in PEOPLE), "(item / 5 + n % 3) % 6"),
        scattered("item / 5 * 3 + n % 3"),
    )
    place = f"'{LATER}0' || {padded(lot, '16x')} || {padded('item % 5', '4d')} || '9999'"
    yield insert(
        "assignment", given, id_of("given", "n"), cell[0], person, "1", "TRUE", place, "'assigned'", "0.5"
    )
    yield insert(
        "judgment", given, id_of("answer", "n"), *cell, person, *said, verdict("n"), "TRUE", "'assigned'",
        "0.5", "''", f"4000 + {dice('n', 13, 60000)}", "1700000000000 + n", "''",
        f"CASE WHEN n % 499 = 0 THEN {text(9)} ELSE '' END", "'{}'", where=f"{lot} < {2**32 * 9 // 10}",
    )  # fmt: skip
