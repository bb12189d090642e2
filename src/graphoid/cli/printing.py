"""Printing sets of variables, and answers for programs."""

import json
from collections.abc import Iterable
from itertools import islice

from graphoid.core.errors import InputError
from graphoid.core.names import quote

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
