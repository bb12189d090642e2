"""The errors that graphoid raises on purpose."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

# Control characters but for a tab and a new line, marks that reorder text, and undecoded bytes.
_ACTIVE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(message: str) -> str:
    """Spell out each character that a terminal would obey."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], message)


class GraphoidError(Exception):
    """The base of every error whose message is meant for the user."""

    def __str__(self) -> str:
        return visible(super().__str__())  # a file's name may hold anything


class InputError(GraphoidError, ValueError):
    """The input cannot be used. The message names the place and the fix."""


class LimitError(InputError):
    """The input is past a stated limit."""


class Undetermined(GraphoidError):
    """A dependency model cannot answer: an expert does not know, or nothing can be tested."""


class GraphoidWarning(UserWarning):
    """The base of every warning whose message is meant for the user."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put ``place``, such as a file or a line, before the message of an input error."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None
