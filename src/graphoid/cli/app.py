"""The commands, and the one place where errors become messages and exit statuses.

Each command lives in the module of its name. It imports the library inside its body, so that
``--help`` loads none of it.
"""

import gc
import io
import os
import shlex
import sys
from collections.abc import Sequence
from importlib import import_module

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from graphoid import __version__
from graphoid.cli.status import Status
from graphoid.core.errors import GraphoidError, Undetermined

COMMANDS = (
    "learn",
    "check",
    "query",
    "separate",
    "adjust",
    "whatif",
    "blanket",
    "prove",
    "interview",
    "simulate",
    "compare",
    "convert",
)


def _app(arguments: Sequence[str]) -> App:
    app = App(
        name="graphoid",
        help="Find causal structure in data and in experts' statements, and show the evidence.",
        version=__version__,
        default_parameter=Parameter(negative=(), show_default=False),
        suppress_keyboard_interrupt=False,
        result_action="return_value",
    )
    wanted = [name for name in COMMANDS if name in arguments[:1]] or COMMANDS
    for name in wanted:
        command = getattr(import_module(f"graphoid.cli.{name}"), name)
        app.command(command, sort_key=COMMANDS.index(name))
    return app


def run(arguments: Sequence[str]) -> int:
    """Run one command, and return its exit status."""
    try:
        status = _app(arguments)(arguments, exit_on_error=False, print_error=False)
    except UnusedCliTokensError as error:
        print(
            f"graphoid: Did not expect {shlex.join(error.unused_tokens or ())}. Put a statement in "
            "quotes, commas between names, and an option before each further file. See --help.",
            file=sys.stderr,
        )
        return Status.BAD_INPUT
    except (CycloptsError, GraphoidError) as error:
        print(f"graphoid: {error}", file=sys.stderr)
        return Status.UNKNOWN if isinstance(error, Undetermined) else Status.BAD_INPUT
    except MemoryError:
        print("graphoid: There is not enough memory. Choose fewer columns.", file=sys.stderr)
        return Status.BAD_INPUT
    except OSError as error:
        if isinstance(error, BrokenPipeError) or "Broken pipe" in str(error):  # as polars says it
            return Status.YES
        place = f"{error.filename}: " if error.filename else ""
        print(f"graphoid: {place}{error.strerror or error}", file=sys.stderr)
        return Status.BAD_INPUT
    return int(status or Status.YES)


def main() -> None:
    """The ``graphoid`` program."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the locale
    gc.set_threshold(200_000)  # or loading the libraries sets off many futile collections
    try:
        status = run(sys.argv[1:])
    except KeyboardInterrupt:
        print("graphoid: interrupted", file=sys.stderr, flush=True)
        os._exit(Status.INTERRUPTED)  # a normal exit would wait for the kernels on other threads
    gc.freeze()  # and so does leaving
    sys.exit(status)
