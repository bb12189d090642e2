"""Results as plain text. Long lists are cut to their most important entries."""

from collections.abc import Iterable, Iterator, Sequence

from graphoid.core.names import listed
from graphoid.diagnostics.fit import Fit
from graphoid.graphs.graph import Graph
from graphoid.report import links, sentences
from graphoid.report.sentences import count
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence

_ALL_EDGES = 120  # a graph with more shows only its strongest
_STRONGEST_EDGES = 40
_ENTRIES = 10
_NOTES = 30
_NAMES = 20
_WIDEST_PADDING = 48  # one very long name must not push every other line aside


def result_text(result: ResultData) -> str:
    """Describe a result: the verdict, the edges, what contradicts them, and the assumptions."""
    verdict = sentences.verdict(result)
    opening = [verdict.headline, verdict.detail]
    opening += [sentences.overview(result), sentences.polytree_answer(result)]
    alternatives = [
        (listed((other.a, other.b)), links.shares_text(other.shares, result.graph))
        for other in result.alternatives
    ]
    questions = [(sentences.question_text(question),) for question in result.questions]
    return _paragraphs(
        opening,
        *_edges(result),
        _section(sentences.ALTERNATIVES, alternatives),
        *_objections(result.fit),
        _section(sentences.QUESTIONS, questions),
        _variables(result),
        _notes(sentences.note_texts(result.notes + result.fit.notes)),
        [sentences.assumptions(result)],
    )


def fit_text(fit: Fit) -> str:
    """Describe a check: the verdict, the violations, and the edges that the data do not need."""
    verdict = sentences.fit_verdict(fit, any(note.code == "latent-check" for note in fit.notes))
    notes = sentences.note_texts(fit.notes)
    return _paragraphs([verdict.headline, verdict.detail], *_objections(fit), _notes(notes))


def _paragraphs(*paragraphs: Iterable[str]) -> str:
    return "\n\n".join(filter(None, ("\n".join(filter(None, lines)) for lines in paragraphs)))


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "".join(
            f"  {cell:{min(width, _WIDEST_PADDING)}}"
            for cell, width in zip(row, widths, strict=True)
            if width
        ).rstrip()
        for row in rows
    ]


def _section(heading: str, rows: Sequence[Sequence[str]], most: int = _ENTRIES) -> list[str]:
    if not rows:
        return []
    rest = [f"  ... and {len(rows) - most:,} more"] if len(rows) > most else []
    return [heading, *_aligned(rows[:most]), *rest]


def _edges(result: ResultData) -> Iterator[list[str]]:
    """One paragraph for each kind of edge, and one on how to read the figures."""
    evidence = links.evidence_of(result)
    measured = any(each.strength is not None for each in evidence.values())
    shown = list(evidence)
    remarks = []
    if len(shown) > _ALL_EDGES:
        shown = sorted(shown, key=lambda edge: -(evidence[edge].strength or 0))[:_STRONGEST_EDGES]
        remarks.append(
            f"These are the {'strongest' if measured else 'first'} {len(shown)} edges of "
            f"{len(evidence):,}. A saved report or JSON file has them all."
        )

    for symbol, meaning in links.meanings(result.graph).items():
        total = sum(edge.symbol == symbol for edge in evidence)
        rows = [
            (
                str(edge),
                f"{links.strength_text(evidence[edge]):>5}" if measured else "",
                "; ".join(filter(None, _support(evidence[edge], result.graph))),
                meaning.about(edge.a, edge.b) if result.graph.kind == "pag" else "",
            )
            for edge in shown
            if edge.symbol == symbol
        ]
        heading = f"{meaning.label.capitalize()}, {count(total, 'edge')}"
        if result.graph.kind != "pag":
            heading += f". A {symbol} B: {meaning.about('A', 'B')}"
        rest = [f"  ... and {total - len(rows):,} more"] if 0 < len(rows) < total else []
        yield [heading, *_aligned(rows), *rest]

    if measured:
        remarks.append(links.strength_key(result))
    if any(each.shares for each in (*evidence.values(), *result.alternatives)):
        remarks.append(links.STABILITY)
    yield remarks


def _support(evidence: Evidence, graph: Graph) -> tuple[str, str]:
    return links.shares_text(evidence.shares, graph), links.knowledge_text(evidence)


def _objections(fit: Fit) -> Iterator[list[str]]:
    violations = [
        (
            sentences.gravity(violation),
            f"size {sentences.size_text(violation)}",
            sentences.p_text(violation.p_value),
            sentences.violation_text(violation),
        )
        for violation in fit.violations
    ]
    yield _section(f"Violations. {sentences.VIOLATIONS}", violations)
    yield _section(sentences.UNNEEDED, [(f"between {listed(pair)}",) for pair in fit.unneeded])


def _variables(result: ResultData) -> list[str]:
    graph = result.graph
    groups = {
        kind: [column.name for column in result.columns if column.kind == kind]
        for kind in ("continuous", "categorical")
    }
    groups["hidden"] = list(graph.hidden)
    groups["with no edges"] = [name for name in graph.nodes if not graph.adjacent(name)]
    rows = [
        (f"{len(names):,} {group}:", listed(names, _NAMES))
        for group, names in groups.items()
        if names
    ]
    return _section("Variables", rows)


def _notes(notes: Sequence[str]) -> list[str]:
    return _section("Notes", [(f"- {note}",) for note in notes], _NOTES)
