"""Reading and writing a network, as BIF or in the project's own JSON."""

import gzip
import math
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphoid.core.errors import InputError, located
from graphoid.core.files import PathLike, read_text, write_file
from graphoid.core.names import quote, unknown_name
from graphoid.core.network import MOST_PARENTS, Logistic, Network, Regression
from graphoid.core.notes import Note
from graphoid.formats import bif, json_graph
from graphoid.formats.graph_files import format_of_file
from graphoid.formats.replacing import check_replaceable
from graphoid.networks.mechanisms import Levels, Mechanism, assembled, count_terms
from graphoid.networks.network import BayesianNetwork
from graphoid.results.serial import plain, record_from

FORMAT = 1
_ROUNDING = 1e-6  # how far from one a saved row of probabilities may add up


def read_network(path: PathLike) -> BayesianNetwork:
    """Read a network from BIF, or from the JSON of ``write_network``. It may be compressed."""
    text = read_text(path)
    with located(path):
        format = format_of_file(path, text)
        if format == "bif":
            return BayesianNetwork.of(bif.parse_network(text))
        if format != "json" or (document := json_graph.load(text)).get("kind") != "network":
            raise InputError(
                "This is neither BIF nor a saved network, so it has no probabilities. "
                "Fit a graph to a table first: give the table too, or call fit_network."
            )
        return _from_document(document)


def write_network(network: Network, path: PathLike, *, inputs: Iterable[PathLike] = ()) -> None:
    """Write ``.json``, which holds any network whole, or ``.bif``, which holds tables alone.

    A further ``.gz`` compresses it. It is written atomically, and over none of ``inputs``.
    """
    if not isinstance(network, Network):
        raise InputError(f"Expected a network, then a path, but found a {type(network).__name__}.")
    name = Path(path).name.lower()
    with located(path):
        if name.endswith((".bif", ".bif.gz")):
            text = bif.network_text(network)
        elif name.endswith((".json", ".json.gz")):
            text = json_graph.dump(_to_document(network))
        else:
            raise InputError("A network is saved as .json or .bif.")
    check_replaceable(path, inputs)
    write_file(path, gzip.compress(text.encode(), mtime=0) if name.endswith(".gz") else text)


def _to_document(network: Network) -> dict[str, Any]:
    whole = network if isinstance(network, BayesianNetwork) else BayesianNetwork.of(network)
    unsure, variables = set(whole.unsure), []
    for name, levels in network.levels.items():
        parents = network.parents[name]
        record: dict[str, Any] = {"name": name, "levels": levels, "parents": parents}
        if assumed := [parent for parent in parents if (parent, name) in unsure]:
            record["unsure"] = assumed
        if name in whole.ranges:
            record["range"] = whole.ranges[name]
        if name in network.tables:
            record["table"] = network.tables[name].reshape(-1, len(levels)).tolist()
        else:
            record["weights"] = (equation := network.equations[name]).weights.tolist()
            if isinstance(equation, Regression):
                record |= {"by": equation.by, "sd": equation.sd.tolist()}
        variables.append(record)
    head = {"format": FORMAT, "kind": "network", "rows": whole.rows}
    return head | {"variables": variables, "notes": plain(whole.notes)}


def _from_document(document: Mapping[str, Any]) -> BayesianNetwork:
    if document["format"] > FORMAT:
        raise InputError(
            f"This network has format {document['format']}, and this version of graphoid reads "
            f"format {FORMAT}. Upgrade graphoid."
        )
    records, rows = _objects(document, "variables"), document.get("rows", 0)
    names = _words({"name": [record.get("name") for record in records]}, "name")
    if not names or type(rows) is not int:
        raise InputError('A network has at least one variable, and "rows" is a whole number.')
    levels, parents, mechanisms, ranges = {}, {}, {}, {}
    unsure: list[tuple[str, str]] = []
    for name, record in zip(names, records, strict=True):
        with located(f"variable {quote(name)}"):
            levels[name] = _words(record, "levels")
    for name, record in zip(names, records, strict=True):
        with located(f"variable {quote(name)}"):
            parents[name] = _words(record, "parents", levels)
            mechanisms[name] = _mechanism(record, levels, parents[name], len(levels[name]))
            unsure += [(parent, name) for parent in _words(record, "unsure", parents[name])]
            if "range" in record:
                low, high = _numbers(record, "range", 2).tolist()
                ranges[name] = low, high
    notes = tuple(record_from(Note, note, "notes") for note in _objects(document, "notes"))
    network = BayesianNetwork.of(
        assembled(levels, parents, mechanisms),
        unsure=tuple(sorted(unsure)),
        ranges=ranges,
        rows=rows,
        notes=notes,
    )
    network.graph  # noqa: B018 (refuses a cycle)
    return network


def _mechanism(
    record: Mapping[str, Any], levels: Levels, parents: tuple[str, ...], size: int
) -> Mechanism:
    if "table" in record:
        shape = [len(levels[parent]) for parent in parents]
        if not size or not all(shape) or len(shape) > MOST_PARENTS:
            raise InputError(f"A table is for a category with up to {MOST_PARENTS} such parents.")
        table = _numbers(record, "table", math.prod(shape), size)
        if not 0 <= table.min() <= table.max() <= 1 or abs(table.sum(axis=1) - 1).max() > _ROUNDING:
            raise InputError('Each row of "table" must hold probabilities that add up to 1.')
        return table.reshape(*shape, size)
    if size:
        return Logistic(_numbers(record, "weights", size, count_terms(levels, parents)))
    by = _words(record, "by", [parent for parent in parents if levels[parent]])
    groups = math.prod(len(levels[parent]) for parent in by)
    width = count_terms(levels, [parent for parent in parents if parent not in by])
    if (sd := _numbers(record, "sd", groups)).min() <= 0:
        raise InputError('"sd" must be above 0.')
    return Regression(by, _numbers(record, "weights", groups, width), sd)


def _objects(document: Mapping[str, Any], key: str) -> list[dict[str, Any]]:
    found = document.get(key, [])
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise InputError(f'"{key}" must be a list of objects.')
    return found


def _words(
    record: Mapping[str, Any], key: str, known: Collection[str] | None = None
) -> tuple[str, ...]:
    words = record.get(key, [])
    texts = isinstance(words, list) and all(isinstance(word, str) for word in words)
    if not texts or len(set(words)) < len(words):
        raise InputError(f'Each entry of "{key}" must be a text, and they must all differ.')
    for word in words:
        if known is not None and word not in known:
            raise unknown_name(word, known, f'"{key}"')
    return tuple(words)


def _numbers(record: Mapping[str, Any], key: str, *shape: int) -> NDArray[np.float64]:
    try:
        numbers = np.array(record.get(key), np.float64)
    except (TypeError, ValueError, OverflowError):
        numbers = np.empty(0)
    if numbers.shape != shape or not np.isfinite(numbers).all():
        raise InputError(f'"{key}" must hold {" lists of ".join(map(str, shape))} numbers.')
    return numbers
