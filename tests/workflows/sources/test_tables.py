import re
import shutil

import pytest

from pointrank.errors import InputError
from pointrank.workflows.import_results import read_source
from tests.reporting.synthetic import PUBLISHED, compare

HEADER = "benchmark,block,model,epoch,miou\n"
CLEAN = (
    HEADER + "Zürich,Area 1,KPConv,1,70.5\nZürich,Area 1,KPConv,2,60.25\nZürich,Area 1,NA,1,50\nZürich,Area 1,NA,2,55\n"
)


def figures(source):
    return {
        run.name: (run.params["data.digest"], run.summary, {key: list(column) for key, column in run.history.items()})
        for run in read_source(source)
    }


@pytest.fixture
def saved(tmp_path):
    def save(text, name="scores.csv"):
        (tmp_path / name).write_bytes(text.encode())
        return tmp_path / name

    return save


def test_without_validation_the_last_epoch_counts_unless_test_selects(saved):
    runs = read_source(saved(CLEAN))
    assert compare(runs)[0].means["imiou"].to_dict() == pytest.approx({"KPConv": 60.25, "NA": 55})
    assert compare(runs, selection="test")[0].means["imiou"]["KPConv"] == pytest.approx(70.5)
    assert compare(runs)[0].mu.loc["Area 1", "KPConv"] == pytest.approx(65.375)


UNTIDY = {
    "semicolons and decimal commas": lambda text: text.replace(",", ";").replace(".", ","),
    "tabs": lambda text: text.replace(",", "\t"),
    "byte-order mark and CRLF": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "title and empty rows": lambda text: f"Our results\n\n{text},,,,\n",
    "padded header in capitals": lambda text: text.replace(HEADER, " Benchmark , BLOCK,Model,Epoch,mIoU\n"),
    "a name in another case": lambda text: text.replace("Area 1,KPConv,2", "area  1,kpconv,2"),
    "decomposed accents": lambda text: text.replace("ü", "u\u0308", 1),
    "full-width letters and a full stop": lambda text: text.replace("NA,2", "ＮＡ.,2"),
    "percent signs": lambda text: re.sub(r"(\d)\n", r"\1 %\n", text),
    "fractions": lambda text: re.sub(r",(\d\d)\.?(\d*)\n", r",0.\1\2\n", text),
    "epochs as decimals": lambda text: text.replace(",2,", ",2.0,"),
    "a row twice": lambda text: text + text.splitlines()[1],
    "a row without a score": lambda text: text + "Zürich,Area 1,NA,3,",
}


@pytest.mark.parametrize("form", UNTIDY)
def test_an_untidy_file_reads_as_the_clean_one(saved, form):
    assert figures(saved(UNTIDY[form](CLEAN), "untidy é.csv")) == figures(saved(CLEAN))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER, "no rows"),
        ("benchmark,model,epoch,miou\na,b,1,2", "no column block"),
        (HEADER + "b,k,m,1,", "no value in its column miou"),
        (HEADER + "b,k,m,1,high", "line 2: miou is 'high'"),
        (HEADER + "b,k,m,1,101", "line 2: .* from 0 to 100"),
        (HEADER + "b,k,m,1.5,50", "line 2: epoch"),
        (HEADER + "b,k,m,1e30,50", "line 2: epoch"),
        (HEADER + "b,k,,1,50", "line 2: model is empty"),
        (HEADER + f"b,k,{'m' * 999},1,50", "line 2: .* limit"),
        (HEADER + "b,k,m,1,50\nb,k,m,1,51", "line 3: .* seed"),
        (HEADER + "b,k,m,1,50\nb,k,n,1,0.6", "line 3: .* one scale"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line(saved, text, message):
    with pytest.raises(InputError, match=message):
        read_source(saved(text))


def test_a_block_that_ends_early_is_pointed_out(saved, capsys):
    [run] = read_source(saved(HEADER + "b,k,m,1,50\nb,k,m,2,90\nb,j,m,1,60"))
    assert run.summary["test/miou"] == pytest.approx(0.55)
    assert "m on b lacks some epochs" in capsys.readouterr().out


def test_a_seed_column_makes_seeds(saved):
    [comparison] = compare(read_source(saved(HEADER.strip() + ",seed\nb,k,m,1,50,0\nb,k,m,1,60,1")))
    assert (comparison.seeds["m"], comparison.mu.shape, comparison.means["imiou"]["m"]) == (2, (1, 1), 55)


def test_models_on_other_blocks_or_budgets_are_ranked_apart(saved):
    runs = read_source(saved(HEADER + "b,k,m,1,50\nb,k,n,1,60\nb,j,other,1,70\nb,k,longer,1,1\nb,k,longer,2,80"))
    assert sorted(comparison.order for comparison in compare(runs)) == [["longer"], ["n", "m"], ["other"]]


def test_a_spreadsheets_copy_of_the_published_files(saved, tmp_path):
    for name in ("runs.csv", "robustness.csv"):
        text = re.sub(r"(\.\d+)$", r"\1%", (PUBLISHED / name).read_text(), flags=re.MULTILINE)
        saved(UNTIDY["semicolons and decimal commas"](text), name.upper())
    assert figures(tmp_path) == figures(PUBLISHED)


@pytest.mark.parametrize(("name", "scored"), [("runs.csv", True), ("robustness.csv", False)])
def test_either_published_file_is_enough_for_a_ranking(tmp_path, name, scored):
    shutil.copy(PUBLISHED / name, tmp_path)
    assert {one.name: (bool(one.most_accurate), one.order[0]) for one in compare(read_source(tmp_path))} == {
        "shapenet": (scored, "RSConv"),
        "s3dis": (scored, "PPNet"),
    }


def test_one_published_file_points_to_its_folder():
    with pytest.raises(InputError, match="give their folder"):
        read_source(PUBLISHED / "runs.csv")


def test_a_model_in_only_one_file_is_pointed_out(saved, tmp_path, capsys):
    saved("benchmark,model,imiou\nb,KPConv,80", "runs.csv")
    saved("benchmark,block,model,mu\nb,k,KPConf,79", "robustness.csv")
    read_source(tmp_path)
    assert "KPConf on b is in only one" in capsys.readouterr().out
