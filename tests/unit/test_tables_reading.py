"""Untidy files give the right values, or a message that names the cause."""

import csv
import io

import pytest

from twinlearn.tables import Format, cells, labels, read_table, reading
from twinlearn.tables import table as table_module

ROWS = [
    ["size", "mass", "colour", "kind"],
    ["1.5", "1200", "red", "a"],
    ["-2.25", "3400", "dark, blue", "b"],
    ["NA", "1250", "red", "a"],
    ["0.5", "900", "", "b"],
    ["4", "15000", "red", "b"],
]
VALUES = [
    [1.5, -2.25, None, 0.5, 4.0],
    [1200.0, 3400.0, 1250.0, 900.0, 15000.0],
    ["red", "dark, blue", "red", "", "red"],
]


def text(rows=ROWS, **dialect):
    output = io.StringIO()
    csv.writer(output, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return output.getvalue()


@pytest.fixture
def read(tmp_path):
    def read(content, target="kind", **options):
        path = tmp_path / "data.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_table(path, target, **options)

    return read


@pytest.fixture
def column(read):
    def column(values, name="x", **options):
        rows = [[value, i % 3 / 2, "ab"[i % 2]] for i, value in enumerate(values)]
        return read(text([[name, "other", "kind"], *rows]), **options).columns[0]

    return column


EUROPEAN = text(delimiter=";").replace(".", ",")
FORMS = {
    "plain": text(),
    "crlf and bom": "\ufeff" + text(lineterminator="\r\n"),
    "old mac": text(lineterminator="\r"),
    "no final newline": text().rstrip(),
    "tabs": text(delimiter="\t"),
    "bars": text(delimiter="|"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "decimal commas": EUROPEAN,
    "points for thousands": EUROPEAN.replace("1200", "1.200").replace("15000", "15.000"),
    "commas for thousands": text().replace("1200", '"1,200"').replace("15000", '"$15,000"'),
    "quoted decimal commas": text([[cell.replace(".", ",") for cell in row] for row in ROWS]),
    "excel's hint": "sep=;\n" + EUROPEAN,
    "title": "Survey, 2024\n\n" + text(),
    "padded title": "Survey,,,\n,,,\n" + text(),
    "title that is the target": "Kind\n" + text(),
    "blank rows": text().replace("\n", "\n\n, ,,\n"),
    "trailing separators": text().replace("\n", ",\n"),
    "trailing separators below the header": text().replace("\n", ",\n").replace(",\n", "\n", 1),
    "spaces and capitals": text([[f" {cell.upper()} " for cell in row] for row in ROWS]),
    "footers": text() + "Total,21750,,5\nExported today,,,\n# end\n",
    "a total in any language": text() + "Summe,21750,,\n",
    "a total with a remark": text() + "Total (5 rows),,,5\n",
    "a failed formula": text().replace("NA", "#DIV/0!") + "7,7,red,#REF!\n",
    "currency codes": text().replace("1200", "CHF 1'200").replace("900", "900 CHF"),
    "repeated header": text(ROWS[:3] + ROWS[:1] + ROWS[3:]),
    "row with no label": text() + "7,7,red,?\n",
    "other marks": text().replace("NA", "?").replace("-2", "−2").replace("900", "９００"),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_file_reads_alike(read, form):
    table = read(FORMS[form])
    assert [c.name.lower() for c in table.columns] == ["size", "mass", "colour"]
    assert [c.values for c in table.columns] == VALUES
    assert table.labels == [0, 1, 0, 1, 1]


@pytest.mark.parametrize("content", [text(), EUROPEAN, "A title\n" + text()])
def test_a_target_by_number_works_with_or_without_a_header(read, content):
    headless = "".join(line for line in content.splitlines(True) if "size" not in line)
    for table, name in ((read(content, "4"), "kind"), (read(headless, 4), "column 4")):
        assert (table.target, [c.values for c in table.columns]) == (name, VALUES)


def test_the_header_can_be_declared(read):
    years = "2019,2020,2021\n1,2,0\n2,3,1\n4,1,0\n3,3,1\n"
    assert len(read(years, "3").labels) == 5
    assert read(years, "2021", form=Format(header=True)).counts == {"0": 2, "1": 2}


def test_what_was_skipped_is_reported(read):
    assert read("Survey\n" + text() + "7,7,red,\n8,8\n").notes == [
        "Skipped above the table: 1 line (line 1).",
        "Too few cells, so the last ones count as missing: 1 line (line 9).",
        "Set aside with no label: 2 lines (first at line 8).",
    ]


@pytest.mark.parametrize(
    ("cell", "decimal", "value"),
    [
        (".28", ".", 0.28),
        ("1 234,5", ",", 1234.5),
        ("1'234.5", ".", 1234.5),
        ("1,5E-3", ",", 0.0015),
        ("45 %", ".", 0.45),
        ("-$3", ".", -3),
        ("3-", ".", -3),
        ("12,34,567", ".", 1234567),
        ("5.", ".", 5),
        ("R$ 1.234,50", ",", 1234.5),
        ("1 234,50 kr.", ",", 1234.5),
        ("-14,00 zł", ",", -14),
        ("$ (407.00)", ".", -407),
        ("($407)", ".", -407),
        ("(4,5 €)", ",", -4.5),
        ("(4,5) €", ",", -4.5),
        (" $ -   ", ".", 0),
        *[(cell, ".", None) for cell in ("rs123", "(4", "4)", "-(4)", "-", "12 kg")],
        *[(cell, ".", None) for cell in ("1,5", "0,123", "1_0", "inf", "1e999", "1-2", "--1", "²")],
    ],
)
def test_numbers(cell, decimal, value):
    assert cells.number(cell, decimal) == value
    assert cells.numbers([cell, "1"], decimal) == [value, 1]


def test_a_doubtful_decimal_mark_is_asked_about(read):
    content = "x;kind\n1.234;a\n2.500;b\n7;a\n8;b\n"
    with pytest.raises(ValueError, match=r"Line 2, column 'x': '1\.234'.*--decimal"):
        read(content)
    assert read(content, form=Format(decimal=",")).columns[0].values == [1234, 2500, 7, 8]
    assert read(content.replace(";", ",")).columns[0].values == [1.234, 2.5, 7, 8]


@pytest.mark.parametrize("typo", ["1.2.3", "O.5", "2,5", "inf"])
def test_one_typo_leaves_a_column_numeric_and_is_reported(column, typo):
    found = column([f"1.{100 + i}" for i in range(12)] + [typo])
    assert (found.kind, found.values[0], found.values[-1]) == ("number", 1.1, None)
    assert f"{typo!r} on line 14" in found.note


def test_many_words_among_numbers_are_categories_and_are_reported(column):
    found = column(["1", "2", "3+"] * 10)
    assert (found.kind, set(found.values)) == ("category", {"1", "2", "3+"})
    assert "read as categories" in found.note


@pytest.mark.parametrize(
    ("name", "values", "kind"),
    [
        ("x", range(30), "id"),
        ("customerID", [i * 37 % 1009 for i in range(30)], "id"),
        ("x", [f"A{i}" for i in range(30)], "id"),
        ("income", [20_000 + i * 937 % 10_007 for i in range(30)], "number"),
        ("paid", [i * 37 % 1009 for i in range(30)], "number"),
        ("x", [f"2024-01-0{1 + i % 3}" for i in range(30)], "date"),
        ("x", [f"{1 + i % 3} March 2024" for i in range(30)], "date"),
        ("x", [f"0{1 + i % 3}.02.2024 10:30" for i in range(30)], "date"),
        ("Start date", [45_000 + i % 7 for i in range(30)], "date"),
        ("x", [f"called about order {i}" for i in range(30)], "free text"),
        ("x", [f"c{i % 101}" for i in range(303)], "over 100 categories"),
        ("x", ["none", "some"] * 15, "category"),
        ("x", ["yes", ""] * 15, "category"),
        ("x", ["02134", "94105", "10001"] * 10, "category"),
        ("ZIP code", ["2134", "94105", "10001"] * 10, "category"),
        ("Postcode", [10_000 + i * 937 for i in range(30)], "id"),
        ("phone", [f"+4479{i * 937:08}" for i in range(30)], "id"),
        ("phone", ["0", "1"] * 15, "number"),
        ("month", ["01", "02", "11"] * 10, "number"),
        ("x", ["l", "3x", "4o"] + ["1", "2", "3"] * 9, "number"),
        ("x", ["#DIV/0!", "1", "2"] * 10, "number"),
        ("x", ["ask me", "4.5"] + [""] * 28, "number"),
        ("x", ["7"] * 30, "constant"),
        ("x", ["NA"] * 30, "empty"),
    ],
)
def test_kinds(column, name, values, kind):
    assert column(values, name).kind == kind


def test_keep_and_drop_overrule_the_kind(column):
    assert column(range(30), keep=["X"]).values == list(range(30))
    assert column(["p", "q"] * 3, drop=[1]).kind == "dropped"


def test_classes_merge_spellings_and_sort_as_numbers(read):
    table = read("x,kind\n1,Yes\n2,yes \n3,Yes\n4,10\n5,2.0\n6,2\n7,-\n")
    assert list(table.counts.items()) == [("2", 2), ("10", 1), ("-", 1), ("Yes", 3)]
    assert "Read as one class: 'Yes', 'yes'." in table.notes


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_another_encoding_must_be_named(read, encoding):
    content = text().replace("red", "rosé").encode(encoding)
    with pytest.raises(ValueError, match="--encoding"):
        read(content)
    assert read(content, form=Format(encoding)).columns[2].values[0] == "rosé"


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        ("", "kind", "empty"),
        ("a,kind\n", "kind", "no rows"),
        ("a b kind\n1 2 x\n", "kind", "one column"),
        (text(), None, "--target: 'size', 'mass'"),
        (text(), "knd", "Did you mean 'kind'"),
        (text(ROWS[1:]), "kind", "no header, so give a number from 1 to 4"),
        (text() + "1,2,dark, blue,a\n", "kind", "Line 7 has 5 cells"),
        (text() + '1,2,"red,a\n1,2,red,a\n', "kind", "line 7 is not valid CSV"),
        (text().replace(",b\n", ",a\n"), "kind", "two or more classes"),
        (text(ROWS[:3]), "kind", "At least 4 rows"),
        ("x,y\n" + "".join(f"{i % 2},{i}.5\n" for i in range(12)), "y", "a measurement"),
        ("x,y\n" + "".join(f"{i % 2},c{i % 101}\n" for i in range(404)), "y", "at most 100"),
        ("x,y\n" + "1,a\n1,b\n" * 2, "y", "No column is left"),
    ],
)
def test_refusals_name_the_cause(read, content, target, message):
    with pytest.raises(ValueError, match=message):
        read(content, target)


@pytest.mark.parametrize(
    ("module", "limit", "value"),
    [(table_module, "MAX_BYTES", 20), (labels, "MAX_CELLS", 19), (reading, "MAX_COLUMNS", 3)],
)
def test_limits(read, monkeypatch, module, limit, value):
    monkeypatch.setattr(module, limit, value)
    with pytest.raises(ValueError, match="limit"):
        read(text())


def test_a_point_beside_three_digit_numbers_is_asked_about(read):
    with pytest.raises(ValueError, match=r"'7\.197' may have decimals or thousands"):
        read("x\tkind\n968\ta\n7.197\tb\n606\ta\n1.204\tb\n")


@pytest.mark.parametrize(
    ("values", "note"),
    [
        (["45%", "41", "12%", "0"], "mixes units, as in '12%', '41'"),
        (["$5", "€6", "$7", "8"], "mixes units, as in '$7', '€6'"),
        ([f"{60 + i % 9} kg" for i in range(18)], "remove the unit 'kg'"),
        (["$5", "6", "$7", "8"], None),
        (["45%", "0", "12%", "NA"], None),
    ],
)
def test_units_that_could_mislead_are_reported(column, values, note):
    found = column(values).note
    assert note in found if note else found is None


def test_keep_reads_codes_as_numbers(column):
    assert column(["02134", "94105"] * 2, keep=["x"]).values == [2134, 94105] * 2


@pytest.mark.parametrize(("last", "rows"), [("36,72,4", 8), ("36,5,1", 9), ("9,18,1", 9)])
def test_a_last_row_is_a_total_only_if_it_adds_up(read, last, rows):
    body = "".join(f"{i},{2 * i},{i % 2}\n" for i in range(1, 9))
    assert len(read(f"a,b,kind\n{body}{last}\n").labels) == rows


def test_a_second_header_is_skipped(read):
    body = "".join(f"{20 + 3 * i},{'ab'[i % 2]}\n" for i in range(8))
    table = read("Q1,kind\nHow old are you?,Which kind?\n" + body)
    assert table.counts == {"a": 4, "b": 4}
    assert table.notes == ["Skipped as a second header: 1 line (line 2)."]


@pytest.mark.parametrize(
    ("common", "rare", "noted"),
    [
        ("yes", "yess", True),
        ("malignant", "malignent", True),
        ("normal", "abnormal", False),
        ("female", "male", False),
        ("type 1", "type 2", False),
        ("class a", "class b", False),
    ],
)
def test_a_misspelt_label_is_pointed_out(read, common, rare, noted):
    table = read(text([["x", "kind"], *([i % 7, rare if i < 6 else common] for i in range(40))]))
    assert any(f"misspelling of {common!r}" in note for note in table.notes) == noted


def test_a_category_is_the_same_with_either_decimal_mark(read):
    assert read("x;kind\n1;1,5\n2;1.5\n3;1,5\n4;2\n").counts == {"1,5": 3, "2": 1}


def test_a_measured_target_is_refused_before_the_rest_is_read(read, monkeypatch):
    monkeypatch.setattr(labels, "BLOCK_CELLS", 600)
    with pytest.raises(ValueError, match="first 300 rows, so it looks like a measurement"):
        read("x,kind\n" + "".join(f"{i % 2},{i}.5\n" for i in range(900)))


def test_drop_takes_a_list_or_a_name_with_a_comma_but_not_the_target(read):
    content = text([["size, in cm", *ROWS[0][1:]], *ROWS[1:]])
    assert [c.name for c in read(content, drop=["size, in cm"]).features] == ["mass", "colour"]
    assert [c.name for c in read(content, drop=["1, mass"]).features] == ["colour"]
    with pytest.raises(ValueError, match="'kind' is the target"):
        read(content, drop=["kind"])
