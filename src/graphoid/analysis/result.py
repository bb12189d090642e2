"""What ``learn`` returns."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from graphoid.results.data import ResultData

if TYPE_CHECKING:
    import polars as pl

_DEFERRED = ("evidence", "variants")


class Result(ResultData):
    """A graph and the evidence for it, which shows itself in a terminal or a notebook."""

    def defer(self, assess: Callable[[], tuple[Any, ...]]) -> None:
        """Leave the averaging over graphs until the evidence is first used."""
        for name in _DEFERRED:
            del vars(self)[name]
        vars(self)["_assess"] = assess

    def settle(self) -> None:
        """Do any work that was deferred, and let go of the statistics that it needed."""
        if assess := vars(self).get("_assess"):
            vars(self).update(zip(_DEFERRED, assess(), strict=True))
            vars(self).pop("_assess", None)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if name in _DEFERRED:
                self.settle()
            return object.__getattribute__(self, name)

    def __getstate__(self) -> dict[str, Any]:
        self.settle()
        return vars(self)

    def text(self, *, full: bool = False, leanings: bool = False) -> str:
        """What fits on a screen. ``leanings`` adds how each line leans, and ``full`` everything."""
        from graphoid.report.terminal import result_text

        return result_text(self, full=full, leanings=leanings)

    def to_frame(self, table: str = "links") -> "pl.DataFrame":
        """The links as a polars frame, or else the table that is named."""
        from graphoid.report.frames import to_frame

        return to_frame(self, table)

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        from graphoid.report.terminal import result_line

        return f"<Result: {result_line(self)}>"

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from graphoid.report.pictures import notebook_bundle

        return notebook_bundle(self)
