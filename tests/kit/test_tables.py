import math

import pytest

from backburn.kit.errors import InputError, label
from backburn.kit.tables.table import MAX_COLUMNS, read_table
from backburn.kit.tables.text import MAX_BYTES, MAX_LINES, read_text, words
from tests.wildfire.land.weather_samples import save


def read(folder, content):
    return read_table(save(folder, content, "table.csv"), lambda name: name in ("a", "b"))


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_encodings_and_line_ends(tmp_path, encoding):
    assert read_text(save(tmp_path, "25 °C\r\nété\rx\n".encode(encoding))) == "25 °C\nété\nx\n"


@pytest.mark.parametrize("separator", [",", ";", "\t", "|", " ", ", "])
def test_rows_keep_the_line_numbers_that_an_editor_shows(tmp_path, separator):
    table = read(tmp_path, 'Title\n\na~b\n1~"two\nlines"\n\n~\n3~4\n'.replace("~", separator))
    assert (table.title, table.header) == (["Title", ""], ["a", "b"])
    assert table.rows == [(4, ["1", "two\nlines"]), (8, ["3", "4"])]


@pytest.mark.parametrize(
    ("cell", "neighbour", "value"),
    [
        ("1,500", "0,25", 1.5),
        ("1,500", "0.25", 1500),
        ("1.500", "0,25", 1500),
        ("1.500", "7", 1.5),
        ("1.500,25", "7", 1500.25),
        ("1\xa0500", "7", 1500),
        ("−1,5", "7", -1.5),
        ("1.5E+2", "7", 150),
        ("１２", "7", 12),
    ],
)
def test_the_other_cells_tell_what_a_mark_means(tmp_path, cell, neighbour, value):
    table = read(tmp_path, f"a;b\n{cell};{neighbour}\n")
    assert table.number(table.rows[0], 0) == value


def test_blank_unclear_and_wrong_numbers(tmp_path):
    table = read(tmp_path, "a;b\nn/a;1\n1,500;1\n1e999;1\n")
    assert math.isnan(table.number(table.rows[0], 0))
    with pytest.raises(InputError, match=r"line 3, column 'a': .* decimals or thousands"):
        table.number(table.rows[1], 0)
    with pytest.raises(InputError, match="line 4, column 'a': '1e999' is not a number"):
        table.number(table.rows[2], 0)


def test_what_comes_along_with_pasted_text_is_dropped(tmp_path):
    table = read(tmp_path, "```csv\na,b\n\x1b[32m1\x1b[0m,a name in a fixed width\0\n```")
    assert table.rows == [(3, ["1", "a name in a fixed width"])]
    assert label("E\u0301cole\xa0\x1b[1mNord\n\0") == "\xc9cole Nord"


def test_words():
    assert words("Température_10m WindSpd（°C, %）") == [
        *("temperature", "10", "m", "wind", "spd", "deg", "c", "percent")
    ]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "the file is empty"),
        (b"\xef\xbb\xbf \r\n", "the file is empty"),
        (b"PK\x03\x04\x14\x00", "workbook"),
        (b"II*\x00\x08\x00\x00\x00\x11", "not a text file"),
        ('a,b\n1,"2\n3,4\n', "line 2: a quote is not closed"),
        ("a,b\n1,2\n3", "line 3 stops early"),
        ("a b c\n1 2\n", "line 2 has 2 cells"),
    ],
)
def test_a_fault_is_named(tmp_path, content, message):
    with pytest.raises(InputError, match=f"table.csv: .*{message}"):
        read(tmp_path, content)


def test_a_path_that_is_no_file(tmp_path):
    with pytest.raises(InputError, match="cannot read it: No such file"):
        read_text(tmp_path / "gone.csv")
    with pytest.raises(InputError, match="it is a folder"):
        read_text(tmp_path)


def test_size_limits(tmp_path):
    with open(tmp_path / "huge.csv", "wb") as file:
        file.truncate(MAX_BYTES + 1)
    with pytest.raises(InputError, match="limit of 64 MiB"):
        read_text(tmp_path / "huge.csv")
    with pytest.raises(InputError, match="limit of 600,000 lines"):
        read(tmp_path, "a,b\n" + "1,2\n" * MAX_LINES)
    with pytest.raises(InputError, match="more than 1,000 columns"):
        read(tmp_path, "a,b" + ",c" * MAX_COLUMNS + "\n1,2\n")
