import pytest

from tests.data.io.compare import rewrite
from tests.data.samples import write_text

CASES = {
    "bare": (b"1 2 3\n4.50  5\t6 \n7 8 9", {}, b"1 2 3 2\n4.50  5\t6 6 \n7 8 9 5"),
    "given label": (b"1 2 3 90\n4 5 6 91\n", {"columns": ("x", "y", "z", "label")}, b"1 2 3 2\n4 5 6 6\n"),
    "given intensity": (b"1 2 3 90\n4 5 6 91\n", {"columns": ("x", "y", "z", "i")}, b"1 2 3 90 2\n4 5 6 91 6\n"),
    "named column": (
        b'Class,X,Y,Z,note\n1,1,2,3,"a, b"\n9.0,4,5,6,caf\xe9\n',
        {"left": [2]},
        b'Class,X,Y,Z,note\n6,1,2,3,"a, b"\n9.0,4,5,6,caf\xe9\n',
    ),
    "quoted cell before the class": (
        b'x,y,z,note,label\n1,2,3,"a, ""b"", c",1\n4,5,6,,\n',
        {},
        b'x,y,z,note,label\n1,2,3,"a, ""b"", c",6\n4,5,6,,5\n',
    ),
    "spreadsheet": (
        b"\xef\xbb\xbfSurvey\r\nx;y;z;\r\n1,5;2;3;\r\n;;;\r\n4;5;6;\r\n",
        {"confidence": True},
        b"\xef\xbb\xbfSurvey\r\nx;y;z;classification;confidence;\r\n1,5;2;3;5;0,5000;\r\n;;;\r\n4;5;6;6;0,5000;\r\n",
    ),
    "another separator in the header": (b"//X,Y,Z\r1 2 3\r", {}, b"//X,Y,Z,classification\r1 2 3 6\r"),
    "a confidence of its own": (
        b"x y z classification confidence\n1 2 3 9 0.1\n",
        {"confidence": True},
        b"x y z classification confidence pointrank_confidence\n1 2 3 6 0.1 0.7500\n",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_only_the_class_changes(tmp_path, case):
    before, edit, after = CASES[case]
    assert rewrite(write_text(tmp_path / "a.txt", before), "b.csv", **edit).read_bytes() == after


def test_comments_and_damaged_lines_pass_and_a_point_without_a_position_is_unclassified(tmp_path):
    source = write_text(tmp_path / "a.xyz", "1 2 3\n# note\n4 5\n\nnan 1 1\n7 8 9\n")
    target = rewrite(source, "b.xyz", [4], codes={"wire": 0, "pole": 2})
    assert target.read_text() == "1 2 3 2\n# note\n4 5\n\nnan 1 1 1\n7 8 9 5\n"
