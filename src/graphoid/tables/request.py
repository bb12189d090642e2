"""What the user said about a table, and the limits on what can be read."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import combinations
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from graphoid.core.errors import InputError, LimitError
from graphoid.core.names import (
    Names,
    as_names,
    listed,
    nearest,
    quote,
    unknown_choice,
    unknown_name,
)

if TYPE_CHECKING:  # the command line imports this module before it needs NumPy
    from graphoid.tables.table import Kind

MAX_COLUMNS = 50_000
MAX_LEVELS = 1_000
MAX_COUNTED_ROWS = 100_000_000

# Each of these options names a column that describes the rows, and is no variable.
ROW_OPTIONS = ("counts", "regime", "time", "group", "weights")

CATEGORICAL = "--categorical (kinds= in Python)"
CONTINUOUS = "--continuous (kinds= in Python)"

# From the names in a source to the positions that are to be read
Select: TypeAlias = Callable[[Sequence[str]], Sequence[int]]

_FEWEST_MATRIX_ROWS = 4  # Fisher's z has rows - 3 degrees of freedom
_KINDS = ("continuous", "categorical")
_SEPARATORS = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_DECIMALS = {".": ".", ",": ",", "point": ".", "comma": ","}
_USUAL_ENCODINGS = ("utf-8", "utf-16", "cp1252", "latin-1")


def option(name: str, value: str = "") -> str:
    """Name an option for a message, which may be read at the command line or in Python."""
    return f"--{name} {value}".rstrip() + f" ({name}= in Python)"


class ReadOptions(TypedDict, total=False):
    """The options of ``read_table``, which every function that takes data takes too."""

    kinds: "Mapping[str, Kind] | None"
    columns: Names | None
    drop: Names
    keep: Names
    counts: str | None
    regime: str | None
    time: str | None
    group: str | None
    weights: str | None
    rows: int | None
    separator: str | None
    decimal: str | None
    header: bool | None
    sheet: str | int | None
    encoding: str
    missing: str | float | Iterable[str | float] | None


@dataclass(frozen=True)
class Request:
    """``ReadOptions``, checked and in one form. ``None`` leaves a choice to the reader."""

    kinds: "Mapping[str, Kind]" = field(default_factory=dict)
    columns: tuple[str, ...] | None = None
    drop: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    counts: str | None = None
    regime: str | None = None
    time: str | None = None
    group: str | None = None
    weights: str | None = None
    rows: int | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | int | None = None
    encoding: str = "utf-8"
    missing: tuple[str, ...] | None = None

    @classmethod
    def of(cls, options: Mapping[str, Any], others: Sequence[str] = ()) -> "Request":
        """Check the options as a user gave them.

        ``others`` are the caller's own options, which a misspelt one may have been meant for.
        """
        for name in options:
            if name not in _CHECKS:
                raise unknown_choice("option", name, [*others, *_CHECKS])
        given = {name: value for name, value in options.items() if value is not None}
        request = cls(**{name: _CHECKS[name](value) for name, value in given.items()})
        for (one, name), (other, same) in combinations(request.row_columns.items(), 2):
            if name == same and (one, other) != ("regime", "group"):  # as a site may be both
                raise InputError(
                    f"Both {option(one)} and {option(other)} name {quote(name)}. Leave one out."
                )
        return request

    def settings(self) -> dict[str, Any]:
        """The options that were given, as JSON values that ``of`` takes back."""
        plain = vars(Request())
        return {
            name: list(value) if isinstance(value, tuple) else value
            for name, value in vars(self).items()
            if value != plain[name]
        }

    def insists_on(self, name: str) -> bool:
        """Whether the user wants this column even if it looks like an ID, a date or free text."""
        return name in self.keep or name in self.kinds

    @property
    def row_columns(self) -> dict[str, str]:
        """The column that each of ``ROW_OPTIONS`` names, if it was given."""
        return {role: name for role in ROW_OPTIONS if (name := getattr(self, role)) is not None}

    def select(self, names: Sequence[str]) -> list[int]:
        """Check the names that the options use, and return the positions to read."""
        known, of_rows = set(names), self.row_columns.values()
        for name in (*self.kinds, *(self.columns or ()), *self.drop, *self.keep, *of_rows):
            if name not in known:
                raise unknown_name(name, known)
        wanted = (known if self.columns is None else set(self.columns)).difference(self.drop)
        if not wanted.difference(of_rows):
            raise InputError("The table has no columns to read.")
        wanted = wanted.union(of_rows)
        positions = [at for at, name in enumerate(names) if name in wanted]
        if len(positions) > len(wanted):
            twice = [name for name, times in Counter(names).items() if times > 1 and name in wanted]
            raise InputError(
                f"More than one column is named {listed(twice)}. Give each column its own name."
            )
        if len(positions) > MAX_COLUMNS:
            raise LimitError(
                f"The table has {len(positions):,} columns, and the limit is {MAX_COLUMNS:,}. "
                f"Variables go in columns and cases in rows. Pick some with {option('columns')}."
            )
        return positions


def _names(names: Any) -> tuple[str, ...]:
    """One or several. A frame's columns may be labelled by numbers."""
    return tuple(map(str, as_names(names) if isinstance(names, Iterable) else [names]))


def _column(role: str, name: Any) -> str:
    if not isinstance(name, str | Integral):
        raise InputError(f"{role} is the name of one column, not a {type(name).__name__}.")
    return str(name)


def _kinds(kinds: Any) -> dict[str, str]:
    if not isinstance(kinds, Mapping):
        raise InputError("kinds gives each name its kind, as in {'region': 'categorical'}.")
    for kind in kinds.values():
        if kind not in _KINDS:
            raise unknown_choice("kind of column", kind, _KINDS)
    return {str(name): kind for name, kind in kinds.items()}


def _rows(rows: Any) -> int:
    if not (isinstance(rows, Real) and rows % 1 == 0) or rows < _FEWEST_MATRIX_ROWS:
        raise InputError(
            f"The number of rows is {rows!r}. It must be a whole number from {_FEWEST_MATRIX_ROWS}."
        )
    return int(float(rows))


def _separator(given: Any) -> str:
    mark = _SEPARATORS.get(str(given), str(given))
    if len(mark) != 1 or not mark.isascii() or mark in '"\r\n':
        near = nearest(mark, _SEPARATORS)
        hint = f"Did you mean {near!r}?" if near else "Use one ASCII character, or 'tab'."
        raise InputError(f"The separator cannot be {given!r}. {hint}")
    return mark


def _decimal(given: Any) -> str:
    if str(given) not in _DECIMALS:
        raise unknown_choice("decimal mark", given, list(_DECIMALS))
    return _DECIMALS[given]


def _header(given: Any) -> bool:
    # To pandas, header=0 says that there is one. Here it would say the opposite.
    if str(given) not in ("True", "False"):
        raise InputError(
            f"header is True if the first row holds the names, or False: not {given!r}."
        )
    return bool(given)


def _encoding(given: Any) -> str:
    try:
        "a".encode(str(given))
    except (LookupError, ValueError):
        raise unknown_choice("text encoding named", given, _USUAL_ENCODINGS) from None
    return str(given)


_CHECKS: dict[str, Callable[[Any], Any]] = {
    "kinds": _kinds,
    "columns": _names,
    "drop": _names,
    "keep": _names,
    **{role: partial(_column, role) for role in ROW_OPTIONS},
    "rows": _rows,
    "separator": _separator,
    "decimal": _decimal,
    "header": _header,
    "sheet": lambda sheet: int(sheet) if isinstance(sheet, Integral) else str(sheet),
    "encoding": _encoding,
    "missing": lambda markers: tuple(marker.strip() for marker in _names(markers)),
}
