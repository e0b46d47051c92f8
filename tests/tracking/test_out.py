import shutil

import pytest

from pointrank.tracking.out import MANIFEST, OutFolder


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


@pytest.fixture
def out(tmp_path):
    return tmp_path / "out"


@pytest.fixture
def copy(out, tmp_path_factory):
    """`copy(kind, files)` updates `out`, and gives what is then in it."""

    def copy(kind, files):
        write(artifacts := tmp_path_factory.mktemp("artifacts"), files)
        OutFolder(out, kind).update(artifacts)
        found = [path for path in out.rglob("*") if path.is_file() and path.name != MANIFEST]
        return {path.relative_to(out).as_posix(): path.read_text() for path in found}

    return copy


def test_an_earlier_reports_files_go_and_the_users_stay(copy, out):
    first = ("report.html", "config.yaml", "tables/old.csv", "tables/edited.csv", "figures/old.png")
    copy("benchmark", dict.fromkeys(first, "first"))
    write(out, {"tables/edited.csv": "mine", "tables/notes.txt": "mine"})
    assert copy("report", {"report.html": "second", "tables/new.csv": "second"}) == {
        "report.html": "second",
        "tables/new.csv": "second",
        "config.yaml": "first",
        "tables/edited.csv": "mine",
        "tables/notes.txt": "mine",
    }
    assert not (out / "figures").exists()


def test_a_file_that_the_user_wrote_or_changed_is_left_alone_and_named(copy, out, capsys):
    write(out, {"config.yaml": "mine", "tables": "mine"})
    copy("train", {"a.csv": "first", "b.csv": "first"})
    write(out, {"a.csv": "mine"})
    for text in ("second", "third"):
        found = copy("train", dict.fromkeys(["config.yaml", "a.csv", "b.csv", "tables/c.csv"], text))
        assert found == {"config.yaml": "mine", "tables": "mine", "a.csv": "mine", "b.csv": text}
        assert "a.csv, config.yaml, tables/c.csv" in capsys.readouterr().out


def test_another_command_keeps_a_trained_model(copy):
    copy("train", {"model/weights": "first", "summary.json": "first", "curves.png": "first"})
    assert copy("evaluate", {"summary.json": "second"})["model/weights"] == "first"
    assert copy("train", {"model/weights": "third"}) == {"model/weights": "third", "summary.json": "second"}


def test_a_copy_that_was_cut_short_is_replaced(copy, monkeypatch):
    def two_files(source, target):
        if len(copied) == 2:
            raise KeyboardInterrupt
        copied.append(usual(source, target))

    usual, copied = shutil.copyfile, []
    copy("train", dict.fromkeys("abcd", "first"))
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(shutil, "copyfile", two_files)
        copy("train", dict.fromkeys("abcd", "second"))
    assert copy("train", dict.fromkeys("abc", "third")) == dict.fromkeys("abc", "third")


def test_a_copy_by_the_first_release_is_set_aside(copy, out):
    old = {"run.json": '{\n "format": 1,\n "kind": "train"}', "tables/old.csv": "first"}
    write(out, old | {"notes.txt": "mine"})
    found = copy("benchmark", new := {"run.json": "second", "tables/new.csv": "second"})
    (aside,) = out.glob("earlier-*")
    assert found == new | {"notes.txt": "mine"} | {f"{aside.name}/{name}": text for name, text in old.items()}
