"""Reading text files, and writing files whole or not at all."""

import gzip
import os
import shutil
import threading
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from graphoid.core.errors import InputError, LimitError

PathLike: TypeAlias = str | os.PathLike[str]

MOST_UNPACKED = 50_000_000  # characters. A tiny gzip file can unpack to gigabytes.

_drafts: set[Path] = set()
_drafts_lock = threading.Lock()


def read_text(path: PathLike) -> str:
    """Read a UTF-8 file, which is compressed if its name ends in ``.gz``."""
    packed = Path(path).suffix.lower() == ".gz"
    opener = gzip.open if packed else open
    try:
        with opener(os.path.expanduser(path), "rt", encoding="utf-8-sig") as file:
            text = file.read(MOST_UNPACKED + 1 if packed else -1)
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}: {_reason(error)}.") from None
    if packed and len(text) > MOST_UNPACKED:
        raise LimitError(
            f"{path} unpacks to over {MOST_UNPACKED:,} characters. Unpack it first to read it."
        )
    return text


def check_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a path that cannot take a file, or that leads to one of ``inputs``.

    Writing checks this itself. Call it before long work, so that a mistake shows at once.
    """
    path = os.path.expanduser(path)
    if os.path.isdir(path):
        raise InputError(f"Cannot write {path}: it is a folder. Name a file.")
    if not Path(path).parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {Path(path).parent}.")
    for source in inputs:
        if _same_file(path, source):
            name = "standard input" if os.fspath(source) == "-" else f"the input {source}"
            raise InputError(f"Writing {path} would destroy {name}. Choose another name.")
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.access(target, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")
    folder = os.path.dirname(target)
    if not _is_stream(path) and not os.access(folder, os.W_OK | os.X_OK):
        raise InputError(f"Cannot write {path}: the folder {folder} is read-only.")


def _same_file(path: PathLike, source: PathLike) -> bool:
    try:
        other = os.stat(0 if os.fspath(source) == "-" else os.path.expanduser(source))
        return os.path.samestat(os.stat(path), other)
    except (OSError, ValueError):  # one of them does not exist
        return False


def _is_stream(path: PathLike) -> bool:
    """Whether it is a pipe or a device, which is written to and never replaced."""
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def writing(path: PathLike, inputs: Iterable[PathLike] = ()) -> Iterator[BinaryIO]:
    """Open a binary file that takes the place of ``path`` only if the block ends without error.

    A file that is replaced keeps its permissions, and a symbolic link keeps pointing to it.
    """
    check_output(path := os.path.expanduser(path), inputs)
    try:
        if _is_stream(path):
            with open(path, "wb") as file:
                yield file
        else:
            with _draft_of(Path(os.path.realpath(path))) as draft:
                yield draft
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"Cannot write {path}: {_reason(error)}.") from None


def write_file(path: PathLike, content: str | bytes, inputs: Iterable[PathLike] = ()) -> None:
    """Write bytes, or text as UTF-8, atomically and never over one of ``inputs``."""
    with writing(path, inputs) as file:
        file.write(content.encode() if isinstance(content, str) else content)


@contextmanager
def _draft_of(target: Path) -> Iterator[BinaryIO]:
    draft = target.with_name(f".graphoid-{os.urandom(8).hex()}.part")
    try:
        with _drafts_lock:
            _drafts.add(draft)
            draft.touch(exist_ok=False)
        with open(draft, "r+b") as file:
            if target.exists():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
        _drafts.discard(draft)


def abandon_drafts() -> None:
    """Delete the unfinished files and allow no more, as the process is about to end."""
    _drafts_lock.acquire()
    for draft in tuple(_drafts):
        draft.unlink(missing_ok=True)


def _reason(error: Exception) -> str:
    return str(getattr(error, "strerror", None) or error)
