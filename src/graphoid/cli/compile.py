"""``graphoid compile``."""

from graphoid.cli.status import Status
from graphoid.core.errors import InputError


def compile() -> Status:
    """Compile the numerical code now, so that no later run waits for it.

    Run it once when building a container image, and on each worker of a cluster.
    """
    from graphoid.analysis.compiling import compile_kernels
    from graphoid.core._runtime.progress import noticing_compiles
    from graphoid.report.progress import showing_progress

    heard: list[str | None] = []
    with showing_progress(), noticing_compiles(heard.append):
        compile_kernels()
    if any(heard):
        raise InputError("The compiled code was not kept. Set NUMBA_CACHE_DIR to another folder.")
    print("The numerical code is compiled." if heard else "Everything was compiled already.")
    return Status.YES
