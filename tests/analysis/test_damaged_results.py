import json
import random
from dataclasses import replace

import pytest

import made_results as made
from graphoid import GraphoidError, InputError, Statement, read_graph, read_result, save
from graphoid.results.data import Variant
from graphoid.results.evidence import Evidence, Shares
from graphoid.results.serial import to_json

REMOVED = object()
WRONG = [REMOVED, None, True, -1, 0, 2, 0.5, 10**400, 1e308, float("nan"), float("inf")]
WRONG += ["", "snow", "rain", "\ud800", [], {}, ["rain"], [["wet", "rain"]], [["a", "b"]], [{}]]


def whole():
    """A result in which every field has something to damage."""
    garden, shares = made.garden(), Shares(0.9, 0.0, 0.05, 0.05)
    result = replace(
        garden,
        evidence=tuple(replace(e, probabilities=shares, firm=e.sign > 0) for e in garden.evidence),
        faint=(Evidence("lonely", "pipe", 0.02, 1, 1e-4),),
        effective_rows=1500.0,
        variants=(Variant((("lonely", "pipe"),), (("shoes", "slip"),)),),
        questions=(Statement("rain", "shoes"),),
    )
    return json.loads(to_json(result))


def places(value, path=()):
    """The path of every key, and of the first item in every list."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value))[:1]:
            yield (*path, key)
            yield from places(value[key], (*path, key))


def damaged(folder, path, value, complete=True):
    holder = document = whole() | ({"questions": []} if complete else {})
    for key in path[:-1]:
        holder = holder[key]
    if value is REMOVED:
        del holder[path[-1]]
    else:
        holder[path[-1]] = value
    (file := folder / "result.json").write_text(json.dumps(document))
    return file


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [
        (("evidence", 0, "sign"), 2, r"evidence\[0\].sign"),
        (("evidence", 1, "strength"), 10**400, r"evidence\[1\].strength"),
        (("fit", "violations", 0, "effect"), float("inf"), r"fit.violations\[0\].effect"),
        (("rows",), -5, "rows"),
        (("faint", 0, "a"), "snow", r"faint\[0\]"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_the_error_names_the_key(tmp_path, path, value, named):
    with pytest.raises(InputError, match=rf"result\.json: {named} "):
        read_result(damaged(tmp_path, path, value))


@pytest.mark.parametrize("tries", [60, pytest.param(500, marks=pytest.mark.slow)])
def test_a_damaged_result_is_refused_or_can_be_used(tmp_path, tries):
    cases = [(path, value) for path in places(whole()) for value in WRONG]
    random.Random(0).shuffle(cases)
    refused, faults = 0, []
    for path, value in cases[:tries]:
        file = damaged(tmp_path, path, value, complete=path[0] != "questions")
        try:
            result = read_result(file)
            str(result).encode(), result.firm, result.plausible, result.next_steps
            for name in "again.json", "graph.dot", "report.html":
                save(result, tmp_path / name)
            read_graph(file)
        except GraphoidError:
            refused += 1
        except Exception as error:
            faults.append(f"{path} = {value!r:.20}: {error!r:.100}")
    assert not faults, "\n".join(sorted(faults))
    assert 0 < refused < tries
