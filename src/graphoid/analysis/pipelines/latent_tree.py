"""The pipeline for the structure ``latent-tree``."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import count
from math import comb

import numpy as np
from scipy.special import chdtrc

from graphoid.analysis.options import Options
from graphoid.analysis.pipelines.evidence import undirected_assessment
from graphoid.analysis.pipelines.found import Assessment, Found
from graphoid.core.errors import InputError
from graphoid.core.knowledge import Knowledge
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.diagnostics.fit import Fit
from graphoid.diagnostics.latent_fit import better_scale, examine_latent
from graphoid.discovery.latent.forest import Forest, Link
from graphoid.discovery.latent.grouping import Grouping
from graphoid.discovery.latent.polytree import LatentPolytree, exact_polytree
from graphoid.graphs.dag import Dag, Pattern
from graphoid.results.evidence import Evidence, Shares
from graphoid.stats.citests.tetrads import correlations_of, unsuitable
from graphoid.stats.dataset import Dataset
from graphoid.stats.sufficient.statistics import Statistics

_DESCRIBED = 8  # hidden nodes that get a note of their own


def find_latent_tree(statistics: Statistics, knowledge: Knowledge, options: Options) -> Found:
    """Learn a forest over the columns and as few hidden nodes as they need. Nothing is random."""
    if knowledge:
        raise InputError(
            "The structure latent-tree cannot obey knowledge. Leave the knowledge out, or use "
            "the structure pag, which allows hidden causes and takes tiers and forbidden links."
        )
    dataset = statistics.dataset
    if error := unsuitable(dataset):
        raise error
    exact = _exact(statistics)
    statistics, forest, links = (statistics, *exact) if exact else _grouped(statistics)
    names, graph = _named(dataset, forest, links, directed=bool(exact))
    signed = all(
        len(column.levels) <= 2 for column in dataset.columns if column.name in dataset.index
    )
    fit = replace(examine_latent(graph, statistics), optimistic=True)
    by_pair = {frozenset((names[link.a], names[link.b])): link for link in links}
    evidence = tuple(
        _evidence(a, b, by_pair[frozenset((a, b))], signed) for a, b, *_ in graph.edges
    )
    landmarks = {
        names[v]: [names[mark] for mark in _landmarks(forest, v)] for v in names if forest.hidden(v)
    }
    assess = partial(_assessed, graph, dataset.rows)
    notes = tuple(_notes(graph, fit, bool(exact)))
    return Found(
        statistics,
        graph,
        "latent-tree",
        fit,
        evidence,
        assess,
        partial(_estimate, landmarks),
        notes,
    )


def _grouped(statistics: Statistics) -> tuple[Statistics, Forest, list[Link]]:
    """The forest, on the scale that suits it better."""
    grouping = Grouping(correlations_of(statistics))
    _, graph = _named(statistics.dataset, grouping.forest, links := list(grouping.links()), False)
    if statistics is not (statistics := better_scale(graph, statistics)):
        grouping = Grouping(correlations_of(statistics))
        links = list(grouping.links())
    return statistics, grouping.forest, links


def _assessed(graph: Pattern, rows: int, evidence: Sequence[Evidence]) -> Assessment:
    """Only an exact matrix gives arrows, and it leaves no doubt about them."""
    arrows, certain = set(graph.directed), Shares(1.0, 0.0, 0.0, 0.0)
    return Assessment(
        tuple(
            replace(each, probabilities=certain, firm=True) if (each.a, each.b) in arrows else each
            for each in undirected_assessment(rows, evidence).evidence
        )
    )


def _named(
    dataset: Dataset, forest: Forest, links: Sequence[Link], directed: bool
) -> tuple[dict[int, str], Pattern]:
    names = dict(enumerate(dataset.names)) | _hidden_names(forest, dataset, dataset.nodes)
    return names, _graph(dataset, names, links, directed)


def _exact(statistics: Statistics) -> LatentPolytree | None:
    """The polytree that reproduces a matrix exactly, unless chance could make it do so."""
    dataset, gram = statistics.dataset, statistics.moments.gram
    if dataset.has_rows or not (found := exact_polytree(gram)):
        return None
    if len(found.links) < comb(len(dataset.names), 2):
        return found
    # As many edges as correlations fit anything, so the number of rows must bear each one out.
    precision = np.linalg.pinv(gram)
    weakest = (precision**2 / np.outer(precision.diagonal(), precision.diagonal())).min()
    return found if chdtrc(1, weakest * dataset.rows) < 1e-4 else None


def _hidden_names(forest: Forest, dataset: Dataset, taken: Sequence[str]) -> dict[int, str]:
    """H1, H2 and so on outward from the first name, with more H's if a column is named so."""
    by_name = sorted(range(forest.size), key=dataset.names.__getitem__)
    order = [node for node, _ in forest.walk(by_name) if forest.hidden(node)]
    stems = {name.casefold().rstrip("0123456789") for name in taken if name[-1].isdigit()}
    stem = next("H" * length for length in count(1) if "h" * length not in stems)
    return {node: f"{stem}{number}" for number, node in enumerate(order, 1)}


def _graph(
    dataset: Dataset, names: Mapping[int, str], links: Sequence[Link], directed: bool
) -> Pattern:
    pairs = [(names[link.a], names[link.b]) for link in links]
    hidden = [name for v, name in names.items() if v >= len(dataset.names)]
    if directed:
        return Dag(pairs, (*dataset.nodes, *hidden), hidden).pattern()
    return Pattern((), pairs, (*dataset.nodes, *hidden), hidden)


def _evidence(a: str, b: str, link: Link, signed: bool) -> Evidence:
    if link.correlation is None:
        return Evidence(a, b)
    sign = int(np.sign(link.correlation)) if signed else 0
    return Evidence(a, b, abs(link.correlation), sign, link.p_value)


def _landmarks(forest: Forest, node: int) -> list[int]:
    """The nearest observed variable in each branch of a hidden node, which keeps them all apart."""
    return sorted(forest.nearest(node, [branch], 1)[0] for branch in forest.around[node])


def _estimate(landmarks: Mapping[str, list[str]], statistics: Statistics, seed: int) -> Pattern:
    """Learn from other rows. A hidden node takes the name of the one whose landmarks it parts."""
    dataset, forest = statistics.dataset, _grouped(statistics)[1]
    above, claims = dict(forest.walk(range(forest.size))), []
    for name, marks in landmarks.items():
        branches: dict[int, set[int]] = {}
        through: dict[int, int] = {}
        for node in map(dataset.index.__getitem__, marks):
            while (parent := above[node]) >= 0:
                branches.setdefault(parent, set()).add(node)
                through[parent] = through.get(parent, 0) + 1
                node = parent
        for node, below in branches.items():
            parted = len(below) + (through[node] < len(marks))
            if forest.hidden(node) and parted >= 3:
                claims.append((-parted, name, node))
    names = dict(enumerate(dataset.names))
    unclaimed = set(landmarks)
    for _, name, node in sorted(claims):
        if name in unclaimed and node not in names:
            names[node] = name
            unclaimed.remove(name)
    names = _hidden_names(forest, dataset, (*dataset.nodes, *landmarks)) | names
    return _graph(dataset, names, [Link(a, b, None) for a, b in forest.edges()], directed=False)


def _notes(graph: Pattern, fit: Fit, exact: bool) -> Iterator[Note]:
    if exact:
        yield Note(
            "exact-matrix",
            "This graph reproduces the matrix exactly, so the matrix was taken to be free of "
            "sampling error.",
        )
    if not graph.hidden:
        yield Note("no-hidden", "The data give no reason to add a hidden variable to the tree.")
    for name in [node for node in graph.nodes if node in graph.hidden][:_DESCRIBED]:
        around = graph.adjacent(name)
        text = f"{quote(name)} is a hidden variable that links {listed(around)}."
        if len(around) == 2:
            text += " Only the product of its two strengths can be known."
        elif len(around) == 3 and not fit.tested:
            text += " Three variables alone cannot test that: direct links would fit as well."
        yield Note("hidden-variable", text, (name, *around))
    if any(violation.serious for violation in fit.violations):
        yield Note(
            "no-latent-tree",
            "No tree was found that fits, so its hidden variables may only stand in for loops or "
            "for variables with several causes. The structures auto and pag allow both.",
        )
