"""Results as plain text: what fits on a screen, or all of it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from graphoid.core.names import first_few, listed, quote
from graphoid.diagnostics.fit import Fit
from graphoid.graphs.graph import Graph
from graphoid.report import folding, links, sentences
from graphoid.report.links import Link
from graphoid.report.sentences import count, printable
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence


class _Room(NamedTuple):
    """How many entries each list may show."""

    links: int
    violations: int
    faint: int
    notes: int
    others: int


_SCREEN = _Room(links=18, violations=3, faint=3, notes=8, others=5)  # about 45 lines in all
_CHECK = _SCREEN._replace(violations=10, notes=30, others=10)  # a check has no links to show
_ALL = _Room(*[10**9] * len(_Room._fields))
_WIDEST_PADDING = 48  # one very long name must not push every other line aside
_DOUBTFUL = 0.2  # the probability of no link, from which a line says so unasked


def result_text(result: ResultData, *, full: bool = False, leanings: bool = False) -> str:
    """Describe a result: what was learned, the links, what speaks against them, and what to do.

    ``leanings`` adds each link's leaning and probabilities. ``full`` adds those and all the rest.
    """
    room, leanings = _ALL if full else _SCREEN, leanings or full
    shown = links.links_of(result)
    alternatives = [
        (listed((other.a, other.b)), links.shares_text(other.shares, result.graph))
        for other in result.alternatives
    ]
    targets = [
        (quote(regime), listed(names, room.links) or "none found")
        for regime, names in sorted(result.targets.items(), key=lambda each: not each[1])
    ]
    questions = [(sentences.question_text(question),) for question in result.questions]
    view = [str(result.outcome)] if result.outcome else []
    notes = _bullets("Notes", sentences.note_texts(result.notes + result.fit.notes), room.notes)
    steps = _bullets(
        "Next steps", [printable(str(step)) for step in result.next_steps], _ALL.others
    )
    if view and not leanings:
        rest = ["--full shows every link. In Python: result.text(full=True)."]
        return _paragraphs(_opening(result, shown, full), view, notes, rest, steps)
    return _paragraphs(
        _opening(result, shown, full),
        view,
        *_links(shown, result.graph, room.links, leanings),
        _section(sentences.TARGETS, targets, 2 * room.others),
        _faint(result.faint, full),
        _section(sentences.ALTERNATIVES, alternatives, room.others),
        _violations(result.fit, room) if full else _serious_violations(result.fit, room),
        _unneeded(result.fit, room),
        _section(sentences.QUESTIONS, questions, room.others),
        _variables(result, room, kinds=full),
        notes,
        _how_to_read(result, shown, full, leanings),
        steps,
    )


def fit_text(fit: Fit) -> str:
    """Describe a check: the verdict, the violations, and the edges that the data do not need."""
    verdict = sentences.fit_verdict(fit, any(note.code == "latent-check" for note in fit.notes))
    return _paragraphs(
        [verdict.headline, verdict.detail],
        _violations(fit, _CHECK),
        _unneeded(fit, _CHECK),
        _bullets("Notes", sentences.note_texts(fit.notes), _CHECK.notes),
    )


def result_line(result: ResultData) -> str:
    """A result in one line."""
    finding = sentences.finding(result, links.links_of(result))
    return f"{finding} {sentences.overview(result)} {sentences.verdict(result).headline}"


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


def _section(heading: str, rows: Sequence[Sequence[str]], most: int) -> list[str]:
    if not rows:
        return []
    most += len(rows) == most + 1  # counting one row takes as much room as showing it
    rest = [f"  ... and {len(rows) - most:,} more"] if len(rows) > most else []
    return [heading, *_aligned(rows[:most]), *rest]


def _bullets(heading: str, texts: Sequence[str], most: int) -> list[str]:
    return _section(heading, [(f"- {text}",) for text in texts], most)


def _opening(result: ResultData, shown: Sequence[Link], full: bool) -> Iterator[str]:
    verdict = sentences.verdict(result)
    yield sentences.finding(result, shown)
    yield f"{sentences.overview(result)} {verdict.headline}"
    if full or verdict.tone == "untested":
        yield verdict.detail
    if full:
        yield sentences.effective_rows(result)
    yield sentences.polytree_answer(result)
    if any(link.unassessed for link in shown):
        yield sentences.UNASSESSED


def _links(shown: Sequence[Link], graph: Graph, most: int, leanings: bool) -> Iterator[list[str]]:
    """A paragraph for each kind of link, strongest first. The kinds share the lines evenly."""
    groups = links.by_meaning(links.strongest_first(shown))
    lines = {}
    for left, meaning in enumerate(sorted(groups, key=lambda meaning: len(groups[meaning]))):
        lines[meaning] = min(len(groups[meaning]), most // (len(groups) - left))
        most -= lines[meaning]
    for meaning, group in groups.items():
        heading = f"{meaning.label.capitalize()}, {count(len(group), 'link')}"
        if group[0].firm:
            heading += f". A {group[0].edge.symbol} B: {meaning.about('A', 'B')}"
        rows = [_link_cells(link, graph, leanings) for link in group]
        yield _section(heading, rows, lines[meaning])


def _link_cells(link: Link, graph: Graph, leanings: bool) -> tuple[str, ...]:
    evidence = link.evidence
    strength, probabilities = links.strength_text(evidence), evidence.probabilities
    remarks = [links.knowledge_text(link)]
    if probabilities and leanings:
        remarks.append(f"probability: {links.probabilities_text(evidence, graph)}")
    elif probabilities and probabilities.absent >= _DOUBTFUL:
        remarks.append(f"may be absent ({links.percent(probabilities.absent)})")
    if evidence.shares:
        remarks.append(f"resampled: {links.shares_text(evidence.shares, graph)}")
    return (
        str(link),
        strength and f"{strength:>5}",
        f"leans {link.leaning}" if leanings and link.leaning else "",
        "; ".join(filter(None, remarks)),
    )


def _faint(faint: Sequence[Evidence], full: bool) -> list[str]:
    rows = [
        (listed((each.a, each.b)), links.strength_text(each))
        for each in sorted(faint, key=lambda each: -(each.strength or 0))
    ]
    if full or not rows:
        return _section(f"Faint links. {sentences.FAINT}", rows, len(rows))
    few = first_few(rows, _SCREEN.faint, lambda row: row[0])
    return [f"Faint links, too weak to shape the graph: {few}."]


def _violations(fit: Fit, room: _Room) -> list[str]:
    rows = [
        (
            sentences.gravity(violation),
            f"size {sentences.size_text(violation)}",
            sentences.p_text(violation.p_value),
            sentences.violation_text(violation),
        )
        for violation in fit.violations
    ]
    return _section(f"Violations. {sentences.violations_key(fit)}", rows, room.violations)


def _serious_violations(fit: Fit, room: _Room) -> list[str]:
    rows = [
        (f"size {sentences.size_text(violation)}", sentences.violation_text(violation))
        for violation in fit.violations
        if violation.serious
    ]
    return _section("Violations: dependences that the graph misses", rows, room.violations)


def _unneeded(fit: Fit, room: _Room) -> list[str]:
    rows = [(f"between {listed(pair)}",) for pair in fit.unneeded]
    return _section(sentences.UNNEEDED, rows, room.others)


def _variables(result: ResultData, room: _Room, kinds: bool) -> list[str]:
    graph = folding.folded(result)
    groups = {
        kind.capitalize(): [column.name for column in result.columns if column.kind == kind]
        for kind in (("continuous", "categorical") if kinds else ())
    }
    groups["Hidden"] = list(graph.hidden)
    alone = "With no links" + " to other variables" * (graph is not result.graph)
    groups[alone] = [name for name in graph.nodes if not graph.adjacent(name)]
    return [f"{group}: {listed(names, room.links)}." for group, names in groups.items() if names]


def _how_to_read(
    result: ResultData, shown: Sequence[Link], full: bool, leanings: bool
) -> Iterator[str]:
    evidence = [link.evidence for link in shown]
    if any(each.strength is not None for each in evidence):
        yield links.strength_key(result) if full else links.BRIEF_STRENGTH
    if leanings:
        yield links.leaning_key(shown)
    yield from links.weights_key(result.graph, [*evidence, *result.alternatives], leanings)
    yield sentences.assumptions(result)
    if not full:
        leans = not leanings and any(link.leaning for link in shown)
        what = "the PAG's other marks" if result.graph.kind == "pag" else "how each line leans"
        offer = f", and --leanings {what}" if leans else ""
        yield f"--full shows everything{offer}. In Python: result.text(full=True)."
