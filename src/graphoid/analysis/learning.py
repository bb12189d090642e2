"""``learn``: from data, knowledge or both to a checked graph."""

import os
from concurrent.futures import Executor
from dataclasses import replace
from importlib import import_module
from typing import TYPE_CHECKING, Any

from graphoid import __version__
from graphoid.analysis.result import Result
from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.files import PathLike
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import listed
from graphoid.formats.knowledge_files import read_knowledge
from graphoid.results.evidence import signed

if TYPE_CHECKING:
    from graphoid.analysis.found import Found

# Each structure's module and function. Only the one that is asked for is imported.
_PIPELINES = {
    "auto": ("causal", "find_causal"),
    "polytree": ("causal", "find_causal"),
    "dag": ("causal", "find_causal"),
    "markov": ("markov", "find_markov"),
    "latent-tree": ("latent_tree", "find_latent_tree"),
    "pag": ("pag", "find_pag"),
}


def learn(
    data: Any = None,
    knowledge: Knowledge | PathLike | None = None,
    structure: str = "auto",
    seed: int = 0,
    *,
    bootstrap: int = 0,
    executor: Executor | None = None,
    **reading: Any,
) -> Result:
    """Find the graph behind a table, and check whether the table contradicts it.

    Parameters
    ----------
    data
        Anything that ``read_table`` takes: a path, a data frame or a two-dimensional array.
        Without data, the graph comes from the knowledge alone.
    knowledge
        Statements, required and forbidden edges, and tiers, or the path of a file of them.
    structure
        ``"auto"`` gives a polytree if no other DAG scores better. The others are ``"polytree"``,
        ``"dag"``, ``"markov"``, ``"latent-tree"`` and ``"pag"``.
    seed
        Fixes the search's and the bootstrap's random choices.
    bootstrap
        How many half-samples to learn from again, for each edge's shares.
    executor
        Where to read the parts of a large table and to run the bootstrap.
    reading
        Options for ``read_table``, such as ``kinds``, ``drop`` or ``rows``.
    """
    if structure not in _PIPELINES:
        raise InputError(
            f"There is no structure {structure!r}. Choose from {listed(list(_PIPELINES))}."
        )
    if isinstance(knowledge, str) and knowledge in _PIPELINES and not os.path.exists(knowledge):
        raise InputError(f"The second argument is the knowledge. Write structure={knowledge!r}.")
    seed, bootstrap = _whole(seed, "seed"), _whole(bootstrap, "bootstrap")
    settings: dict[str, object] = {
        name: os.fspath(source)
        for name, source in (("data", data), ("knowledge", knowledge))
        if isinstance(source, str | os.PathLike)
    }
    if not isinstance(knowledge, Knowledge | str | os.PathLike | None):
        raise InputError(f"knowledge is a path or a Knowledge, not a {type(knowledge).__name__}.")
    if not isinstance(knowledge, Knowledge):
        knowledge = Knowledge() if knowledge is None else read_knowledge(knowledge)
    if knowledge:
        settings["knowledge lines"] = str(knowledge).splitlines()
    settings |= {"structure": structure, "seed": seed, "bootstrap": bootstrap}
    settings |= {name: repr(value) for name, value in reading.items()}
    settings["version"] = __version__

    if data is not None:
        result = _from_data(data, reading, knowledge, structure, seed, bootstrap, executor)
    elif not knowledge or bootstrap or reading:
        needing = (
            "a bootstrap or reading options"
            if knowledge
            else "learning when the knowledge is absent or empty"
        )
        raise InputError(f"Give a table. It is needed for {needing}.")
    else:
        from graphoid.analysis.from_statements import learn_from_statements

        result = learn_from_statements(knowledge, structure)
    return replace(result, settings=settings)


def _whole(value: Any, name: str) -> int:
    if not hasattr(value, "__index__") or value < 0:
        raise InputError(f"{name} must be a whole number from 0, not {value!r}.")
    return int(value)


@single_threaded_blas
def _from_data(
    data: Any,
    reading: dict[str, Any],
    knowledge: Knowledge,
    structure: str,
    seed: int,
    bootstrap: int,
    executor: Executor | None,
) -> Result:
    from graphoid.stats.preparation import prepare
    from graphoid.stats.preprocess.treatment import sign_notes, treatment_notes
    from graphoid.tables.reading import read_table
    from graphoid.tables.table import Table

    table = read_table(data, executor=executor, **reading)
    if bootstrap and not isinstance(table, Table):
        raise InputError("A bootstrap needs rows, which a matrix lacks. Give the table itself.")
    knowledge = knowledge.matched(table.names)
    demanded = [name for pair in (*knowledge.required, *knowledge.linked) for name in pair]
    demanded += [name for statement in knowledge.statements for name in statement.variables]
    sample = prepare(table, needed=set(demanded), known=knowledge, executor=executor)
    module, function = _PIPELINES[structure]
    pipeline = getattr(import_module(f"graphoid.analysis.{module}"), function)
    found: Found = pipeline(sample, knowledge, structure, seed)
    notes = [*knowledge.notes, *sample.notes, *treatment_notes(found.sample), *found.notes]
    result = Result(
        found.graph,
        found.structure,
        found.fit,
        (*notes, *sign_notes(sample, signed(found.evidence))),
        found.polytree,
        found.evidence,
        columns=sample.columns,
        rows=table.rows,
        sample=table.sample if isinstance(table, Table) else None,
    )
    if bootstrap and isinstance(table, Table):
        from graphoid.analysis.bootstrap import with_bootstrap

        result = with_bootstrap(result, found, table, bootstrap, seed, executor)
    return result
