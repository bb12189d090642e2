"""Writing a table of data."""

import io
from collections.abc import Iterable
from pathlib import Path
from typing import IO, Any

import polars as pl

from graphoid.core._runtime.forks import require_working_polars
from graphoid.core.errors import InputError
from graphoid.core.files import PathLike, check_output, writing
from graphoid.core.formulas import FORMULA

_SEPARATORS = {".csv": ",", ".tsv": "\t", ".txt": "\t"}
_CELLS_PER_WRITE = 1 << 22  # Python does the writing, since polars drops the cause of a failure


def check_table_output(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse a path that ``write_table`` would refuse, so that no work is done in vain."""
    if Path(path).suffix.lower() not in (".parquet", *_SEPARATORS):
        raise InputError(f"Cannot write {path}. Use .csv, .tsv or .parquet for a table.")
    check_output(path, inputs)


def write_table(data: pl.DataFrame, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write CSV, TSV or Parquet, as the extension says."""
    check_table_output(path, inputs)
    with writing(path) as file:
        if separator := _SEPARATORS.get(Path(path).suffix.lower()):
            write_delimited(data, file, separator)
            return
        try:
            data.write_parquet(file)
        except pl.exceptions.ComputeError as error:  # as polars reports a full disk
            raise OSError(str(error).rpartition(": ")[2]) from None


def write_delimited(data: pl.DataFrame, file: IO[Any], separator: str = ",") -> None:
    """Write text, with an apostrophe before each word that a spreadsheet would run."""
    require_working_polars()
    names = _harmless(pl.Series(data.columns)).to_list()
    step = max(1, _CELLS_PER_WRITE // data.width)
    for start in range(0, max(data.height, 1), step):
        columns = map(_harmless, data.slice(start, step).get_columns())
        part = pl.DataFrame(dict(zip(names, columns, strict=True)))
        text = part.write_csv(include_header=not start, separator=separator)
        file.write(text if isinstance(file, io.TextIOBase) else text.encode())


def _harmless(column: pl.Series) -> pl.Series:
    if column.dtype not in (pl.String, pl.Enum, pl.Categorical):
        return column
    texts = column.cast(pl.String)
    is_number = texts.cast(pl.Float64, strict=False).is_not_null()
    return texts.zip_with(is_number | ~texts.str.contains(f"^{FORMULA.pattern}"), "'" + texts)
