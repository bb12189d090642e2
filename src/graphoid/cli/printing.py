"""Printing sets of variables, and answers for programs."""

import json
from collections.abc import Iterable
from itertools import islice
from typing import TYPE_CHECKING

from graphoid.core.errors import InputError
from graphoid.core.names import quote

if TYPE_CHECKING:
    from graphoid.results.reliance import Reliance

LISTED = 10  # sets, unless --limit says otherwise


def first_sets(sets: Iterable[Iterable[str]], limit: int) -> tuple[list[list[str]], bool]:
    """Up to ``limit`` sets with the smaller ones first, and whether there are more."""
    if limit < 1:
        raise InputError("--limit must be at least 1.")
    found = [sorted(names) for names in islice(sets, limit + 1)]
    return sorted(found[:limit], key=lambda names: (len(names), names)), len(found) > limit


def in_order(names: Iterable[str] | None) -> list[str] | None:
    """A set for JSON, where null means that there is none."""
    return None if names is None else sorted(names)


def set_text(names: Iterable[str]) -> str:
    """``{a, b}``, or ``{}``."""
    return "{" + ", ".join(map(quote, sorted(names))) + "}"


def print_sets(heading: str, sets: Iterable[Iterable[str]], more: bool) -> None:
    """Print a set on each line."""
    print(f"{heading}:", *(f"  {set_text(names)}" for names in sets), sep="\n")
    if more:
        print("  and more; raise --limit to see them")


def print_json(**answer: object) -> None:
    """Print one object for a program."""
    print(json.dumps({"format": 1, **answer}))


def print_reliance(reliance: "Reliance") -> None:
    """Say what an answer from a learned graph rests on, if anything."""
    if text := str(reliance):
        print(text)


def reliance_json(reliance: "Reliance | None") -> dict[str, object]:
    """The same for a program, as one key that only answers from a result have."""
    return {"reliance": vars(reliance)} if reliance else {}
