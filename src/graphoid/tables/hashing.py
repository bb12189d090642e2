"""Hashing rows, for a draw that does not depend on their order."""

import numpy as np

from graphoid.core._runtime.kernels import inner, lean_kernel
from graphoid.core._runtime.memory import lasting_zeros
from graphoid.tables.sampling import Hashes
from graphoid.tables.table import Cells


def row_hashes(cells: Cells, salts: Hashes) -> Hashes:
    """Sum a hash of each cell and its column's odd salt. A salt of zero leaves the column out."""
    hashes = lasting_zeros((len(cells),), np.uint64)
    by_column = cells.strides[0] < cells.strides[1]
    bits = np.ascontiguousarray(cells.T if by_column else cells).view(np.uint64)
    bits.flags.writeable = False  # one type, so one compilation
    (_add_columns if by_column else _add_rows)(bits, salts, hashes)
    return hashes


@inner
def _cell_hash(bits: np.uint64, salt: np.uint64) -> np.uint64:
    size = bits & np.uint64(0x7FFFFFFFFFFFFFFF)
    if size > np.uint64(0x7FF0000000000000):  # every NaN is the same blank
        bits = np.uint64(0x7FF8000000000000)
    elif size == 0:  # and -0.0 is 0.0
        bits = size
    mixed = (bits ^ (bits >> np.uint64(32))) * salt
    return mixed ^ (mixed >> np.uint64(29))


@lean_kernel
def _add_rows(bits: Hashes, salts: Hashes, hashes: Hashes) -> None:
    for row in range(bits.shape[0]):
        total = np.uint64(0)
        for column in range(bits.shape[1]):
            total += _cell_hash(bits[row, column], salts[column])
        hashes[row] = total


@lean_kernel
def _add_columns(bits: Hashes, salts: Hashes, hashes: Hashes) -> None:
    for column in range(bits.shape[0]):
        salt = salts[column]
        for row in range(bits.shape[1]):
            hashes[row] += _cell_hash(bits[column, row], salt)
