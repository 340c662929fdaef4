import csv
import io

import numpy as np
import pytest

from microexpr.core.tables import csv_bytes


def read_back(header, rows):
    text = csv_bytes(header, rows).decode("utf-8-sig")
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("text", ["=A1", "+1", "-1", "@SUM(A1)", " =A1", "\tA1", "\rA1"])
def test_text_is_never_a_formula(text):
    assert read_back([text], [[text]]) == [[f"'{text}"]] * 2


def test_other_text_and_numbers_come_back_as_they_were():
    row = ['a,"b"\nc', "表情", -1.5, np.float64(1 / 3), 7, True, None, np.nan]
    expected = ['a,"b"\nc', "表情", "-1.5", repr(1 / 3), "7", "true", "", ""]
    assert read_back("abcdefgh", [row])[1] == expected
