"""Which tasks the judges' figures come from."""

from ..study import Study
from .words import count


def scope(study: Study) -> str:
    """Empty until the tasks have been split."""
    if (split := study.split) is None:
        return ""
    tuning, locked = count(split.tuning_tasks, "tuning task"), count(split.locked_tasks, "locked task")
    where = {"tuning": f"the {tuning}", "locked": f"the {locked}", "all": f"the {tuning} and the {locked}"}
    versions = {rater_id for use in split.uses for rater_id in use["judges"].values()}
    used = f"been scored {count(len(split.uses), 'time')}, with {count(len(versions), 'judge version')}"
    used = used if split.uses else "never been scored"
    return f"Judges are compared with people on {where[study.task_set]}. The locked set has {used}."
