import re

import numpy as np
import pytest

from pointrank.data.io import rows
from pointrank.data.io.chunk import ReadSettings
from pointrank.errors import InputError
from tests.data.samples import read_file, rows_text, scatter, write_text

XYZ, CODES = scatter(60)
COLUMNS = ("x", "y", "z", "label")
BODY = rows_text(XYZ, CODES, separator=",")
CLEAN = "x,y,z,label\n" + BODY


def quoted(text, separator=","):
    return "".join(",".join(f'"{cell}"' for cell in line.split(separator)) + "\n" for line in text.splitlines())


def with_column(name, value, first):
    cells = [name, *[value] * len(XYZ)]
    pairs = zip(cells, CLEAN.splitlines(), strict=True)
    return "".join(f"{cell},{line}\n" if first else f"{line},{cell}\n" for cell, line in pairs)


SEMICOLONS = CLEAN.replace(",", ";")
VARIANTS = {
    "no header": BODY,
    "semicolons": SEMICOLONS,
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "comma and space": CLEAN.replace(",", ", "),
    "decimal commas": SEMICOLONS.replace(".", ","),
    "decimal commas and spaces": BODY.replace(",", " ").replace(".", ","),
    "decimal commas in quotes": quoted(SEMICOLONS.replace(".", ","), ";"),
    "quotes": quoted(CLEAN),
    "byte-order mark": "\ufeff" + CLEAN,
    "byte-order mark without a header": "\ufeff" + BODY,
    "CRLF": CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.rstrip(),
    "titles": "Survey of 2024, strip 3\n\n" + CLEAN,
    "a title with numbers": "Flown 12 05 2024\n" + CLEAN.replace(",", " "),
    "a title in Latin-1": "Relevé été\n".encode("latin-1") + CLEAN.encode(),
    "Excel's hint": "sep=;\n" + SEMICOLONS,
    "blank rows": CLEAN.replace("\n", "\n\n,,,\n", 5),
    "comments": "# made by a scanner\n" + CLEAN + "# end\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "other names": "Easting (m),Northing (m),Elevation (m),Classification\n" + BODY,
    "CloudCompare": "//X Y Z Classification\n60\n" + BODY.replace(",", " ").replace("\n", ".000000\n"),
    "other order": "label,z,y,x\n" + rows_text(CODES, XYZ[:, ::-1], separator=","),
    "a column of text": with_column("name", "post", first=True),
    "a quoted remark": with_column("remark", '"old, checked"', first=False),
    "an index column": with_column("", "7", first=True),
    "exponents": "".join(f"{x:.6e} {y:.6E} {z:+.6e} {c}\n" for (x, y, z), c in zip(XYZ, CODES, strict=True)),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_text_as_people_save_it_gives_the_same_points(tmp_path, name):
    columns = None if re.search("label|Classification", str(VARIANTS[name])) else COLUMNS
    points, findings = read_file(write_text(tmp_path / "cloud.csv", VARIANTS[name]), columns=columns)
    assert np.array_equal(points.xyz, XYZ)
    assert np.array_equal(points.labels, CODES)
    assert not any("damaged" in note for note in findings.notes)


REFUSED = {
    "decimal commas between commas": (CLEAN.replace(".", ","), "separate them with semicolons"),
    "thousands separators": ("x;y;z\n" + "1,234.5;2,000.25;3.5\n" * 5, "thousands separators"),
    "class names": ("x,y,z,label\n" + "1,2,3,ground\n" * 20, r"line 2: '1,2,3,ground'.*whole numbers"),
    "fractional labels": ("x,y,z,label\n1,2,3,0.5\n", "label 0.5"),
    "two columns": ("1,2\n3,4\n", "no line with x, y and z"),
    "prose": ("Dear reader,\nthis is no cloud.\n", "not a point cloud"),
    "only a header": ("x,y,z\n", "no line with x, y and z"),
    "UTF-16": (CLEAN.encode("utf-16"), "UTF-8"),
    "unknown names": ("Rechtswert;Hochwert;Klasse;Höhe\n1.5;2.5;2;3\n", "Rechtswert.*x, y and z"),
    "an endless line": ("1 " * 100_000, "line of over"),
    "intensity or label": ("1.5 2.5 3.5 7\n" * 5, "4 columns and no header.*--columns"),
    "an id first": ("2\n0 1.5 2.5 3.5\n1 1.5 2.5 3.5\n", "4 columns and no header.*--columns"),
    "colour or normals": ("1.5 2.5 3.5 0 0 1\n", "6 columns and no header"),
    "nothing": ("", "is empty"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_ambiguous_text_is_refused_with_its_cause(tmp_path, name):
    text, message = REFUSED[name]
    with pytest.raises(InputError, match=rf"cloud\.txt.*{message}"):
        read_file(write_text(tmp_path / "cloud.txt", text))


@pytest.mark.parametrize("line", [0, 17, 59])
@pytest.mark.parametrize("damage", ["1 2 3 18\x105", "1 2 3\x004", "1 2 3 4\x00", "1 2", "1 2 3 4 5", "1 2\x16 3 4"])
def test_a_damaged_row_is_dropped_and_named_by_line(tmp_path, monkeypatch, line, damage):
    monkeypatch.setattr(rows, "BATCH_CHARACTERS", 600)
    lines = rows_text(XYZ, CODES).splitlines()
    lines[line] = damage
    points, findings = read_file(write_text(tmp_path / "cloud.txt", "\n".join(lines)), columns=COLUMNS)
    assert np.array_equal(points.xyz, np.delete(XYZ, line, axis=0))
    assert np.array_equal(points.index, np.delete(np.arange(60), line))
    assert f"dropped the damaged line {line + 1}" in findings.notes


def test_a_blank_label_is_no_label(tmp_path):
    points, _ = read_file(write_text(tmp_path / "cloud.csv", "x,y,z,label\n1,2,3,6\n4,5,6,\n7,8,9,2\n1,1,1,NA\n"))
    assert points.labels.tolist() == [6, -1, 2, -1]


def test_units_in_the_header_are_followed(tmp_path):
    points, findings = read_file(write_text(tmp_path / "cloud.csv", "X [ft],Y [ft],Z (m)\n10,20,30\n"))
    assert np.allclose(points.xyz, [[3.048, 6.096, 30]])
    assert findings.units == "ft/m (header)"


@pytest.mark.parametrize("columns", ["id,x,y,z", "id x y z", " ID, X, Y, Z ", "[id, x, y, z]"])
def test_given_columns_are_followed(tmp_path, columns):
    path = write_text(tmp_path / "cloud.txt", rows_text(np.arange(60), XYZ))
    assert np.array_equal(read_file(path, **ReadSettings.given(None, columns)._asdict())[0].xyz, XYZ)


def test_columns_that_contradict_the_header_are_refused(tmp_path):
    with pytest.raises(InputError, match="elsewhere than --columns"):
        read_file(write_text(tmp_path / "cloud.csv", CLEAN), columns=("id", "x", "y", "z"))


def test_leica_pts_needs_no_header(tmp_path):
    points, _ = read_file(write_text(tmp_path / "cloud.pts", "1\n1 2 3 -900 10 20 30\n"))
    assert points.labels.tolist() == [-1]
    assert points.attributes["rgb"].tolist() == [[10, 20, 30]]


@pytest.mark.parametrize(("name", "kept"), [("Classification", [2]), ("label", [2, 7])])
def test_only_a_classification_marks_noise(tmp_path, name, kept):
    assert read_file(write_text(tmp_path / "a.csv", f"x,y,z,{name}\n1,2,3,2\n4,5,6,7\n"))[0].labels.tolist() == kept


def test_longitude_and_latitude_are_projected(tmp_path):
    points, findings = read_file(write_text(tmp_path / "gps.csv", "lat,lon,alt\n0,10,5\n0.001,10,6\n"))
    assert np.allclose(points.xyz, [[0, 0, 5], [0, 110.574, 6]], atol=0.001)
    assert findings.units == "degrees/m (header)"
