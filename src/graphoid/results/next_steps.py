"""What to do after a result: a few steps, each with a command that can be pasted."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING

from graphoid.core.language import parse_lines
from graphoid.core.lines import Complete
from graphoid.core.names import listed, quote
from graphoid.core.statement import Statement
from graphoid.graphs.graph import Pair
from graphoid.results.rerun import Rerun

if TYPE_CHECKING:
    from graphoid.results.data import ResultData

UNFINISHED = "interview-unfinished"  # the code of a note
_MOST_STEPS = 3  # a longer list is not read
_HALF_SAMPLES = 50  # enough to tell a share of a half from one near 0 or 1
_DIRECTED = frozenset({"polytree", "dag", "pag"})
_ROW_OPTIONS = {
    "time": "If {} says when each row was recorded, learn from the rows in their order",
    "group": "If {} says which rows belong together, count each group as one source",
}


@dataclass(frozen=True)
class NextStep:
    """One thing to do. ``code`` is a stable word for programs, and ``text`` says why to do it.

    ``command`` is for a shell, or a Python call where an input was no file.
    """

    code: str
    text: str
    command: str

    def __str__(self) -> str:
        return f"{self.text}: {self.command}"


def next_steps(result: "ResultData") -> tuple[NextStep, ...]:
    """The most useful steps. Those that may change the links come before those that direct them."""
    if not result.rows:
        return ()
    rerun = Rerun(result.settings)
    if piped := result.settings.get("data") == "-":
        rerun = rerun.changed(data="table.csv")
    sources = _dependent_rows, _hidden_causes, _rejected_fit, _unsure_directions, _few_rows, _effect
    steps: dict[str, NextStep] = {}
    for step in chain.from_iterable(source(result, rerun) for source in sources):
        text = step.text + " (first save the table as table.csv)" * piped
        steps.setdefault(step.command, NextStep(step.code, text, step.command))
    # The interview is the one way to directions, so no other step crowds it out.
    kept = sorted(steps.values(), key=lambda step: step.code != "interview")[:_MOST_STEPS]
    return tuple(step for step in steps.values() if step in kept)


def unsure_links(result: "ResultData") -> list[Pair]:
    """The links with an open end, or with an arrow that was assessed and is not firm."""
    if result.structure not in _DIRECTED:
        return []
    doubted = {(each.a, each.b) for each in result.evidence if each.firm is False}
    return [
        edge[:2]
        for edge in result.graph.edges
        if (edge[:2] in doubted if edge.symbol == "->" else edge.symbol != "<->")
    ]


def _dependent_rows(result: "ResultData", rerun: Rerun) -> Iterator[NextStep]:
    """Such a note names the likely column first, and in its text the option that takes it."""
    for note in result.notes:
        if note.code not in ("dependent-rows", "subject") or not note.names:
            continue
        for option in [each for each in _ROW_OPTIONS if f"--{each}" in note.text] or _ROW_OPTIONS:
            if not result.settings.get(option):
                command = rerun.changed(**{option: note.names[0]}).learn()
                yield NextStep(option, _ROW_OPTIONS[option].format(quote(note.names[0])), command)


def _hidden_causes(result: "ResultData", rerun: Rerun) -> Iterator[NextStep]:
    for note in result.notes:
        if note.code == "hidden-factor":
            text = f"To look for a hidden variable behind {listed(note.names, 4)}"
            yield _with_structure("latent-tree", text, rerun)
        elif note.code == "hidden-cause":
            yield _with_structure("pag", f"To allow a hidden cause of {listed(note.names)}", rerun)


def _rejected_fit(result: "ResultData", rerun: Rerun) -> Iterator[NextStep]:
    if result.fit.holds is not False:
        return
    start = "The table contradicts this graph."
    if result.settings.get("structure") in ("polytree", "markov", "latent-tree"):
        yield _with_structure("auto", f"{start} To allow any DAG", rerun)
        return
    if rerun.knowledge_lines:
        text = f"{start} To see whether the knowledge is the reason, learn without it"
        yield NextStep("without-knowledge", text, rerun.without_knowledge().learn())
    if result.structure != "pag":
        yield _with_structure("pag", f"{start} To allow hidden common causes", rerun)


def _with_structure(structure: str, text: str, rerun: Rerun) -> NextStep:
    """The step to another structure, without the knowledge if that structure would refuse it."""
    said = [line.content for line in parse_lines("\n".join(rerun.knowledge_lines))]
    stated = any(isinstance(content, Statement | Complete) for content in said)
    if (said and structure == "latent-tree") or (stated and structure == "pag"):
        text, rerun = f"{text}, leaving the knowledge out", rerun.without_knowledge()
    return NextStep(structure, text, rerun.changed(structure=structure).learn())


def _unsure_directions(result: "ResultData", rerun: Rerun) -> Iterator[NextStep]:
    if any(note.code == UNFINISHED for note in result.notes):
        yield NextStep("interview", "To go on with the interview", rerun.interview())
    elif "answers" not in result.settings and (unsure := len(unsure_links(result))):
        links = "the link" if unsure == 1 else f"the {unsure:,} links"
        text = f"To direct {links} that the table cannot, say what you know"
        yield NextStep("interview", text, rerun.interview())


def _few_rows(result: "ResultData", rerun: Rerun) -> Iterator[NextStep]:
    few = any(note.code == "few-rows" for note in result.notes)
    if (
        few
        and result.graph.edges
        and not any(map(result.settings.get, ("bootstrap", "rows", "answers")))
    ):
        text = "The rows are few. To see which links survive when half of them are left out"
        yield NextStep("bootstrap", text, rerun.changed(bootstrap=_HALF_SAMPLES).learn())


def _effect(result: "ResultData", rerun: Rerun) -> Iterator[NextStep]:
    """The strongest firm arrow whose ends have no unsure link, so that its effect is identified."""
    if result.fit.holds is False or result.structure not in ("polytree", "dag"):
        return
    unsure = {name for link in unsure_links(result) for name in link}
    outcomes = {column.name for column in result.columns if len(column.levels) <= 2}
    arrows = [
        e for e in result.evidence if e.firm and e.b in outcomes and unsure.isdisjoint((e.a, e.b))
    ]
    best = max(arrows, key=lambda each: each.strength or 0, default=None)
    if best and best.strength and (command := rerun.effect(best.a, best.b)):
        text = f"To estimate how much {quote(best.a)} changes {quote(best.b)}"
        yield NextStep("effect", text, command)
