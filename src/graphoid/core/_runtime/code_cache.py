"""Compiled code on disk, filed under a hash of the code that it came from.

An upgrade or an edit changes the hash, so stale code is never loaded. A damaged file counts as
absent, and is written again.
"""

import hashlib
import os
import time
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from graphoid.core._runtime.routines import Routine
from graphoid.core.errors import InputError
from graphoid.core.files import write_file

_STALE_SECONDS = 7 * 24 * 3600  # until then, another version may still be sharing the folder
_DIGEST_BYTES = 32


def folders() -> list[Path]:
    """Where compiled code is looked for. It is kept in the first that can be written."""
    if chosen := os.environ.get("NUMBA_CACHE_DIR"):
        return [Path(chosen, "graphoid")]
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    return [Path(__file__).parents[2] / "__pycache__" / "kernels", Path(home, "graphoid")]


def has_any(routine: Routine) -> bool:
    """Whether it was compiled for any types. Asking does not import numba."""
    start = f"{_stem(routine)}-{routine.fingerprint}-"
    for folder in folders():
        with suppress(OSError):
            if any(name.startswith(start) for name in os.listdir(folder)):
                return True
    return False


def load(routine: Routine, variant: str) -> bytes | None:
    """What ``store`` was given, if it is still whole."""
    for folder in folders():
        with suppress(OSError):
            saved = (folder / _name(routine, variant)).read_bytes()
            digest, code = saved[:_DIGEST_BYTES], saved[_DIGEST_BYTES:]
            if hashlib.sha256(code).digest() == digest:
                return code
    return None


def store(routine: Routine, variant: str, code: bytes) -> str | None:
    """Keep the code, or return why no folder could take it."""
    problem = None
    for folder in folders():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            write_file(folder / _name(routine, variant), hashlib.sha256(code).digest() + code)
        except OSError as error:
            problem = f"Cannot write {folder}: {error.strerror}."
        except InputError as error:
            problem = str(error)
        else:
            _drop_stale(routine, folder)
            return None
    return problem


def lock_file() -> BinaryIO:
    """Open the empty file by which processes agree on which compiles in the background."""
    for folder in folders():
        with suppress(OSError):
            folder.mkdir(parents=True, exist_ok=True)
            return (folder / "background.lock").open("ab")
    raise OSError("No folder can keep compiled code.")


def _drop_stale(routine: Routine, folder: Path) -> None:
    with suppress(OSError):
        for path in folder.glob(f"{_stem(routine)}-*.nbc"):
            aged = time.time() - path.stat().st_mtime > _STALE_SECONDS
            if aged and routine.fingerprint not in path.name:
                path.unlink()


def _stem(routine: Routine) -> str:
    return f"{routine.function.__module__}.{routine.function.__name__}"


def _name(routine: Routine, variant: str) -> str:
    return f"{_stem(routine)}-{routine.fingerprint}-{variant}.nbc"
