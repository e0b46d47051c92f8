import shutil
import socket

import pytest

from pointrank.errors import InputError
from pointrank.workflows.sweep.storage import open_storage, storage_url


def refusal(url):
    with pytest.raises(InputError, match="--storage") as caught, open_storage(storage_url(url), "study"):
        pass
    return str(caught.value)


@pytest.fixture
def closed_port():
    """A port of our own, on which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ana:hunter2@127.0.0.1:{port}/studies",
        "postgresql://ana:hunter2%40x@127.0.0.1:{port}/studies",
        "postgresql://ana@127.0.0.1:{port}/studies?password=hunter2",
        "postgresql:/ana:hunter2@127.0.0.1:{port}/studies",
        "postgres://ana:hunter2@127.0.0.1:{port}/studies",
        "mysql+pymysql://ana:hunter2@127.0.0.1:{port}/studies",
    ],
)
def test_a_storage_that_cannot_be_opened_is_refused_without_its_password(url, closed_port):
    assert "hunter2" not in refusal(url.format(port=closed_port))


@pytest.mark.parametrize("url", ["postgresql://ana:x@hunter2@127.0.0.1/studies", "postgresql://ana:hunter2/studies"])
def test_a_url_whose_password_would_pass_for_a_host_or_port_is_refused(url):
    with pytest.raises(InputError, match="--storage") as caught:
        storage_url(url)
    assert "hunter2" not in str(caught.value)


@pytest.mark.parametrize(("url", "message"), [("optuna.db", "not a URL"), ("sqlite://", "would be lost")])
def test_what_is_no_lasting_storage_is_refused(url, message):
    assert message in refusal(url)


def test_a_file_that_is_no_database_is_refused_and_kept(tmp_path):
    (notes := tmp_path / "notes.db").write_text("my notes " * 100)
    assert "not a database" in refusal(f"sqlite:///{notes}")
    assert notes.read_text() == "my notes " * 100


def test_a_sqlite_file_is_made_with_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with open_storage(storage_url("sqlite:///mes études/a.db"), "study") as storage:
        assert storage.get_all_studies() == []
    assert (tmp_path / "mes études" / "a.db").is_file()


def test_an_mlflow_store_is_refused_and_kept(store, tmp_path):
    copy = shutil.copy(tmp_path / "mlflow.db", tmp_path / "last-year.db")
    for url in ("sqlite:///mlflow.db", "sqlite:///new/mlflow.db", "sqlite:///last-year.db"):
        assert "MLflow store" in refusal(url)
    assert copy.read_bytes() == (tmp_path / "mlflow.db").read_bytes() and not (tmp_path / "new").exists()
