"""The one rule for what is current among revised rows."""

from sqlalchemy import ColumnElement, Table, exists, tuple_


def is_current(table: Table, *identity: str) -> ColumnElement[bool]:
    """True of a row when none that shares its `identity` columns has a higher `(revision, id)`."""
    later = table.alias()
    return ~exists().where(
        *(later.c[column] == table.c[column] for column in identity),
        tuple_(later.c.revision, later.c.id) > tuple_(table.c.revision, table.c.id),
    )
