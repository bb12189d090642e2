"""Finding the files that a path stands for, and opening them as bytes or as text."""

import csv
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from graphoid.core.errors import InputError
from graphoid.tables.request import option

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".gz", ".parquet", ".pq")


@dataclass(frozen=True)
class File:
    """A file's path, or the bytes of a stream that cannot be read twice."""

    content: Path | bytes
    label: str

    def open(self) -> IO[bytes]:
        """Open from the start."""
        content = self.content
        return io.BytesIO(content) if isinstance(content, bytes) else content.open("rb")

    def starts_with(self, *magic: bytes) -> bool:
        """Whether the file begins with one of these signatures."""
        with self.open() as stream:
            return stream.read(8).startswith(magic)

    @property
    def size(self) -> int:
        """The bytes on disk."""
        content = self.content
        return len(content) if isinstance(content, bytes) else content.stat().st_size

    @property
    def compressed(self) -> bool:
        """Whether it is a gzip file."""
        return self.starts_with(b"\x1f\x8b")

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


def find_files(path: str | os.PathLike[str]) -> list[File]:
    """The file at a path, standard input for ``-``, or the tables in a folder and below it."""
    label = os.fspath(path)
    if label == "-":
        return [File(sys.stdin.buffer.read(), "standard input")]
    found = Path(label).expanduser().absolute()
    if not found.exists():
        raise InputError(f"There is no file or folder named {label}.")
    if not found.is_dir():
        return [File(found if found.is_file() else found.read_bytes(), label)]
    inside = sorted(
        file.relative_to(found)
        for file in found.rglob("*")
        if file.suffix.lower() in _TABLE_SUFFIXES and file.is_file()
    )
    visible = [name for name in inside if not any(part[0] in "._" for part in name.parts)]
    if not visible:
        raise InputError(f"The folder {label} holds no CSV, TSV or Parquet files.")
    return [File(found / name, str(label / name)) for name in visible]
