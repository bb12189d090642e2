"""The options of ``learn``: one value for Python, the command line and a saved result."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from math import inf
from numbers import Real
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, get_args

from graphoid.core.errors import InputError
from graphoid.core.names import as_names, unknown_choice
from graphoid.tables.request import Request

if TYPE_CHECKING:
    from graphoid.stats.scores.custom import LocalScore

Structure: TypeAlias = Literal["auto", "polytree", "dag", "markov", "latent-tree", "pag"]
STRUCTURES: tuple[str, ...] = get_args(Structure)


@dataclass(frozen=True)
class Options:
    """Checked when it is made. ``learn`` says what each option means."""

    structure: str = "auto"
    seed: int = 0
    bootstrap: int = 0
    penalty: float = 1.0
    score: "LocalScore | None" = None
    lags: int | None = None
    targets: Mapping[str, tuple[str, ...]] | None = None
    reading: Request = field(default_factory=Request)
    outcome: str | None = None

    def __post_init__(self) -> None:
        if self.structure not in STRUCTURES:
            raise unknown_choice("structure", self.structure, STRUCTURES)
        for name, example in (("seed", 1), ("bootstrap", 100)):
            value = getattr(self, name)
            if value is True or not hasattr(value, "__index__") or value < 0:
                raise InputError(
                    f"{name} must be a whole number from 0, such as {example}, not {value!r}."
                )
            object.__setattr__(self, name, int(value))
        if self.penalty is True or not (isinstance(self.penalty, Real) and 0 < self.penalty < inf):
            raise InputError(f"penalty must be a number above 0, such as 2, not {self.penalty!r}.")
        if self.score is not None and not callable(getattr(self.score, "local", None)):
            raise InputError(
                f"score must have a method local(child, parents), which {self.score!r} lacks."
            )
        if self.score is not None and self.penalty != 1:
            raise InputError("A score of your own has its own penalty. Leave penalty= out.")
        if self.structure == "latent-tree" and (self.score is not None or self.penalty != 1):
            raise InputError("A latent tree rests on tests, so it takes no score and no penalty.")
        object.__setattr__(self, "lags", checked_lags(self.lags))
        object.__setattr__(self, "targets", _checked_targets(self.targets))

    @classmethod
    def of(cls, reading: Mapping[str, Any], **own: Any) -> "Options":
        """Check a call's options. A misspelt one lands among those for ``reading``."""
        return cls(**own, reading=Request.of(reading, [*own, "knowledge", "executor"]))

    def settings(self) -> dict[str, object]:
        """The options as JSON values. Of a user's score, only the name of its class can be kept."""
        own: dict[str, object] = {
            name: getattr(self, name) for name in ("structure", "seed", "bootstrap")
        }
        own["penalty"] = float(self.penalty)
        if self.score is not None:
            own["score"] = type(self.score).__qualname__
        if self.outcome is not None:
            own["outcome"] = self.outcome
        if self.lags:
            own["lags"] = self.lags
        if self.targets:
            own["targets"] = {label: list(names) for label, names in self.targets.items()}
        return own | self.reading.settings()


def checked_lags(lags: Any) -> int | None:
    """A number of lags, or None to have it chosen."""
    if lags is not None and (lags is True or not hasattr(lags, "__index__") or lags < 1):
        raise InputError(f"lags must be a whole number from 1, such as 2, not {lags!r}.")
    return None if lags is None else int(lags)


def _checked_targets(targets: Any) -> dict[str, tuple[str, ...]] | None:
    """Labels and names as text, since regimes and columns may be numbered."""
    if targets is None:
        return None
    if not isinstance(targets, Mapping):
        raise InputError("targets gives each regime its variables, as in {'drug': ['mek']}.")
    return {
        str(int(label) if isinstance(label, float) and label.is_integer() else label): tuple(
            map(str, as_names(names) if isinstance(names, Iterable) else [names])
        )
        for label, names in targets.items()
    } or None
