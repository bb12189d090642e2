"""The names of a variable's earlier values: ``x[t-1]``, ``x[t-2]`` and so on."""

import re

_LAGGED = re.compile(r"(.+)\[t-([1-9][0-9]{0,8})\]", re.DOTALL)


def lagged(name: str, lag: int) -> str:
    """The name of a variable so many steps ago."""
    return f"{name}[t-{lag}]" if lag else name


def unlagged(name: str) -> tuple[str, int]:
    """A node's variable, and its lag, which is 0 for the present."""
    found = _LAGGED.fullmatch(name)
    return (found[1], int(found[2])) if found else (name, 0)
