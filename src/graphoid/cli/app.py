"""The commands, and the one place where errors become messages and exit statuses.

Each command lives in the module of its name. It imports the library inside its body, so that
``--help`` loads none of it.
"""

import errno
import shlex
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from cyclopts import App, CycloptsError, Parameter, UnusedCliTokensError

from graphoid import __version__
from graphoid.cli.status import Status
from graphoid.core.errors import GraphoidError, GraphoidWarning, Undetermined, visible

COMMANDS = (
    "learn",
    "check",
    "query",
    "separate",
    "adjust",
    "effect",
    "whatif",
    "blanket",
    "prove",
    "interview",
    "simulate",
    "compare",
    "convert",
    "compile",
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
        with _plain_warnings():
            status = _app(arguments)(arguments, exit_on_error=False, print_error=False)
        print(end="", flush=True)  # an answer that cannot be delivered is no answer
    except UnusedCliTokensError as error:
        return _refuse(
            f"Did not expect {shlex.join(error.unused_tokens or ())}. Put a statement in "
            "quotes, commas between names, and an option before each further file. See --help."
        )
    except Undetermined as error:
        return _refuse(error, Status.UNKNOWN)
    except (CycloptsError, GraphoidError) as error:
        return _refuse(error)
    except MemoryError:
        return _refuse("There is not enough memory. Choose fewer columns.")
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            return Status.CLOSED_PIPE
        place = error.filename or ("standard output" if error.errno == errno.ENOSPC else "")
        return _refuse(f"{place}: {error.strerror or error}".removeprefix(": "))
    return int(status or Status.YES)


@contextmanager
def _plain_warnings() -> Iterator[None]:
    """Show the library's warnings as messages, without a place in its source."""
    usual = warnings.showwarning

    def show(message: Warning | str, *rest: Any) -> None:
        _say(message) if isinstance(message, GraphoidWarning) else usual(message, *rest)

    with warnings.catch_warnings(action="default", category=GraphoidWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def _refuse(reason: object, status: Status = Status.BAD_INPUT) -> Status:
    _say(reason)
    return status


def _say(message: object) -> None:
    with suppress(OSError):  # the status still tells
        print(f"graphoid: {visible(str(message))}", file=sys.stderr)
