"""A result as JSON, and back.

The keys are the fields of ``ResultData`` and of its records, so their type hints are the schema.
A reader ignores keys that it does not know, and fills in fields that have a default.
"""

import dataclasses
import math
import os
from collections.abc import Iterable, Mapping
from functools import cache
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import numpy as np

from graphoid.core.errors import InputError
from graphoid.core.statement import Statement
from graphoid.diagnostics.fit import Fit
from graphoid.formats import json_graph
from graphoid.graphs.separation import SeparatingGraph
from graphoid.results.data import ResultData
from graphoid.results.evidence import Shares

_LARGEST = 1e18  # above any count of rows or tests, and still a 64-bit integer
_SHARE = (0, 1 + 1e-9)  # a sum of shares may round up
# What the types cannot say, by the field's name.
_RANGES: dict[str, tuple[float, float]] = {
    "sign": (-1, 1),
    **dict.fromkeys(("strength", "p_value", *Shares._fields), _SHARE),
    **dict.fromkeys(("rows", "effective_rows", "tested", "untested", "missing"), (0, _LARGEST)),
}


def to_json(result: ResultData) -> str:
    """Write a result as strict JSON, without its sample of rows. NaN becomes null."""
    head = {"format": json_graph.FORMAT, "structure": result.structure}
    return json_graph.dump(head | json_graph.to_document(result.graph) | plain(result))


def plain(value: Any) -> Any:
    """Turn records, tuples and NumPy values into what JSON can hold."""
    if isinstance(value, np.generic | np.ndarray):
        value = value.tolist()
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    kind: type = type(value)
    if fields := _fields(kind):
        record = {name: plain(getattr(value, name)) for name in fields}
        return {"text": str(value)} | record if isinstance(value, Statement) else record
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    return [
        plain(item) for item in (sorted(value) if isinstance(value, set | frozenset) else value)
    ]


@cache
def _fields(kind: type) -> Mapping[str, Any]:
    """The saved fields of a dataclass or named tuple, with their types."""
    if dataclasses.is_dataclass(kind):
        names: Iterable[str] = (field.name for field in dataclasses.fields(kind) if field.compare)
    elif not (names := getattr(kind, "_fields", ())):
        return {}
    hints = get_type_hints(kind)
    return {name: hints[name] for name in names if hints[name] is not SeparatingGraph}


def record_from(kind: Any, saved: Mapping[str, Any], place: str, **others: object) -> Any:
    """Rebuild a record from its JSON form, which stands at ``place`` in the file."""
    values = {
        name: _field(name, hint, saved[name], f"{place}.{name}".lstrip("."))
        for name, hint in _fields(kind).items()
        if name in saved
    }
    try:
        return kind(**values, **others)
    except TypeError:
        lacking = next(name for name in _fields(kind) if name not in saved)
        raise InputError(f'{place or "The result"} lacks "{lacking}".') from None


def _field(name: str, hint: Any, value: Any, place: str) -> Any:
    least, most = _RANGES.get(name, (-math.inf, math.inf))
    if type(value) in (int, float) and not least <= value <= most:
        raise _impossible(place, value)
    return _typed(hint, value, place)


def _impossible(place: str, value: Any) -> InputError:
    return InputError(f"{place} cannot be {ascii(value)[:60]}. Save the result again.")


def _typed(hint: Any, value: Any, place: str) -> Any:
    """Rebuild a value of the type ``hint`` from its JSON form."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint is not object and type(value) in (int, float) and not abs(value) <= _LARGEST:
        raise _impossible(place, value)
    if origin in (Union, UnionType):
        (inner,) = set(arguments) - {NoneType}
        return None if value is None else _typed(inner, value, place)
    if hint is object or type(value) is hint or (origin is Literal and value in arguments):
        return value
    if hint is float and (value is None or type(value) is int):
        return math.nan if value is None else float(value)
    if origin is tuple and isinstance(value, list):
        hints = arguments[:1] * len(value) if arguments[-1] is ... else arguments
        if len(hints) == len(value):
            return tuple(_typed(hints[i], item, f"{place}[{i}]") for i, item in enumerate(value))
    if origin is Mapping and isinstance(value, dict):
        return {key: _typed(arguments[1], item, f"{place}.{key}") for key, item in value.items()}
    if origin is None and isinstance(value, dict) and _fields(hint):
        return record_from(hint, value, place)
    raise _impossible(place, value)


def fit_to_json(fit: Fit) -> str:
    """A check's outcome, with the fields that ``fit`` has in a saved result."""
    return json_graph.dump({"format": json_graph.FORMAT, **plain(fit)})
