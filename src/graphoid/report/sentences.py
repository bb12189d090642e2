"""The sentences about a result that the terminal and the page share."""

from collections.abc import Iterable, Sequence
from typing import Literal, NamedTuple

from graphoid.core.names import first_few, listed, quote
from graphoid.core.notes import Note
from graphoid.core.statement import Statement
from graphoid.diagnostics.fit import MOST_VIOLATIONS, NEGLIGIBLE, Fit, Violation
from graphoid.report.folding import folded, past_of
from graphoid.report.links import Link, is_written
from graphoid.results.data import ResultData
from graphoid.results.evidence import Evidence

FAINT = "These links are real, but too weak to shape the graph."
UNASSESSED = "Earlier versions did not assess arrows. Learn the graph again to see which are firm."
UNNEEDED = "The data do not need these edges."
ALTERNATIVES = "The graph leaves these pairs out, but resampled tables often linked them."
QUESTIONS = "Answers to these would settle more of the graph."
INCOMPLETE = "Questions are still open, so a missing edge or arrow proves nothing."
TARGETS = "Regimes, and the variables whose mechanism differs there"

_OF_THE_ROWS = ("dependent-rows", "groups", "lags", "weights")  # the codes of such notes
_FEWER_ROWS = 0.9  # a table that is worth more than this share of its rows needs no remark

_FORMS = {"curved": " along a curve", "interaction": " through an interaction"}
_STRUCTURES = {
    "polytree": "Polytree",
    "markov": "Markov network",
    "latent-tree": "Latent tree",
    "pag": "Partial ancestral graph",
}


class Verdict(NamedTuple):
    """Whether the graph stands: a word for styling, one sentence, and the figures behind it."""

    tone: Literal["holds", "negligible", "fails", "untested"]
    headline: str
    detail: str = ""


def count(number: int, noun: str) -> str:
    """``1 edge``, ``1,200 edges``."""
    return f"{number:,} {noun if number == 1 else noun + 's'}"


def printable(text: str) -> str:
    """The text itself, or its escaped form if it holds control characters."""
    return text if text.isprintable() else quote(text)


def p_text(p_value: float) -> str:
    """A p-value to two digits. The far tail is no more exact than the test's approximation."""
    return "p < 1e-15" if p_value < 1e-15 else f"p = {p_value:.2g}"


def fit_verdict(fit: Fit, latent: bool) -> Verdict:
    """Say whether the data contradict a graph. A ``latent`` tree is tested by its correlations."""
    claim = "correlation constraint" if latent else "independence"
    implied = fit.tested + fit.untested
    if fit.holds is None:
        if implied:
            reason = f"It implies {count(implied, claim)}, which these data cannot test."
        else:
            reason = f"It implies no {claim} that data could contradict."
        return Verdict("untested", "The graph could not be tested.", reason)

    detail = "Tested " + count(fit.tested, f"implied {claim}")
    if fit.violations:
        serious = sum(violation.serious for violation in fit.violations)
        negligible = len(fit.violations) - serious
        bound = "at least " * (len(fit.violations) >= MOST_VIOLATIONS)
        detail += f" and found {bound}{count(serious, 'serious violation')}"
        detail += f" and {count(negligible, 'negligible one')}" if negligible else ""
    detail += "." if fit.p_value is None else f" ({p_text(fit.p_value)})."
    if fit.untested:
        detail += f" Another {fit.untested:,} could not be tested."
    if fit.optimistic:
        detail += " The p-value is optimistic, because the graph was learned from the same rows."

    if fit.violations and not any(violation.serious for violation in fit.violations):
        return Verdict("negligible", "The data do not seriously contradict this graph.", detail)
    if fit.holds:
        return Verdict("holds", "The data do not contradict this graph.", detail)
    return Verdict("fails", "The data contradict this graph.", detail)


def verdict(result: ResultData) -> Verdict:
    """The fit's verdict, or that there were no data to give one."""
    if result.rows or result.fit.tested:
        return fit_verdict(
            result.fit, result.structure == "latent-tree" and bool(result.graph.hidden)
        )
    if result.fit.holds is False:
        return Verdict("fails", "The statements contradict this graph.")
    if is_written(result):
        return Verdict("untested", "No data have tested this graph.")
    detail = f"It rests on statements alone. {INCOMPLETE if result.questions else ''}"
    return Verdict("untested", "No data have tested this graph.", detail.rstrip())


def finding(result: ResultData, links: Sequence[Link]) -> str:
    """What was learned, in one sentence: how many links, and how many have a firm direction."""
    number = count(len(links), "link")
    if is_written(result):
        return f"A graph of {number}, as it was written."
    if not links:
        return "No link is settled yet." if result.questions else "No links were found."
    if result.graph.kind == "undirected":
        return f"{number}; a Markov network has no directions."
    if not result.assessed:
        return f"{number}; directions were not assessed."
    if not result.rows:
        source = "the statements settle"
    elif "knowledge lines" in result.settings:
        source = "the table and your knowledge settle"
    else:
        source = "the table settles"
    firm = sum(link.firm for link in links)
    if len(links) == firm == 1:
        return f"{number}; {source} its direction."
    if not firm:
        return f"{number}; {source} no direction."
    return f"{number}; {source} the direction of {'all' if firm == len(links) else f'{firm:,}'}."


def overview(result: ResultData) -> str:
    """What kind of graph this is, and how large."""
    graph = folded(result)
    text = f"{_STRUCTURES.get(result.structure, 'Graph')} of "
    text += count(len(graph.nodes) - len(graph.hidden), "variable")
    text += f" and {count(len(graph.hidden), 'hidden variable')}" if graph.hidden else ""
    return text + (f", from {count(result.rows, 'row')}." if result.rows else ".")


def effective_rows(result: ResultData) -> str:
    """Say that the table counted for fewer rows than it has. It is empty if it did not."""
    if result.effective_rows is None or result.effective_rows >= _FEWER_ROWS * result.rows:
        return ""
    rows = count(round(result.effective_rows), "row")
    if any(note.code in _OF_THE_ROWS for note in result.notes):
        return f"The rows are not one plain sample, so they count as {rows}."
    return f"No model fits the table exactly, so it counts as {rows}."


def targets_line(result: ResultData) -> str:
    """The first few regimes that have targets, in one sentence."""
    changed = [(regime, names) for regime, names in result.targets.items() if names]
    shown = first_few(changed, 8, lambda each: f"{listed(each[1], 4)} in {quote(each[0])}")
    return f"Mechanisms that differ: {shown}."


def polytree_answer(result: ResultData) -> str:
    """Say whether a polytree explains the input. It is empty if nobody asked."""
    if result.settings.get("structure") != "polytree":
        return ""
    source = "the data" if result.rows else "the statements"
    if result.polytree:
        return "It is a polytree: at most one path joins any two variables."
    if result.polytree is None:
        return f"Whether a polytree explains {source} is undecided."
    answer = f"No polytree explains {source}."
    if result.fit.violations:
        answer += " This is the best one, and its violations are the dependences that it misses."
    return answer


def assumptions(result: ResultData) -> str:
    """What must be true for the graph to mean what it says."""
    graph = result.graph
    feedback = "feedback within one step" if past_of(result) else "feedback"
    general = f"no {feedback} and no effects that cancel exactly"
    if graph.kind == "undirected":
        return "Assumes that no variable is fixed by the others. Links are dependences, not causes."
    if graph.kind == "pag":
        return f"Assumes no selection bias, {general}. Hidden common causes may exist."
    if result.structure == "latent-tree":
        return (
            "Assumes a tree over measured and hidden variables, and no feedback. "
            "A hidden variable's sign and scale are arbitrary."
        )
    others = " but those shown" if graph.hidden or graph.bidirected else ""
    return f"Assumes no hidden common causes{others}, {general}."


def violations_key(fit: Fit) -> str:
    """How to read a fit's violations."""
    tolerance = max((each.tolerance for each in fit.violations), default=NEGLIGIBLE)
    ripples = " in this table, where many pairs stray as far" * (tolerance > NEGLIGIBLE)
    return (
        "The graph says that these are independent, and the data disagree. "
        f"Size runs from 0 to 1, and under {tolerance:.2g} is negligible{ripples}."
    )


def violation_text(violation: Violation) -> str:
    """The dependence that contradicts the graph, without its figures."""
    statement = violation.statement
    verb = "is" if len(statement.x) == 1 else "are"
    form = _FORMS.get(violation.form, "")
    given = f", even with {listed(statement.given)} held fixed" if statement.given else ""
    return f"{listed(statement.x)} {verb} related to {listed(statement.y)}{form}{given}."


def faint_text(evidence: Evidence) -> str:
    """What a faint link says."""
    return f"{listed((evidence.a, evidence.b))} are linked, but too weakly to shape the graph."


def size_text(violation: Violation) -> str:
    """A violation's effect size, with a third decimal where it may be negligible."""
    return f"{violation.effect:.{2 if violation.serious else 3}f}"


def gravity(violation: Violation) -> str:
    """One word for how much a violation matters."""
    return "serious" if violation.serious else "negligible"


def question_text(statement: Statement) -> str:
    """An open question. It names every variable, since a shortened one could not be answered."""
    x, y, given = (listed(part, len(part)) for part in (statement.x, statement.y, statement.given))
    verb = "Is" if len(statement.x) == 1 else "Are"
    return f"{verb} {x} independent of {y}{f', given {given}' if given else ''}?"


def note_text(note: Note) -> str:
    """A note on one line."""
    return printable(" ".join(note.text.splitlines()))


def note_texts(notes: Iterable[Note]) -> list[str]:
    """Each note once, on one line."""
    return list(dict.fromkeys(map(note_text, notes)))
