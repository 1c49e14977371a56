"""Most of what merge decides is in `Merger`, which is tried on plain rows; files are slow to make."""

import random
from pathlib import Path
from types import SimpleNamespace

import pytest

from dsaudit.workpapers import FilledTable, Inputs, examine, merge
from dsaudit.workpapers.original import Original
from dsaudit.workpapers.reconciling import Merger, Share
from tests.workpapers.editing import Editor, Text, built, released, run

HEADERS = ["Source", "Account", "Assertion", "Strength", "Status", "Amount", "Prior year"]
COUNT = {
    "Source": "Count",
    "Account": "Cash",
    "Assertion": "Existence",
    "Strength": "Strong",
    "Status": "Done",
}
PLAN = COUNT | {"Status": "Planned"}


def share(name, *rows, table="Evidence", template="engagement", headers=HEADERS, **values):
    inputs = Inputs(template, values, {table: FilledTable(headers, [dict(row) for row in rows])})
    return Share(Original(Path(name), name * 8, SimpleNamespace(template=template, inputs=inputs)), inputs)


def merged(*shares, base=None, table="Evidence"):
    merger = Merger([base, *shares] if base else list(shares), base and base.original, {(table, "Mine")})
    inputs = merger.merged()
    rows = [{h: value for h, value in row.items() if h != "From file"} for row in inputs.rows(table)]
    return SimpleNamespace(
        rows=rows, values=inputs.values, clashes=merger.clashes, notes=[n for _, n in merger.notes]
    )


def test_equal_rows_become_one_however_they_are_spelt():
    other = COUNT | {"Source": "Bank"}
    result = merged(share("a", COUNT), share("b", COUNT | {"Source": " count", "Status": "DONE"}, other))
    assert (result.rows, result.clashes) == ([COUNT, other], [])


def test_rows_and_settings_that_disagree_stand_side_by_side():
    result = merged(
        share("a", COUNT, Materiality=5e5),
        share("b", PLAN | {"Strength": "Weak"}, Materiality=6e5),
        share("c"),
    )
    assert [clash.splitlines() for clash in result.clashes] == [
        ["Materiality", "                a        b", "  Materiality   500000   600000"],
        [
            "Evidence: Count / Cash / Existence",
            "             a        b",
            "  Strength   Strong   Weak",
            "  Status     Done     Planned",
        ],
    ]


def test_a_blank_setting_gives_way_and_no_signature_is_kept():
    result = merged(
        share("a", Client=None, Reference="A-1", Preparer="Senior"), share("b", Client="X", Reference="A-2")
    )
    assert (result.values, result.clashes) == ({"Client": "X", "Reference": "A-1"}, [])


def test_a_blank_performance_materiality_is_a_figure_once_there_is_a_materiality():
    higher = share("b", Materiality=4e5, PerformanceMateriality=3.9e5)
    assert merged(share("a", Materiality=4e5), higher).clashes
    assert not merged(share("a"), higher).clashes


def test_a_misstatement_is_neither_doubled_nor_lost():
    first, second = ({"Source": "Cutoff", "Account": "Sales", "Amount": amount} for amount in (100.0, 50.0))

    def of(*files):
        shares = (share(name, *rows, table="Misstatements") for name, rows in zip("abc", files, strict=False))
        return merged(*shares, table="Misstatements")

    assert of([first], [first, first, second], [second]).rows == [first, first, second]
    assert of([first], [second]).clashes
    assert of([first], [first | {"Prior year": "Yes"}]).rows == [first, first | {"Prior year": "Yes"}]


def test_a_column_that_one_file_lacks_is_no_disagreement():
    own = [*HEADERS, "Seen"]
    seen, unseen = (
        share(name, COUNT | {"Seen": word}, headers=own) for name, word in (("b", "Yes"), ("c", "No"))
    )
    assert merged(share("a", COUNT), seen).rows == [COUNT | {"Seen": "Yes"}]
    assert merged(share("a", COUNT), seen, unseen).clashes
    assert merged(share("a", COUNT), share("d", COUNT, headers=own), seen).clashes


def test_with_a_base_one_copys_change_stands_and_two_clash():
    base = share("base", PLAN, Materiality=5e5)
    result = merged(share("a", PLAN, Client="X"), share("b", COUNT, Materiality=5e5), base=base)
    assert (result.rows, result.clashes, result.notes) == ([COUNT], [], [])
    assert result.values == {"Materiality": 5e5, "Client": "X"}
    [clash] = merged(share("a", COUNT), share("b", PLAN | {"Strength": "Weak"}), base=base).clashes
    assert [line.split() for line in clash.splitlines()[1:3]] == [
        ["base", "a", "b"],
        ["Strength", "Strong", "Strong", "Weak"],
    ]


@pytest.mark.parametrize(("name", "old", "new"), [("Materiality", 5e5, 6e5), ("Period", "2026", "2025")])
def test_a_setting_of_the_base_that_a_copy_replaces_is_an_open_point(name, old, new):
    result = merged(share("a", **{name: new}), share("b", **{name: old}), base=share("base", **{name: old}))
    [note] = result.notes
    assert result.values == {name: new} and note.serious and name in note.text


@pytest.mark.parametrize("name", ["Client", "Period"])
def test_another_audits_sample_is_refused_even_with_a_base(name):
    base, copy = (share(file, PLAN, **{name: "Ours"}) for file in ("base", "a"))
    assert merged(copy, share("s", COUNT, template="sampling", **{name: "Theirs"}), base=base).clashes
    assert not merged(copy, share("s", COUNT, template="sampling", **{name: "ours"}), base=base).clashes
    renamed = share("b", PLAN, **{name: "New"})
    assert not merged(
        renamed, copy, share("s", COUNT, template="sampling", **{name: "New"}), base=base
    ).clashes


@pytest.mark.parametrize(
    ("old", "new", "noted"),
    [("Withdrawn", "Done", True), ("Done", "Planned", True), ("Done", "Withdrawn", False)],
)
def test_a_copy_that_undoes_the_bases_work_or_withdrawal_is_an_open_point(old, new, noted):
    same, base = (share(name, COUNT | {"Status": old}) for name in ("b", "base"))
    result = merged(share("a", COUNT | {"Status": new}), same, base=base)
    assert [note.serious and "Count / Cash" in note.text for note in result.notes] == [True] * noted


def test_a_copy_that_rescales_the_teams_ratings_is_an_open_point():
    def of(name, support):
        return share(name, {"Strength": "Weak", "For": support}, table="Scale", headers=["Strength", "For"])

    [note] = merged(of("a", 0.6), of("b", 0.3), base=of("base", 0.3), table="Scale").notes
    assert note.serious and "'Weak'" in note.text


def made(share, **uses):
    rows = [{"File": name, "SHA-256": name * 8, "Used": f"{use}: OK"} for name, use in uses.items()]
    share.inputs.tables["History"] = FilledTable(["File", "SHA-256", "Used"], rows)
    return share


def test_the_base_does_not_give_way_to_a_file_from_before_it_was_merged():
    team = made(share("team", COUNT | {"Strength": "Adverse"}), senior="merge")
    assert merged(share("junior", COUNT), base=team).clashes
    same = made(share("same", *team.inputs.rows("Evidence")), senior="merge")
    assert merged(made(share("copy", COUNT), senior="merge"), same, base=team).rows == [COUNT]
    other = merged(share("other", COUNT | {"Source": "Bank"}), base=team)
    assert (len(other.rows), other.clashes, other.notes) == (2, [], [])
    upgraded = made(share("a", COUNT), old="upgrade"), made(share("base", PLAN), plan="upgrade")
    assert merged(upgraded[0], share("b", PLAN), base=upgraded[1]).rows == [COUNT]


def test_a_second_merge_keeps_the_file_that_each_row_came_from():
    def of(name, *rows):
        return share(name, *rows, headers=[*HEADERS, "From file"])

    def sources(*shares, base=None):
        rows = Merger(list(shares), base and base.original).merged().rows("Evidence")
        return [row["From file"].split()[0] for row in rows]

    old, new = COUNT | {"From file": "senior #1"}, COUNT | {"Source": "Bank"}
    team, same = of("team", old), of("same", old)
    assert sources(team, of("junior", new)) == ["senior", "junior"]
    assert sources(team, of("copy", old, new | {"From file": "sample #2"}), same, base=team) == [
        "senior",
        "sample",
    ]
    assert sources(team, of("copy", old | {"Strength": "Weak"}, old | new), same, base=team) == [
        "copy",
        "copy",
    ]


def test_a_row_that_a_copy_deleted_is_kept_as_an_open_point():
    result = merged(share("a"), share("b", COUNT), base=share("base", COUNT))
    [note] = result.notes
    assert result.rows == [COUNT] and note.serious and "Count / Cash / Existence" in note.text


def test_so_is_one_of_two_rows_that_share_a_name():
    small, large = (COUNT | {"Amount": amount} for amount in (10.0, 5e5))
    result = merged(share("a", small), share("b", small, large), base=share("base", small, large))
    [note] = result.notes
    assert result.rows == [small, large] and note.serious and "were kept" in note.text


def test_headings_are_told_apart_and_new_rows_stay_under_theirs():
    cash, sales, stock = ({"Procedure": name} for name in ("Cash", "Sales", "Stock"))
    first, bank, last = (COUNT | {"Source": name} for name in ("First", "Bank", "Last"))
    files = {
        "base": [cash, COUNT],
        "a": [first, cash, COUNT, sales, last],
        "b": [cash, bank, COUNT, stock],
    }
    base, a, b = (share(name, *rows, headers=[*HEADERS, "Procedure"]) for name, rows in files.items())
    for result in merged(a, b, base=base), merged(base, a, b):
        assert (result.rows, result.clashes) == ([first, cash, bank, COUNT, sales, last, stock], [])


def test_a_sample_takes_the_place_of_its_plan_but_not_of_other_work():
    sample = share("s", COUNT | {"Strength": "Adverse"}, template="sampling")
    assert merged(share("a", PLAN), sample).rows == [COUNT | {"Strength": "Adverse"}]
    assert merged(share("a", COUNT), sample).clashes
    assert merged(share("a", PLAN), sample, base=share("base", PLAN)).rows == [
        COUNT | {"Strength": "Adverse"}
    ]


@pytest.mark.parametrize("seed", range(40))
def test_without_a_clash_every_row_of_every_file_is_there_in_any_order_of_files(seed):
    draw = random.Random(seed)

    def row():
        return {"Source": draw.choice("PQRSTU"), "Amount": draw.choice([1.0, 1.0, 1.0, 2.0])}

    files = [[row() for _ in range(draw.randint(0, 4))] for _ in range(3)]
    results = [merged(*(share(str(n), *files[n]) for n in order)) for order in ((0, 1, 2), (2, 0, 1))]
    assert bool(results[0].clashes) == bool(results[1].clashes)
    for result in (result for result in results if not result.clashes):
        for each in (*result.rows, *(each for rows in files for each in rows)):
            assert result.rows.count(each) == max(rows.count(each) for rows in files)


def test_files_merge_with_their_sheets_text_and_doubts(tmp_path):
    code = examine(built("engagement", True)).condition.fingerprint
    paths = []
    for name, source in ("a", Text("=1+1")), ("b", "Walk-through"):
        editor = Editor(built("engagement", True)).set(PreparedCode=code)
        editor.add("Evidence", COUNT | {"Source": source, "Kind": "Control"})
        editor.book.create_sheet("Same").append([1])
        editor.book.create_sheet("Notes").append([name, "=Same!A1"])
        paths.append(editor.save(tmp_path / f"{name}.xlsx"))
    written = merge(paths, tmp_path / "all.xlsx")
    paper, book = examine(written.path.read_bytes()), Editor(written.path).book
    assert [row["Source"] for row in paper.inputs.rows("Evidence")][-2:] == ["=1+1", "Walk-through"]
    assert book.sheetnames[-3:] == ["Same", "Notes", "Notes (2)"]
    assert [cell.value for cell in book["Notes (2)"][1]] == ["b", "=Same!A1"]
    assert (paper.condition.signed_off, paper.value("Preparer"), paper.condition.faults) == (
        "Not signed",
        None,
        [],
    )
    assert [note.text for note in written.notes if note.serious] == [
        f"{path.name}: The file was changed after it was signed off." for path in paths
    ]


def test_a_link_that_a_copy_added_to_a_sheet_of_the_users_is_kept(tmp_path):
    editor = Editor(built("engagement", False))
    editor.book.create_sheet("Lead").append(["Bank letter"])
    base = editor.save(tmp_path / "base.xlsx")
    editor.book["Lead"]["A1"].hyperlink = "letters/bank.pdf"
    written = merge([editor.save(tmp_path / "a.xlsx")], tmp_path / "all.xlsx", base)
    assert Editor(written.path).book["Lead"]["A1"].hyperlink.target == "letters/bank.pdf"


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda editor: editor.set(Light="OK"), "typed over"),
        (lambda editor: editor.add("Evidence", COUNT | {"Account": "Csah"}), "Csah"),
        (lambda editor: Editor(released("rule-base")), "Only engagements and sampling"),
        (lambda editor: Editor(released("sampling-example")), "dsaudit upgrade"),
    ],
)
def test_a_file_that_cannot_be_relied_on_is_refused(edit, cause, tmp_path):
    file = edit(Editor(released("engagement-example"))).save(tmp_path / "a.xlsx")
    result = run("merge", file, "--out", tmp_path / "all.xlsx")
    assert (result.exit_code, cause in result.output, [*tmp_path.iterdir()]) == (1, True, [file])
