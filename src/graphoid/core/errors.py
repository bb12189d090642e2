"""The errors that graphoid raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager


class GraphoidError(Exception):
    """The base of every error whose message is meant for the user."""


class InputError(GraphoidError, ValueError):
    """The input cannot be used. The message names the place and the fix."""


class LimitError(InputError):
    """The input is past a stated limit."""


class Undetermined(GraphoidError):
    """A dependency model cannot answer: an expert does not know, or nothing can be tested."""


@contextmanager
def located(place: object) -> Iterator[None]:
    """Put ``place``, such as a file or a line, before the message of an input error."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}") from None
