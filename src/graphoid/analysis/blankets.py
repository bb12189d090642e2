"""``blanket``: the columns that make all the others irrelevant to one variable."""

from dataclasses import dataclass
from typing import Any, Unpack

from graphoid.analysis.from_table import sized_for
from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.markov import link_evidence, markov_network
from graphoid.core._runtime.threads import single_threaded_blas
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import listed, quote, unknown_name
from graphoid.core.notes import Note
from graphoid.discovery.search.markov_learning import surroundings
from graphoid.results.evidence import Evidence, signed
from graphoid.stats.preparation import as_one_sample, statistics_of
from graphoid.stats.preprocess.treatment import sign_notes, treatment_notes
from graphoid.stats.scores.score import Score
from graphoid.tables.reading import read_requested
from graphoid.tables.request import ReadOptions

WIDE = 300  # with more columns, only those around the variable are searched
_TASK = "A blanket"


@dataclass(frozen=True)
class Blanket:
    """The Markov boundary of ``variable``. ``evidence`` has one entry for each of ``members``."""

    variable: str
    members: tuple[str, ...]
    evidence: tuple[Evidence, ...]
    notes: tuple[Note, ...]

    def __repr__(self) -> str:
        return f"<Blanket of {quote(self.variable)}: {listed(self.members) or 'empty'}>"


@single_threaded_blas
def blanket(data: Any, variable: str, seed: int = 0, **reading: Unpack[ReadOptions]) -> Blanket:
    """Find a variable's neighbours in the table's Markov network, the strongest first.

    ``data`` and ``reading`` are as for ``read_table``.
    """
    options = Options.of(reading, seed=seed)
    table = read_requested(data, options.reading)
    if variable not in table.names:
        if reasons := [str(note) for note in table.notes if variable in note.names]:
            raise InputError(f"{quote(variable)} is not among the variables. {' '.join(reasons)}")
        raise unknown_name(variable, table.names)
    with sized_for(table):
        # Of a column and its copies, the one that knowledge names keeps the edges.
        plain = statistics_of(table, needed={variable}, known=Knowledge(nodes=[variable]))
        statistics = as_one_sample(plain, _TASK)
        dataset = statistics.dataset
        notes = (*dataset.notes, *treatment_notes(plain))
        if variable not in dataset.index:
            return Blanket(variable, (), (), notes)
        if dataset.size > WIDE:
            around = surroundings(Score(statistics), dataset.index[variable])
            near = [dataset.names[v] for v in around]
            statistics = as_one_sample(statistics_of(table, only=near, needed=near), _TASK)
        links = link_evidence(*markov_network(statistics, Knowledge(), options), Knowledge())
    own = {e.b if e.a == variable else e.a: e for e in links if variable in (e.a, e.b)}
    members = sorted(own, key=lambda name: (-round(own[name].strength or 0, 9), name))
    notes += tuple(sign_notes(dataset, signed(own.values())))
    return Blanket(variable, tuple(members), tuple(own[name] for name in members), notes)
