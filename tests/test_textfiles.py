import pytest

from pointrank.errors import InputError
from pointrank.textfiles import read_table, read_yaml, write_table


def written(tmp_path, text, name):
    (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
    return tmp_path / name


def test_yaml_scalars_mean_what_they_look_like(tmp_path):
    path = written(tmp_path, "a: &a {rate: 1e-3}\nb: {<<: *a, c: [010, no, 5080_54435, 2024-05-01, true, ~]}", "a.yaml")
    assert read_yaml(path)["b"] == {"rate": 0.001, "c": [10, "no", "5080_54435", "2024-05-01", True, None]}


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]\n" for n in range(10))
BAD_YAML = {
    "repeated key": ("a: 1\nb: 2\na: 3\n", 'line 3.*duplicate key "a"'),
    "tabs": ("a:\n\tb: 1\n", "line 2.*not tabs"),
    "bare glob": ("train: *.laz\n", "single quotes"),
    "backslashes": ('train: "C:\\data\\x"\n', "single quotes"),
    "unclosed": ("a: [1, 2\n", "is not valid"),
    "deep": ("[" * 5000, "16 levels"),
    "aliases that multiply": (LAUGHS, "200,000 values"),
    "merges that multiply": (LAUGHS.replace("[*", "{<<: [*").replace("[x, x]", "{x: x}").replace("]", "]}"), "limit"),
    "alias in itself": ("a: &a [*a]\n", "16 levels"),
    "python object": ("a: !!python/object/apply:os.getcwd []\n", "is not valid"),
    "wrong tag": ("a: !!int x\n", "cannot be read"),
    "Latin-1": ("a: forêt".encode("latin-1"), "UTF-8"),
    "large": ("#" * 2_000_000, "limit of 1 MB"),
}


@pytest.mark.parametrize("name", BAD_YAML)
def test_bad_yaml_is_refused_with_its_cause(tmp_path, name):
    text, message = BAD_YAML[name]
    with pytest.raises(InputError, match=rf"a\.yaml.*{message}"):
        read_yaml(written(tmp_path, text, "a.yaml"))


TABLE = "model,best score,note\nRéseau,0.5,\nb,1.125,x\n"
TABLES = {
    "clean": TABLE,
    "Excel in Europe": "\ufeff" + TABLE.replace(",", ";").replace(".", ",").replace("\n", "\r\n"),
    "tabs": TABLE.replace(",", "\t"),
    "titles and blank rows": "Results, final\n\n" + TABLE.replace("\nb", "\n,,\nb") + "\n",
    "case and spaces": TABLE.replace("model,best score", " Model , BEST_SCORE ").replace(",0", ", 0"),
    "short and long rows": TABLE.replace("0.5,", "0.5").replace("x", "x,,"),
    "old Mac line ends": TABLE.replace("\n", "\r"),
    "an index column and quotes": '"",model,best score,note\n0,"Réseau","0.5",\n1,b,1.125,"x"\n',
    "percentages": TABLE.replace("0.5", "50%").replace("1.125", "112.5 %"),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_people_save_it_gives_the_same_rows(tmp_path, name):
    rows = read_table(written(tmp_path, TABLES[name], "a.csv"), ["model", "best_score"])
    assert [(row["model"], row.number("best_score"), row["note"]) for row in rows] == [
        ("Réseau", 0.5, ""),
        ("b", 1.125, "x"),
    ]


BAD_TABLES = {
    "missing column": ("model,loss\na,1\n", "no column score"),
    "empty": ("", "no column model, score"),
    "repeated column": ("model,score,Score\n", "two columns named score"),
    "unquoted decimal comma": ("model,score\na,0,5\n", "line 2: there are more cells"),
    "thousands or fraction": ("model;score\na;1,234\n", "line 2: score is '1,234'"),
    "after a cell of two lines": ('model,score\n"a\nb",1\n\nc,good\n', "line 5: score is 'good'"),
    "open quote": ("model,score\n" + "a,1\n" * 60 + '"b,2\n', "not a readable table"),
    "one huge row": ("model,score\n" + "a,1\n" * 9000 + "," * 9000, "a row has 9,001 cells"),
    "not a number": ("model,score\na,1\nb,good\n", "line 3: score is 'good'"),
    "Latin-1": ("model,score\né,1\n".encode("latin-1"), "UTF-8"),
}


@pytest.mark.parametrize("name", BAD_TABLES)
def test_a_bad_table_is_refused_with_its_cause(tmp_path, name):
    text, message = BAD_TABLES[name]
    with pytest.raises(InputError, match=rf"a\.csv.*{message}"):
        [row.number("score") for row in read_table(written(tmp_path, text, "a.csv"), ["model", "score"])]


def test_written_text_is_no_formula(tmp_path):
    write_table(tmp_path / "a.csv", ["file", "x"], [["=1+1", -2.5], ["a, b", None]])
    assert (tmp_path / "a.csv").read_text() == 'file,x\n\'=1+1,-2.5\n"a, b",\n'
