"""A store that is a SQLite file: making it safely, and following it when its folder has moved."""

import re
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

import sqlalchemy
from filelock import FileLock
from mlflow.tracking._tracking_service import utils
from mlflow.utils.file_utils import local_file_uri_to_path
from mlflow.utils.uri import is_local_uri

from pointrank.console import say
from pointrank.files import atomic

LOCK_WAIT_S = 60.0
PATH_COLUMNS = (
    ("experiments", "artifact_location"),
    ("runs", "artifact_uri"),
    ("logged_models", "artifact_location"),
    ("model_versions", "source"),
    ("model_versions", "storage_location"),
)


def file_of(address: str) -> Path | None:
    name = sqlalchemy.make_url(address).database if address.startswith("sqlite:///") else None
    return Path(name).absolute() if name else None


def create(file: Path) -> None:
    """Build the schema aside and move it into place, since a half-made store cannot be opened or repaired."""
    if _is_made(file):
        return
    from mlflow.store.tracking.sqlalchemy_store import SqlAlchemyStore

    with FileLock(file.with_name(file.name + ".lock")):
        if not _is_made(file):
            with atomic(file) as scratch:
                address = sqlalchemy.URL.create("sqlite", database=scratch.as_posix()).render_as_string()
                sqlalchemy.event.listen(sqlalchemy.Engine, "connect", _unsynced)
                try:
                    SqlAlchemyStore(address, "./mlruns").engine.dispose()
                finally:
                    sqlalchemy.event.remove(sqlalchemy.Engine, "connect", _unsynced)


def _unsynced(connection: object, record: object) -> None:
    """The migrations make hundreds of commits. `atomic` puts the scratch file on disk once, after them."""
    if isinstance(connection, sqlite3.Connection):
        (_, _, name), *_ = connection.execute("PRAGMA database_list")
        if name.endswith(".partial"):
            connection.execute("PRAGMA synchronous = OFF")


def _is_made(file: Path) -> bool:
    return file.exists() and file.stat().st_size > 0


def follow_move(file: Path) -> None:
    """MLflow stores absolute paths. If its mlruns/ now lies beside the file, or in the working folder, put them right.

    That also mends the MLflow UI and the registry, and keeps new artifacts out of the old place.
    """
    with closing(sqlite3.connect(file, timeout=LOCK_WAIT_S)) as database:
        tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
        if "experiments" not in tables and "alembic_version" in tables:
            raise ValueError("it is another program's database, such as the storage of a sweep.")
        addresses = database.execute("SELECT artifact_location FROM experiments") if "experiments" in tables else []
        roots = {
            found[1] for (address,) in addresses if (found := re.fullmatch(r"(.*[/\\]mlruns)[/\\]\d+", address or ""))
        }
        for old in (root for root in roots if is_local_uri(root, False)):
            with suppress(sqlite3.OperationalError), database:  # a read-only file stays as it is
                _follow(database, old, file.parent / "mlruns")
                if not _folder(old).exists():
                    _follow(database, old, Path.cwd() / "mlruns")


def _follow(database: sqlite3.Connection, old: str, new: Path) -> None:
    if not new.is_dir() or new.resolve() == _folder(old).resolve():
        return
    runs = database.execute(f"SELECT artifact_uri FROM runs WHERE {_under('artifact_uri')}", {"old": old})
    within = [_folder(address).relative_to(_folder(old)) for (address,) in runs]
    if not any((new / run).is_dir() for run in within):  # a run's folder is named by its id, so one is proof
        return
    # Release 0.1.0 went on writing to the old place after a move.
    left_behind = {run.parts[:2] for run in within if not (new / run).is_dir() and (_folder(old) / run).is_dir()}
    prefix = new.as_uri() if old.startswith("file:") else str(new)
    for table, column in PATH_COLUMNS:
        rows = database.execute(f"SELECT rowid, {column} FROM {table} WHERE {_under(column)}", {"old": old})
        changes = [
            (prefix + address[len(old) :], row)
            for row, address in rows
            if _folder(address).relative_to(_folder(old)).parts[:2] not in left_behind
        ]
        database.executemany(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", changes)
    getattr(utils, "_artifact_repos_cache", {}).clear()  # where this process last found each run's artifacts
    say(f"The MLflow store's artifacts have moved from {_folder(old)} to {new}, where it now looks for them.")


def _under(column: str) -> str:
    return f"substr({column}, 1, length(:old) + 1) IN (:old || '/', :old || '\\')"


def _folder(address: str) -> Path:
    return Path(local_file_uri_to_path(address))
