"""The database that holds studies. Its password is never shown."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import optuna
import sqlalchemy
from optuna.storages import RDBStorage

from pointrank.errors import InputError, PointrankError
from pointrank.tracking import one_at_a_time, sqlite, store

DEFAULT_STORAGE = "sqlite:///optuna.db"
OWN_DATABASE = f"A study's tables would ruin it. Give the study a database of its own, such as {DEFAULT_STORAGE}."
STORAGE_ERRORS = (sqlalchemy.exc.SQLAlchemyError, optuna.exceptions.StorageInternalError)


def storage_url(given: str | None) -> sqlalchemy.URL:
    """The URL of `--storage`, with a SQLite file named by its absolute path."""
    try:
        url = sqlalchemy.make_url((given or DEFAULT_STORAGE).strip())
    except (sqlalchemy.exc.ArgumentError, ValueError):
        raise InputError(f"--storage is not a URL such as {DEFAULT_STORAGE} or postgresql://user@host/name.") from None
    if "@" in (url.host or "") + (url.database or "") and url.password:
        raise InputError("--storage has an @ in its password. Write it as %40.")
    if url.get_backend_name() != "sqlite":
        return url
    if url.database in (None, "", ":memory:"):
        raise InputError(f"--storage names no file, so the study would be lost. Write it as {DEFAULT_STORAGE}.")
    file, tracked = Path(str(url.database)).expanduser().absolute(), sqlite.file_of(store.uri())
    if file.name == "mlflow.db" or (tracked and tracked.resolve() == file.resolve()):  # even before it is made
        raise InputError(f"--storage {shown(url)} is the MLflow store. {OWN_DATABASE}")
    return url.set(database=file.as_posix())


def shown(url: sqlalchemy.URL) -> str:
    return store.redact(url.render_as_string(hide_password=True))


@contextmanager
def open_storage(url: sqlalchemy.URL, study: str) -> Iterator[RDBStorage]:
    """Hold the storage for work on `study`. A second command for that study on this machine waits for the first."""
    optuna.logging.set_verbosity(optuna.logging.ERROR)
    with one_at_a_time("sweep", f"{shown(url)} {study}"):
        storage = _connect(url)
        try:
            yield storage
        except STORAGE_ERRORS as error:
            raise PointrankError(
                f"The study's storage {shown(url)} failed: {store.describe(error.__cause__ or error)}\n"
                "Run the same command again when it is back."
            ) from None
        finally:
            storage.remove_session()
            storage.engine.dispose()


def _connect(url: sqlalchemy.URL) -> RDBStorage:
    try:
        if url.get_backend_name() == "sqlite":
            Path(str(url.database)).parent.mkdir(parents=True, exist_ok=True)
        with one_at_a_time("storage", shown(url)):  # two processes that make the tables at once both fail
            _refuse_other_tables(url)
            # A connection may be dropped while a long epoch runs.
            return RDBStorage(url.render_as_string(hide_password=False), engine_kwargs={"pool_pre_ping": True})
    except ImportError as error:
        advice = "Install it; pointrank's postgres extra has the one for PostgreSQL."
        raise InputError(f"--storage {shown(url)} needs a driver: {error.__cause__ or error}. {advice}") from None
    except (*STORAGE_ERRORS, OSError, RuntimeError) as error:
        raise InputError(f"--storage {shown(url)} cannot be opened: {store.describe(error)}\nCheck the URL.") from None


def _refuse_other_tables(url: sqlalchemy.URL) -> None:
    """Optuna, MLflow and others each keep their schema's version in the one table alembic_version."""
    if url.get_backend_name() != "sqlite" and store.uri().startswith(url.get_backend_name()):
        store.client()  # if that is the same database, and a new one, MLflow's tables are now in it
    tables = sqlalchemy.inspect(sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)).get_table_names()
    if "studies" not in tables and "alembic_version" in tables:
        owner = "an MLflow store" if "experiments" in tables else "another program's database"
        raise InputError(f"--storage {shown(url)} is {owner}. {OWN_DATABASE}")
