"""Moves old matches to the archive, in a lane of its own, since the archive may be slow or away."""

from eonlog.service.admin.archiving import Archivist, Tally


class NotArchived(Exception):
    """It fails the job, so that RQ's registry of failed jobs names the matches."""


def archive_some(archivist: Archivist) -> bool:
    tally = Tally()
    has_more = archivist.move_some(tally)
    if tally.failed:
        raise NotArchived(" ".join(tally.failed.values()))
    return has_more
