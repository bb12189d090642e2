"""Results built by hand, for the tests of what shows them."""

import random
from dataclasses import replace

import numpy as np

from graphoid import Dag, Edge, Fit, Mark, Note, Pag, Pattern, Result, Statement
from graphoid.diagnostics.fit import Violation
from graphoid.formats.graph_files import parse_graph
from graphoid.results.evidence import Evidence, Shares
from graphoid.tables.table import Column

AWKWARD = (
    *("<script>", 'a"b', "[red]", "=1+1", "größe", "</script><!--", "<b>", "a&amp;b", "x\\N\\"),
    *("{{7*7}}", "__proto__", "a:b", "bell\x07\x1b[2J", "two\nlines", "血圧", "node"),
)


def _measured(a, b, strength, sign, weights, firm=False, **knowledge):
    both = dict.fromkeys(("shares", "probabilities"), Shares(*weights))
    return Evidence(a, b, strength, sign, 0.002, firm=firm, **both, **knowledge)


def garden():
    """Eight variables with every kind of evidence, and a fit that fails."""
    graph = Pattern(
        [("rain", "wet"), ("pipe", "wet"), ("wet", "slip"), ("slip", "injury"), ("shoes", "slip")],
        [("season", "rain")],
        nodes=["lonely"],
    )
    rng = np.random.default_rng(0)
    season, shoes = rng.integers(4, size=2000), rng.integers(2, size=2000)
    lonely, pipe, *noise = rng.normal(size=(6, 2000))
    rain = np.array([2, 0, -1, 1])[season] + noise[0]
    wet = rain + pipe + noise[1]
    slip = wet - 2 * shoes + noise[2] > 0
    cells = {"injury": 2 * slip + noise[3], "lonely": lonely, "pipe": pipe, "rain": rain}
    cells |= {"season": season, "shoes": shoes, "slip": slip, "wet": wet}
    levels = {
        "season": ("autumn", "spring", "summer", "winter"),
        "shoes": ("flat", "rubber"),
        "slip": ("no", "yes"),
    }
    return Result(
        graph,
        "polytree",
        Fit(
            holds=False,
            p_value=3e-7,
            violations=(
                Violation(Statement("injury", "shoes", "slip"), 0.21, 3e-7),
                Violation(Statement("pipe", "rain"), 0.03, 0.012, "curved"),
            ),
            tested=21,
            untested=1,
            unneeded=(("shoes", "slip"),),
            optimistic=True,
        ),
        notes=(Note("constant", "The column id was set aside.", ("id",)),),
        polytree=False,
        evidence=(
            _measured("pipe", "wet", 0.71, 1, (0.9, 0, 0.1, 0), firm=True),
            _measured("rain", "season", 0.74, 0, (0.05, 0, 0.95, 0)),
            _measured("rain", "wet", 0.83, 1, (1, 0, 0, 0), firm=True, required=True),
            _measured("shoes", "slip", 0.12, -1, (0.3, 0.05, 0.1, 0.55)),
            _measured(
                "slip", "injury", 0.7, 1, (0.7, 0, 0, 0.3), firm=True, directed_by_knowledge=True
            ),
            _measured("wet", "slip", 0.66, 1, (0.97, 0.03, 0, 0)),
        ),
        faint=(Evidence("pipe", "season", 0.04, 0, 0.001),),
        alternatives=(Evidence("injury", "shoes", shares=Shares(0, 0.4, 0, 0.6)),),
        columns=tuple(
            Column(name, "categorical" if name in levels else "continuous", levels.get(name, ()))
            for name in cells
        ),
        rows=2000,
        settings={"data": "garden.csv", "structure": "polytree", "seed": 0, "bootstrap": 20},
        sample=np.column_stack(list(cells.values())).astype(float),
    )


def of_graph(graph, structure="dag", rows=300, firm=True):
    """A graph that fits, with made-up strengths and a sample of noise. Its ``->`` are ``firm``."""
    rng = np.random.default_rng(1)
    measured = [name for name in graph.nodes if name not in graph.hidden]
    return Result(
        graph,
        structure,
        Fit(holds=True, p_value=0.4, tested=len(graph.nodes)),
        evidence=tuple(
            Evidence(
                *edge[:2],
                *(rng.uniform(0.1, 0.9), int(rng.choice([-1, 1])), 1e-5),
                firm=firm and edge.symbol == "->",
            )
            for edge in graph.edges
        ),
        columns=tuple(Column(name, "continuous") for name in measured),
        rows=rows,
        sample=rng.normal(size=(rows, len(measured))),
    )


def large(size, degree=3):
    rng = random.Random(size)
    names = [f"X{i}" for i in range(size)]
    pairs = [sorted(rng.sample(range(size), 2)) for _ in range(size * degree // 2)]
    return of_graph(Dag([(names[a], names[b]) for a, b in pairs], names).pattern())


def pag(firm=True):
    circle, arrow = Mark.CIRCLE, Mark.ARROW
    edges = [Edge("a", "b", circle, arrow), Edge("b", "c", arrow, arrow), Edge("c", "e")]
    edges += [Edge("d", "c", circle, arrow), Edge("f", "g", circle, circle)]
    return of_graph(Pag(edges), "pag", firm=firm)


def latent_tree():
    links = [("H1", symptom) for symptom in ("cough", "fever", "rash")]
    return of_graph(Pattern(undirected=links, hidden=["H1"]), "latent-tree")


def awkward():
    """Awkward text in every place that holds a user's words."""
    result = of_graph(Dag((AWKWARD[i // 2], name) for i, name in enumerate(AWKWARD[1:])))
    sample = result.sample.copy()
    sample[:, 0] = np.arange(len(sample)) % len(AWKWARD)
    statement = Statement(AWKWARD[0], AWKWARD[1], AWKWARD[2:])
    return replace(
        result,
        fit=Fit(False, 0.01, (Violation(statement, 0.2, 0.01),), 9, unneeded=(AWKWARD[:2],)),
        notes=tuple(Note("odd", f"About {name}.") for name in AWKWARD),
        alternatives=(Evidence(*AWKWARD[4:6], shares=Shares(0.5, 0, 0, 0.5)),),
        faint=(Evidence(*AWKWARD[5:7], 0.03),),
        questions=(statement,),
        columns=(Column(AWKWARD[0], "categorical", AWKWARD), *result.columns[1:]),
        settings={"data": "<title><script>.csv", "command": " ".join(AWKWARD)},
        sample=sample,
    )


def learned(text, unsure=(), knowledge="", **fields):
    """A result for a graph in the text language, whose arrows are firm unless named as unsure."""
    read = parse_graph(text)
    graph = Pattern.from_edges(read.edges, read.nodes)
    firm = (edge.symbol == "->" and str(edge) not in unsure for edge in graph.edges)
    evidence = (
        Evidence(e.a, e.b, 0.5, firm=sure) for e, sure in zip(graph.edges, firm, strict=True)
    )
    settings = {"knowledge lines": knowledge.splitlines()} if knowledge else {}
    return Result(
        graph,
        "dag",
        Fit(True, 0.4),
        evidence=tuple(evidence),
        rows=500,
        settings=settings,
        **fields,
    )
