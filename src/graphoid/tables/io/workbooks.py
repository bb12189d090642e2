"""Reading one sheet of a workbook."""

from typing import TYPE_CHECKING, Literal

import polars as pl

from graphoid.core._runtime.forks import require_working_polars
from graphoid.core.errors import InputError
from graphoid.core.names import listed, quote
from graphoid.core.notes import Note
from graphoid.tables.batches import Batch, Source, hold
from graphoid.tables.io.delimited import without_filler
from graphoid.tables.io.layout import find_layout, footer_length
from graphoid.tables.io.matrix import refuse_matrix_text
from graphoid.tables.io.polars_frames import frame_cells
from graphoid.tables.io.records import Record
from graphoid.tables.io.sparse_sheets import compacted
from graphoid.tables.io.streams import File
from graphoid.tables.request import Request, Select, option
from graphoid.tables.spelling import spellings

if TYPE_CHECKING:
    import fastexcel

_HEAD_ROWS = 200  # from which the layout is found, and as many for the remarks at the end


def open_workbook(file: File, request: Request, select: Select) -> Source:
    """Open a sheet, whose title and header are found as in a text file."""
    frame, notes = _load(file, request)
    records = _records(frame.head(_HEAD_ROWS))
    refuse_matrix_text(records, file.label)
    layout = find_layout(records, "\t", request, file.label)
    tail, labels = _records(frame[layout.skip :].tail(_HEAD_ROWS)), frame.to_series().to_list()
    frame = frame.head(len(frame) - footer_length(tail, frame.width, labels.count, file.label))
    wanted = list(select(layout.names))
    names = [layout.names[at] for at in wanted]
    how = spellings(names, request, layout.decimal)
    cells, words = frame_cells(frame[layout.skip :, wanted], how)
    lines = range(layout.skip + 1, len(frame) + 1)
    batch = Batch(cells, words, f"{file.label}, row", lines)
    batch = without_filler(batch, names if layout.has_header else None)
    pieces = hold(list(batch.split()))
    return Source(tuple(names), pieces, notes=notes + layout.notes, rows=len(batch.cells))


def sheet_records(file: File, request: Request) -> list[Record]:
    """Every row of a sheet, as text."""
    return _records(_load(file, request)[0])


def _records(frame: pl.DataFrame) -> list[Record]:
    return [[(cell or "").strip() for cell in row] for row in frame.iter_rows()]


def _load(file: File, request: Request) -> tuple[pl.DataFrame, tuple[Note, ...]]:
    import fastexcel

    require_working_polars()
    try:
        book = fastexcel.read_excel(compacted(file))

        def cells(sheet: str, dtype: Literal["string", "float"]) -> pl.DataFrame:
            return book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes=dtype).to_polars()

        sheet, notes = _choose_sheet(book, request.sheet, file.label)
        texts, numbers = cells(sheet, "string"), cells(sheet, "float")
    except fastexcel.FastExcelError as error:
        reason = str(error).partition("\n")[0]
        raise InputError(f"{file.label} cannot be read as a workbook: {reason}") from None
    # fastexcel rounds a number that it gives as text, so take its digits from the float.
    columns = []
    for text, number in zip(texts.iter_columns(), numbers.iter_columns(), strict=True):
        numeric = text.cast(pl.Float64, strict=False).is_not_null() & number.is_not_null()
        exact = number.cast(pl.String).str.strip_suffix(".0")
        columns.append(exact.zip_with(numeric, text))
    return pl.DataFrame(columns), notes


def _choose_sheet(
    book: "fastexcel.ExcelReader", asked: str | int | None, file: str
) -> tuple[str, tuple[Note, ...]]:
    sheets = book.sheet_names
    if not sheets:
        raise InputError(f"{file} has no sheets.")
    if asked is not None:
        by_number = {str(at + 1): name for at, name in enumerate(sheets)}
        if name := str(asked) if asked in sheets else by_number.get(str(asked)):
            return name, ()
        raise InputError(f"{file} has no sheet {quote(str(asked))}. It has {listed(sheets)}.")
    if len(sheets) == 1:
        return sheets[0], ()
    shapes = {name: book.load_sheet(name, header_row=None, dtypes="string") for name in sheets}
    tables = [name for name, sheet in shapes.items() if sheet.width > 1 and sheet.height > 2]
    tables = [name for name in tables if shapes[name].visible == "visible"] or tables
    if len(tables) > 1:
        raise InputError(
            f"{file} has tables on the sheets {listed(tables)}. Pick one with {option('sheet')}."
        )
    name = (tables or sheets)[0]
    return name, (Note("sheet", f"The sheet {quote(name)} of {file} was read."),)
