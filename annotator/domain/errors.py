"""Errors whose message names the cause and the remedy, and is shown without a traceback."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from itertools import islice


class AnnotatorError(Exception):
    """Something that the user can put right."""

    # For programs, beside the message.
    details: Mapping[str, object]

    def __init__(self, message: str, details: Mapping[str, object] | None = None) -> None:
        super().__init__(message)
        self.details = details or {}


class BadInput(AnnotatorError):
    """A wrong config, file, argument or request."""


class NotFound(BadInput):
    """A name that names nothing."""


class TooLarge(BadInput):
    """Past a stated limit of size."""


class Conflict(AnnotatorError):
    """The request rests on something that has changed since."""


class Forbidden(AnnotatorError):
    """The person may not do this."""


class WorkFailed(AnnotatorError):
    """The request was sound, but the work could not be done."""


class Unavailable(AnnotatorError):
    """The server cannot do it now, and the same request is worth sending again."""


class OverBudget(WorkFailed):
    """The work would pass the task's cap on spending."""


def listed(names: Iterable[str], most: int = 12) -> str:
    shown = list(islice(names, most + 1))
    return ", ".join(shown[:most]) + (", …" if len(shown) > most else "")


def quoted(text: object, most: int = 80) -> str:
    """User text for a message: short, and with control characters made visible."""
    text = str(text)
    return repr(text if len(text) <= most else text[:most] + "…")


def did_you_mean(name: str, known: Iterable[str]) -> str:
    close = get_close_matches(name[:100], list(known), n=1, cutoff=0.75)
    return f" Did you mean {close[0]!r}?" if close else ""


def problem_of(work: Callable[[], object]) -> str | None:
    """Why the work failed, for a result to record. A full disk is nobody's result, and is raised."""
    try:
        work()
    except Unavailable:
        raise
    except AnnotatorError as error:
        return str(error)
    return None
