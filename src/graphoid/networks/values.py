"""From what users write, in a question or a table, to a network's levels and amounts."""

from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np

from graphoid.core._runtime.kernels import Floats
from graphoid.core.errors import InputError, located
from graphoid.core.names import listed, nearest, quote, unknown_name
from graphoid.core.network import Network
from graphoid.tables.batches import HUGE, Batch
from graphoid.tables.reading import open_source
from graphoid.tables.request import CONTINUOUS, Request
from graphoid.tables.spelling import MARKERS, NUMBER_MARKERS, parse_number, shown
from graphoid.tables.table import Covariance, Table

_TRUTHS = {"false": 0.0, "no": 0.0, "true": 1.0, "yes": 1.0}


def number_of(level: str) -> float | None:
    """The number that a level stands for. No and false are 0, and yes and true are 1."""
    return _TRUTHS.get(level.lower(), parse_number(level, None))


def coded(network: Network, settings: Mapping[str, object] | None, role: str) -> dict[str, float]:
    """Check a ``given`` or a ``do``, and replace each level by its position."""
    if settings is None:
        return {}
    if not hasattr(settings, "items"):
        raise InputError(f"{role} gives each variable its value, as in {{'smoke': 'yes'}}.")
    return {name: code(network, name, value) for name, value in settings.items()}


def check_whole(name: str, value: object, least: int) -> None:
    """Refuse a count or a seed that is no whole number, or is too small."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")


def check_variable(network: Network, name: object) -> None:
    """Refuse a name that the network lacks."""
    if not isinstance(name, str) or name not in network.levels:
        raise unknown_name(name, network.levels)


def code(network: Network, name: str, value: object) -> float:
    """An amount as a number, or the position of a level."""
    check_variable(network, name)
    levels, text = network.levels[name], str(value)
    if text in levels:
        return levels.index(text)
    number = number_of(text.strip()) if isinstance(value, str | Real | np.bool_) else None
    if not levels:
        if number is None or not abs(number) < HUGE:
            raise InputError(f"{quote(name)} is an amount, so it takes a number and not {value!r}.")
        return number
    alike = [at for at, level in enumerate(levels) if level.casefold() == text.strip().casefold()]
    if not alike and number is not None:
        alike = [at for at, level in enumerate(levels) if number_of(level) == number]
    if len(alike) != 1:
        raise _unknown_level(name, text, number, levels)
    return alike[0]


def _unknown_level(name: str, text: str, number: float | None, levels: Sequence[str]) -> InputError:
    hint, near = f"Its levels are {listed(levels, 12)}.", nearest(text, levels)
    numbers = [parse_number(level, None) for level in levels]
    if number is not None and None not in numbers:
        near = levels[int(np.abs(np.array(numbers) - number).argmin())]
        hint += f" To allow any number, fit the network with {CONTINUOUS}."
    guess = f"Did you mean {quote(near)}? " if near else ""
    return InputError(f"{quote(name)} has no level {quote(text[:60])}. {guess}{hint}")


def read_cells(network: Network, data: Any, request: Request, target: str) -> dict[str, Floats]:
    """A table's rows in their order, coded as the network is, with NaN for what is not known.

    Nothing is inferred from the table, so one row will do. The ``target`` is never read.
    """
    if isinstance(data, Table | Covariance):
        raise InputError("A table that is already read has no order of rows. Give the data itself.")
    source = open_source(data, request)
    columns = {v: at for at, v in enumerate(source.names) if v in network.levels and v != target}
    if not columns and target not in source.names:
        raise InputError(
            f"The table has no column for any of {listed(network.variables)}. "
            f"Its columns are {listed(source.names)}."
        )
    blocks: dict[str, list[Floats]] = {name: [np.empty(0)] for name in columns}
    rows = 0
    for batch in (batch for piece in source.pieces for batch in piece.batches()):
        rows += len(batch.cells)
        for name, at in columns.items():
            blocks[name].append(_column(network, name, batch, at, request))
    unknown = np.full(rows, np.nan)
    return {v: np.concatenate(blocks[v]) if v in blocks else unknown for v in network.variables}


def _column(network: Network, name: str, batch: Batch, at: int, request: Request) -> Floats:
    cells, levels = batch.cells[:, at].copy(), network.levels[name]
    sentinels = [parse_number(text, request.decimal) for text in request.missing or ()]
    cells[np.isin(cells, [number for number in sentinels if number is not None])] = np.nan
    spelt = ~np.isnan(cells) if levels else np.abs(cells) >= HUGE
    distinct, first, inverse = np.unique(cells[spelt], return_index=True, return_inverse=True)
    codes = np.empty(len(distinct))
    for position, value in enumerate(distinct.tolist()):
        text = batch.words.get(at, {}).get(value) or shown(value)
        usual = text.lower() in (MARKERS if levels else NUMBER_MARKERS)
        if text not in levels and (usual or text in (request.missing or ())):
            codes[position] = np.nan
            continue
        try:
            codes[position] = code(network, name, text)
        except InputError:
            with located(batch.place(np.flatnonzero(spelt)[first[position]])):
                raise
    cells[spelt] = codes[inverse]
    return cells
