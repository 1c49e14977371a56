"""Time large ledgers beside LibreOffice, each as a whole process, and check the answers.

python -m tests.benchmarks.ledgers [CASE...]

Each case is also run on a tenth of its rows, to show how the time grows.
"""

import io
import random
import sys
import tempfile
import zipfile
from functools import partial
from html import escape
from pathlib import Path

import openpyxl
from openpyxl.utils import get_column_letter as letter

from tests.benchmarks.recalc import ACCOUNTS, as_installed, check, ledger, libreoffice, ours

KINDS = ["Sale", "Refund", "Journal", "Accrual"]


def cell(place, value):
    if not isinstance(value, str):
        return f'<c r="{place}"><v>{value}</v></c>'
    if value.startswith("{"):
        return f'<c r="{place}"><f t="array" ref="{place}">{escape(value[2:-1])}</f></c>'
    if value.startswith("="):
        return f'<c r="{place}"><f>{escape(value[1:])}</f></c>'
    return f'<c r="{place}" t="inlineStr"><is><t>{value}</t></is></c>'


def write(path, ledger_rows, summary_rows=()):
    """openpyxl would take a minute to write four million cells, so it only makes the empty sheets."""
    book = openpyxl.Workbook()
    book.active.title = "Ledger"
    book.create_sheet("Summary")
    book.save(empty := io.BytesIO())
    sheets = {"xl/worksheets/sheet1.xml": ledger_rows, "xl/worksheets/sheet2.xml": summary_rows}
    with (
        zipfile.ZipFile(empty) as old,
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new,
    ):
        for name in old.namelist():
            if name not in sheets:
                new.writestr(name, old.read(name))
                continue
            with new.open(name, "w") as part:
                part.write(
                    b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
                )
                for row, values in enumerate(sheets[name], 1):
                    cells = "".join(cell(f"{letter(at)}{row}", value) for at, value in enumerate(values, 1))
                    part.write(f'<row r="{row}">{cells}</row>'.encode())
                part.write(b"</sheetData></worksheet>")


def postings(rows, more=lambda row: ()):
    draw = random.Random(rows)
    yield ["Date", "Account", "Kind", "Amount"]
    for row in range(2, rows + 2):
        amount = draw.randrange(-20_000, 900_000) / 100
        yield [45658 + draw.randrange(365), draw.choice(ACCOUNTS), draw.choice(KINDS), amount, *more(row)]


def wide(path, rows):
    write(
        path, postings(rows, lambda row: [row * n % 9973 / 4 for n in range(1, 17)]), [["=SUM(Ledger!D:D)"]]
    )


def running(path, rows):
    write(path, postings(rows, lambda r: [f"=SUMIF($B$2:B{r},B{r},$D$2:D{r})", f"=COUNTIF($B$2:B{r},B{r})"]))


def columns(path, rows):
    product = '=SUMPRODUCT((Ledger!$B:$B=$A{})*(Ledger!$C:$C="{}"),Ledger!$D:$D)'
    summary = [
        [name, *(product.format(row, kind) for kind in KINDS)] for row, name in enumerate(ACCOUNTS[:10], 1)
    ]
    write(path, postings(rows), summary)


def grid(path, rows):
    dates, names, amounts = (f"Ledger!${side}$2:${side}${rows + 1}" for side in "ABD")
    total = f'{{{{=SUM(IF(({names}=$A{{}})*(TEXT({dates},"mmm")={{}}$1),{amounts}))}}}}'
    months = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
    lines = [
        [name, *(total.format(row, side) for side in "BCDEFGHIJKLM")]
        for row, name in enumerate(ACCOUNTS[:2], 2)
    ]
    write(path, postings(rows), [["Account", *months], *lines])


def months(path, rows):
    """Lines of growth, year-end charges, running totals and caps, each filled across 240 months."""
    kinds = [
        "={before}{row}*(1+$A{row}/12)",
        "=IF(MONTH({own}$1)=12,{own}{above}*$A{row},0)",
        "=SUM($B{above}:{own}{above})/1000",
        "=MAX(0,MIN({own}{above},{before}{row}*1.1))",
    ]
    draw, across = random.Random(rows), [(letter(at - 1), letter(at)) for at in range(3, 243)]
    lines = [["Month", 45688, *(f"=EOMONTH({before}1,1)" for before, _ in across)]]
    for row in range(2, rows + 2):
        fill = partial(kinds[(row - 2) % len(kinds)].format, row=row, above=row - 1)
        lines.append([draw.random() / 20, 100, *(fill(before=before, own=own) for before, own in across)])
    write(path, lines)


def timeline(path, rows):
    """Lines of growth over 240 months, each with its total to date and its total for the year."""
    draw, across = random.Random(rows), [(letter(at - 1), letter(at)) for at in range(3, 243)]
    lines = [["Month", 45688, *(f"=EOMONTH({before}1,1)" for before, _ in across)]]
    for row in range(2, rows + 2, 3):
        lines.append([draw.random() / 100, 100, *(f"={before}{row}*(1+$A{row})" for before, _ in across)])
        for test in "$B$1:$IH$1<={}$1", "YEAR($B$1:$IH$1)=YEAR({}$1)":
            lines.append(
                [0, 0, *(f"=SUMPRODUCT(({test.format(own)})*$B{row}:$IH{row})" for _, own in across)]
            )
    write(path, lines)


def sections(path, rows):
    """A subtotal in every tenth row, which the running subtotal beside it passes over."""
    draw = random.Random(rows)

    def line(row):
        amount = draw.randrange(900_000) / 100 if row % 10 else f"=SUBTOTAL(9,A{row - 9}:A{row - 1})"
        return [amount, f"=SUBTOTAL(9,A$1:A{row})"]

    write(path, map(line, range(1, rows + 1)))


def unlike(path, rows):
    """Ten formulas a row, none of which is filled from another."""
    draw = random.Random(rows)

    def formula(row, column):
        a, b = (f"{letter(draw.randrange(1, column))}{max(1, row - draw.randrange(40))}" for _ in "ab")
        return draw.choice([f"=({a}+{b})/2", f"=ABS({a}*{draw.random():.3f})", f"=IF({a}>{b},{a},{row})"])

    write(path, ([draw.random(), *(formula(row, at) for at in range(2, 12))] for row in range(1, rows + 1)))


def links(path, rows):
    """Lead schedules, whose lines each total their own few rows of the ledger."""
    draw = random.Random(rows)

    def line(row):
        first, other = draw.randrange(2, rows), draw.randrange(2, rows)
        total = f"=SUM(Ledger!D{first}:D{first + draw.randrange(1, 40)})"
        return [total, f"{total}-Ledger!D{other}", f"=A{row}-B{row}"]

    write(path, postings(rows), map(line, range(1, rows + 1)))


CASES = {
    "ordinary": ("100,000 ordinary formulas", ledger, 20_000),
    "wide": ("One SUM beside a ledger of 200,000 by 20 cells", wide, 200_000),
    "running": ("Running SUMIF and COUNTIF down 20,000 rows", running, 20_000),
    "columns": ("40 whole-column SUMPRODUCTs over 30,000 rows", columns, 30_000),
    "grid": ("A grid of 24 array formulas over 30,000 rows", grid, 30_000),
    "months": ("100,000 formulas, filled across 240 months", months, 420),
    "timeline": ("20,000 SUMPRODUCTs across 240 months", timeline, 126),
    "sections": ("A running SUBTOTAL down 20,000 rows with subtotals", sections, 20_000),
    "unlike": ("100,000 formulas, no two alike", unlike, 10_000),
    "links": ("Lead schedules of 20,000 lines, each with its own range", links, 20_000),
}


def main(cases):
    print("| Recalculate | dsaudit | LibreOffice | Ratio | A tenth of the rows |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory() as scratch:
        folder = as_installed(Path(scratch))
        for case in cases:
            title, make, rows = CASES[case]
            small, large = folder / f"{case}-small.xlsx", folder / f"{case}.xlsx"
            make(small, rows // 10)
            make(large, rows)
            repeats = 5 if case == "ordinary" else 1  # its ratio is the nearest to the target
            tenth, whole = ours([small], 2), ours([large], repeats)
            theirs = libreoffice([large], repeats)
            check(large)
            print(
                f"| {title} | {whole} | {theirs} | {theirs.seconds / whole.seconds:.1f}x | {tenth} |",
                flush=True,
            )


if __name__ == "__main__":
    main(sys.argv[1:] or CASES)
