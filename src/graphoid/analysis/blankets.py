"""``blanket``: the columns that make all the others irrelevant to one variable."""

from dataclasses import dataclass
from typing import Any

from graphoid.analysis.markov import link_evidence, network_of
from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import quote, unknown_name
from graphoid.core.notes import Note
from graphoid.discovery.search.dag_learning import learn_dag
from graphoid.discovery.search.markov_learning import surroundings
from graphoid.results.evidence import Evidence, signed
from graphoid.stats.preparation import prepare
from graphoid.stats.preprocess.treatment import sign_notes, treatment_notes
from graphoid.tables.reading import read_table

WIDE = 300  # with more columns, only those around the variable are searched


@dataclass(frozen=True)
class Blanket:
    """The Markov boundary of ``variable``. ``evidence`` has one entry for each of ``members``."""

    variable: str
    members: tuple[str, ...]
    evidence: tuple[Evidence, ...]
    notes: tuple[Note, ...]


@single_threaded_blas
def blanket(data: Any, variable: str, seed: int = 0, **reading: Any) -> Blanket:
    """Find a variable's neighbours in the table's Markov network, the strongest first.

    ``data`` and ``reading`` are as for ``read_table``.
    """
    table = read_table(data, **reading)
    if variable not in table.names:
        if reasons := [str(note) for note in table.notes if variable in note.names]:
            raise InputError(f"{quote(variable)} is not among the variables. {' '.join(reasons)}")
        raise unknown_name(variable, table.names)
    sample = prepare(table, needed={variable})
    notes = (*sample.notes, *treatment_notes(sample))
    if variable not in sample.index:
        return Blanket(variable, (), (), notes)
    if len(sample.names) > WIDE:
        near = [sample.names[v] for v in surroundings(sample, sample.index[variable])]
        sample = prepare(table, only=near, needed=near)
    learned, knowledge = learn_dag(sample, seed=seed), Knowledge()
    links = link_evidence(learned.model, network_of(learned, knowledge), knowledge)
    own = {e.b if e.a == variable else e.a: e for e in links if variable in (e.a, e.b)}
    members = sorted(own, key=lambda name: (-round(own[name].strength or 0, 9), name))
    notes += tuple(sign_notes(sample, signed(own.values())))
    return Blanket(variable, tuple(members), tuple(own[name] for name in members), notes)
