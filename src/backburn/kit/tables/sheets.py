"""A CSV or Parquet file, as columns of text or numbers."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from backburn.kit.core.extras import require
from backburn.kit.errors import InputError, label, quote
from backburn.kit.tables.numbers import is_blank, parse_number
from backburn.kit.tables.table import Row, read_table

_FLAGS = {"true": 1.0, "yes": 1.0, "y": 1.0, "t": 1.0, "false": 0.0, "no": 0.0, "n": 0.0, "f": 0.0}


class CsvSheet:
    def __init__(self, path: Path, is_column: Callable[[str], bool]) -> None:
        self.path, self._table = path, read_table(path, is_column)
        self.header, self.count = self._table.header, len(self._table.rows)

    def place(self, row: int) -> str:
        return f"line {self._table.rows[row].line}"

    def texts(self, column: int) -> list[str]:
        return [row.cells[column] for row in self._table.rows]

    def numbers(self, column: int) -> np.ndarray:
        """NaN where a cell is blank."""
        known = dict(_FLAGS)
        for row in self._table.rows:
            if (text := row.cells[column]) not in known:
                known[text] = self._number(row, column)
        return np.array([known[text] for text in self.texts(column)])

    def _number(self, row: Row, column: int) -> float:
        text = row.cells[column]
        if text.endswith("%") and (percent := parse_number(text[:-1].strip())) is not None:
            return percent / 100
        flag = _FLAGS.get(text.lower())
        return self._table.number(row, column) if flag is None else flag


class ParquetSheet:
    """A column of lists, such as `observation`, becomes `observation_0`, `observation_1`..."""

    def __init__(self, path: Path) -> None:
        require("data", "A Parquet file", "pyarrow")
        import pyarrow
        import pyarrow.compute
        import pyarrow.parquet

        self.path = path
        self.header: list[str] = []
        self._columns: list[Any] = []
        try:
            with path.open("rb") as file:  # given a name, Arrow would also take it for an address
                table = pyarrow.parquet.ParquetFile(file).read()
        except (OSError, pyarrow.ArrowException) as error:
            cause = getattr(error, "strerror", None) or label(error)
            raise InputError(f"{path}: cannot read it as Parquet: {cause}") from error
        self.count = table.num_rows
        if not self.count:
            raise InputError(f"{path}: it has no rows")
        for name, column in zip(table.column_names, table.columns, strict=True):
            parts = {name: column}
            if hasattr(column.type, "value_field"):
                widths = pyarrow.compute.list_value_length(column).drop_null().unique().to_pylist()
                if len(widths) == 1:
                    pick = pyarrow.compute.list_element
                    parts = {f"{name}_{i}": pick(column, i) for i in range(widths[0])}
            self.header += parts
            self._columns += parts.values()

    def place(self, row: int) -> str:
        return f"row {row + 1}"

    def texts(self, column: int) -> list[str]:
        values = self._columns[column].to_pylist()
        return ["" if value is None else str(value).strip() for value in values]

    def numbers(self, column: int) -> np.ndarray:
        import pyarrow

        try:
            return np.array(self._columns[column].cast(pyarrow.float64()).to_numpy())
        except pyarrow.ArrowException:
            texts = self.texts(column)
        values = [_FLAGS.get(t.lower(), np.nan if is_blank(t) else parse_number(t)) for t in texts]
        if None in values:
            row = values.index(None)
            raise fault(self, row, column, f"{quote(texts[row])} is not a number")
        return np.array(values)


Sheet = CsvSheet | ParquetSheet


def open_sheet(path: Path, is_column: Callable[[str], bool]) -> Sheet:
    return ParquetSheet(path) if is_parquet(path) else CsvSheet(path, is_column)


def is_parquet(path: Path) -> bool:
    return path.suffix.lower() in (".parquet", ".pq", ".parq")


def fault(sheet: Sheet, row: int, column: int, cause: str) -> InputError:
    name = quote(sheet.header[column])
    return InputError(f"{sheet.path}: {sheet.place(row)}, column {name}: {cause}")


def refuse(sheet: Sheet, wrong: np.ndarray, column: int, cause: str) -> None:
    """Raise for the first row that is `wrong`. `cause` follows the cell's text."""
    if wrong.any():
        row = int(wrong.argmax())
        raise fault(sheet, row, column, f"{quote(sheet.texts(column)[row])} {cause}")
