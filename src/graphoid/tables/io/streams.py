"""Finding the files that a path stands for, and opening them as bytes or as text."""

import csv
import gzip
import io
import os
import platform
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TypeVar, cast

from graphoid.core.errors import InputError, LimitError
from graphoid.tables.request import option

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".gz", ".parquet", ".pq")


LONGEST_LINE = 10_000_000  # characters, which is 200 for each of the most columns

T = TypeVar("T")


@dataclass(frozen=True)
class File:
    """A file's path, or the bytes of a stream that cannot be read twice.

    ``stamps`` say how the file was when it was found: its size, and on the ``machine`` that found
    it, its time and its place on disk. Another machine may have a copy.
    """

    content: Path | bytes
    label: str
    stamps: tuple[int, ...] = ()
    machine: str = field(default_factory=platform.node)

    def unchanged(self, reading: Iterable[T]) -> Iterator[T]:
        """Pass on what is read, and stop if the file is no longer the one that was found."""
        try:
            for item in reading:
                self._check()
                yield item
        except Exception:
            self._check()
            raise
        self._check()

    def _check(self) -> None:
        compared = None if self.machine == platform.node() else 1
        if self.stamps and _stamps(cast(Path, self.content))[:compared] != self.stamps[:compared]:
            raise InputError(
                f"{self.label} changed or went away while it was being read. Wait until it is "
                "complete, or work on a copy."
            ) from None

    def open(self) -> IO[bytes]:
        """Open from the start."""
        content = self.content
        return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")

    def start(self) -> bytes:
        """The first bytes, which hold a format's signature."""
        with self.open() as stream:
            return stream.read(8)

    @property
    def size(self) -> int:
        """The bytes on disk."""
        content = self.content
        return len(content) if isinstance(content, bytes) else content.stat().st_size

    @property
    def compressed(self) -> bool:
        """Whether it is a gzip file."""
        return self.start().startswith(b"\x1f\x8b")

    @contextmanager
    def text(self, encoding: str) -> Iterator[tuple[IO[str], IO[bytes]]]:
        """Open as text. The stream underneath tells how much has been read."""
        codec = "utf-8-sig" if encoding.lower() in ("utf-8", "utf8") else encoding
        with ExitStack() as stack:
            raw = stack.enter_context(self.open())
            plain = gzip.GzipFile(fileobj=raw) if self.compressed else raw
            text = stack.enter_context(io.TextIOWrapper(plain, encoding=codec))
            try:
                yield text, raw
            except UnicodeError:
                raise InputError(
                    f"{self.label} is not {encoding} text. Save it as UTF-8, or name its encoding "
                    f"with {option('encoding')}, such as cp1252 or utf-16."
                ) from None
            except (EOFError, zlib.error, gzip.BadGzipFile, csv.Error) as error:
                raise InputError(f"{self.label} is damaged or cut short: {error}.") from None

    def line(self, stream: IO[str]) -> str:
        """The rest of the stream's line, unless it is too long to be a row."""
        line = stream.readline(LONGEST_LINE + 1)
        if len(line) > LONGEST_LINE:
            raise LimitError(
                f"{self.label} has a line of more than {LONGEST_LINE:,} characters, which is the "
                "limit. A table has one line for each row."
            )
        return line


def _stamps(path: Path) -> tuple[int, ...]:
    try:
        status = path.stat()
    except FileNotFoundError:
        return ()
    return status.st_size, status.st_mtime_ns, status.st_ino


def _found(path: Path, label: str) -> File:
    shown = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in label)
    return File(path, shown, _stamps(path)) if path.is_file() else File(path.read_bytes(), shown)


def find_files(path: str | os.PathLike[str]) -> list[File]:
    """The file at a path, standard input for ``-``, or the tables in a folder and below it."""
    label = os.fspath(path)
    if label == "-":
        return [File(sys.stdin.buffer.read(), "standard input")]
    found = Path(label).expanduser().absolute()
    if not found.exists():
        raise InputError(f"There is no file or folder named {label}.")
    if not found.is_dir():
        return [_found(found, label)]
    inside = sorted(
        file.relative_to(found)
        for file in found.rglob("*")
        if file.suffix.lower() in _TABLE_SUFFIXES and file.is_file()
    )
    visible = [name for name in inside if not any(part[0] in "._" for part in name.parts)]
    if not visible:
        raise InputError(f"The folder {label} holds no CSV, TSV or Parquet files.")
    return [_found(found / name, str(label / name)) for name in visible]
