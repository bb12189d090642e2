"""What ``learn`` returns."""

from graphoid.results.data import ResultData


class Result(ResultData):
    """A graph and the evidence for it, which shows itself in a terminal or a notebook."""

    def __str__(self) -> str:
        from graphoid.report.terminal import result_text

        return result_text(self)

    def _repr_mimebundle_(self, **_: object) -> dict[str, str]:
        from graphoid.report.pictures import notebook_bundle

        return notebook_bundle(self)
