"""Variable names: accepting one or many, writing them, and reporting unknown ones."""

import difflib
import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import islice
from typing import TypeAlias, TypeVar

from graphoid.core.errors import InputError

T = TypeVar("T")
Names: TypeAlias = str | Iterable[str]

_BARE = re.compile(r"\w++(?:\.\w++)*+")
_KEYWORDS = frozenset({"not", "tiers", "nodes", "hidden", "kind", "complete"})


def as_names(names: Names) -> tuple[str, ...]:
    """Read one name, or a collection of names, as a tuple."""
    return (names,) if isinstance(names, str) else tuple(names)


def quote(name: str) -> str:
    """Write a name as the text language does: bare if it can be, else as a JSON string."""
    if _BARE.fullmatch(name) and name.lower() not in _KEYWORDS:
        return name
    return json.dumps(name, ensure_ascii=not name.isprintable())


def listed(names: Sequence[str], most: int = 8) -> str:
    """Write names for a sentence: ``a``, ``a and b``, ``a, b and 5 more``."""
    words = [quote(name) for name in names[:most]]
    if len(names) > most:
        words.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def nearest(word: str, known: Iterable[str]) -> str | None:
    """The known word that ``word`` is most likely a misspelling of, if any is close."""
    by_folded = {candidate.casefold(): candidate for candidate in sorted(known)}
    close = difflib.get_close_matches(word.casefold(), by_folded, n=1)
    return by_folded[close[0]] if close else None


def unknown_choice(what: str, value: object, choices: Sequence[str]) -> InputError:
    """Build the error for an option or a value that does not exist, with the nearest as a hint."""
    near = nearest(str(value), choices)
    hint = f"Did you mean {near!r}? " if near else ""
    *others, last = map(repr, choices)
    allowed = f"{', '.join(others)} or {last}" if others else last
    return InputError(f"There is no {what} {quote(str(value))}. {hint}Use {allowed}.")


def unknown_name(name: object, known: Iterable[str], place: str = "") -> InputError:
    """Build the error for a name that is not among ``known``, with the nearest one as a hint."""
    if not isinstance(name, str):
        return InputError(f"A variable's name is text, so write {str(name)!r} and not {name!r}.")
    names = sorted(known)
    near = nearest(name, names)
    hint = f"Did you mean {quote(near)}?" if near else f"The variables are {listed(names)}."
    message = f"There is no variable named {quote(name)}. {hint}"
    return InputError(f"{place}: {message}" if place else message)


def check_names(names: Iterable[object]) -> None:
    """Refuse anything that cannot be a variable's name."""
    for name in names:
        if not isinstance(name, str) or not name:
            raise InputError(f"A variable's name must be non-empty text, not {name!r}.")


def as_pair(pair: Sequence[str]) -> Sequence[str]:
    """Check that an edge has two ends."""
    if isinstance(pair, str) or len(pair) != 2:
        raise InputError(f"An edge is a pair of names, such as ('rain', 'wet'), not {pair!r}.")
    return pair


def first_few(
    items: Collection[T], most: int, write: Callable[[T], str], separator: str = "; "
) -> str:
    """Write the first items, and count those that are left out: ``a; b; and 5 more``."""
    rest = [f"and {len(items) - most:,} more"] if len(items) > most else []
    return separator.join([*map(write, islice(items, most)), *rest])
