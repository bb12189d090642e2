"""An estimated effect, and its text."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from graphoid.core.names import listed, quote
from graphoid.core.notes import Note

Interval: TypeAlias = tuple[float, float]


class Contrast(NamedTuple):
    """The effect of one level against the baseline. ``overlap`` is the share of rows it is for."""

    level: str
    estimate: float
    interval: Interval
    overlap: float


class Scenario(NamedTuple):
    """What the effect would be if these were the variables to adjust for."""

    adjusted_for: tuple[str, ...]
    estimate: float
    interval: Interval


@dataclass(frozen=True)
class Effect:
    """What a treatment does to an outcome, in the outcome's units.

    ``estimate`` is the effect of ``level`` against ``baseline``, or of one more unit if they are
    None. With an ``event``, it is on the chance of that level of the outcome. It and its 95%
    ``interval`` are None unless the effect is ``identified``. ``bounds`` spans the intervals of all
    ``scenarios``, and is None if nothing bounds the effect. ``overlap`` is the share of the rows
    that the estimate is for. ``robustness`` is the share of the unexplained variance, of treatment
    and outcome both, that a hidden confounder must explain to make the effect zero. ``through`` has
    the mediators or the instrument. ``question`` asks for the fact that would identify the effect.
    """

    treatment: str
    outcome: str
    identified: bool = False
    estimate: float | None = None
    interval: Interval | None = None
    standard_error: float | None = None
    bounds: Interval | None = None
    adjusted_for: tuple[str, ...] = ()
    method: str | None = None
    through: tuple[str, ...] = ()
    among: str = "all"
    level: str | None = None
    baseline: str | None = None
    event: str | None = None
    contrasts: tuple[Contrast, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    rows: int = 0
    overlap: float = 1.0
    robustness: float | None = None
    reasons: tuple[str, ...] = ()
    assumptions: tuple[str, ...] = ()
    question: str = ""
    notes: tuple[Note, ...] = ()

    @property
    def subject(self) -> str:
        """What is compared, as in ``drug = high against none``."""
        x = quote(self.treatment)
        if self.level is None or self.baseline is None:
            return f"one more unit of {x}"
        return f"{x} = {_level(self.level)} against {_level(self.baseline)}"

    @property
    def measure(self) -> str:
        """What changes: the outcome, or the chance of one of its levels."""
        y = quote(self.outcome)
        return y if self.event is None else f"the chance that {y} = {_level(self.event)}"

    def sections(self) -> list[tuple[str, list[str]]]:
        """Its text as headings and lines, for any display. The answer is first, with no heading."""
        ask = f"{self.question} Give statements in a file, with --knowledge."
        sections = [
            ("", list(self._answer())),
            ("Why", list(self.reasons)),
            ("It assumes that", list(self.assumptions)),
            ("Notes", list(map(str, self.notes))),
            ("", [ask] if self.question else []),
        ]
        return [(title, lines) for title, lines in sections if lines]

    def __str__(self) -> str:
        return "\n\n".join(
            "\n".join([title, *(f"  - {line}" for line in lines)] if title else lines)
            for title, lines in self.sections()
        )

    def __repr__(self) -> str:
        return f"<Effect: {next(self._answer())}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        return {"text/plain": str(self)}

    def _answer(self) -> Iterator[str]:
        opening = f"The effect of {self.subject} on {self.measure}"
        if self.estimate is None or self.interval is None:
            yield f"{opening} is not identified."
            yield from self._range()
            return
        if self.method == "no path":
            yield f"{opening} is zero, if the graph is right."
            return
        yield f"{opening} is {figures(self.estimate, self.interval)}."
        who = "the treated rows" if self.among == "treated" else "all rows"
        if self.overlap < 1:
            who = f"only the {self.overlap:.0%} of {who} that overlap"
        if self.method != "instrument":
            yield f"It is the average over {who}, estimated from {self.rows:,} rows."
        if len(self.contrasts) > 1:
            yield f"Each level against {_level(self.baseline or '')}:"
            for each in self.contrasts:
                part = f", for the {each.overlap:.0%} of rows that overlap" * (each.overlap < 1)
                yield f"  {_level(each.level)}: {figures(each.estimate, each.interval)}{part}"
        if self.robustness is not None and not self.interval[0] <= 0 <= self.interval[1]:
            yield (
                f"To explain it away, a hidden confounder would have to explain "
                f"{self.robustness:.1%} of the remaining variance of both "
                f"{listed([self.treatment, self.outcome])}."
            )

    def _range(self) -> Iterator[str]:
        if self.bounds:
            yield f"Over the plausible graphs, it lies between {span(self.bounds, 'and')}."
        for each in self.scenarios:
            given = listed(each.adjusted_for) or "nothing"
            yield f"  {figures(each.estimate, each.interval)}, adjusted for {given}"


def _level(level: str) -> str:
    return level if level.lstrip("-").replace(".", "", 1).isdecimal() else quote(level)


def figures(estimate: float, interval: Interval) -> str:
    """An estimate and its interval, with as many digits as the interval bears."""
    return f"{_rounded(estimate, interval, '+')} (95% interval {span(interval)})"


def span(interval: Interval, word: str = "to") -> str:
    """The two ends of an interval."""
    return f" {word} ".join(_rounded(end, interval) for end in interval)


def _rounded(value: float, interval: Interval, sign: str = "") -> str:
    width = interval[1] - interval[0]
    decimals = 1 - math.floor(math.log10(width / 2)) if width > 0 else math.inf
    if not -9 < decimals < 9:
        return f"{value:{sign}.4g}"
    return f"{value:{sign}z,.{max(int(decimals), 0)}f}"
