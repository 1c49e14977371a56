"""Freezing and restoring parse only the top of a long sheet, and must leave the rest as it was."""

import io

import openpyxl
import pytest

from dsaudit.xlsx.book import Book
from dsaudit.xlsx.freeze.parts import cell_elements, top_of_sheet
from dsaudit.xlsx.package import Package


@pytest.mark.parametrize(
    ("rows", "last_of", "parsed"), [(1, [], 1), (4, [], 4), (1, [b"<f"], 6), (7, [b"<f"], 7), (20, [], 9)]
)
def test_the_rows_that_are_asked_for_can_be_edited_and_the_rest_are_kept(rows, last_of, parsed):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for number in range(1, 10):
        book.active.append(["=1" if number in (2, 6) else None, number])
    book.save(file)
    package = Package(file.getvalue())
    with top_of_sheet(package, Book(package).tabs[0].part, rows, last_of) as sheet:
        for (_, column), cell in cell_elements(sheet):
            if column == 2:
                cell[0].text = "0"
    edited = openpyxl.load_workbook(io.BytesIO(package.to_bytes())).active
    assert [cell.value for cell in edited["B"]] == [0] * parsed + list(range(parsed + 1, 10))
