"""Checkpoints in the store: fetching one from a run or from the model registry, and registering one."""

from collections.abc import Sequence
from pathlib import Path

from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from pointrank.console import say
from pointrank.errors import InputError, PointrankError
from pointrank.tracking import schema, store
from pointrank.tracking.command import look_up

ALIAS = "winner"
MAX_NAME_LENGTH = 256


def fetch(checkpoint: str, files: Sequence[str], folder: Path) -> str | None:
    """Download `files` of the model that a run id or a URI names, and return its run's id if that was given.

    The code that the model carries stays where it is.
    """
    run_id = None
    if checkpoint.startswith("models:/"):
        store.first_contact(lambda: store.client().search_registered_models(max_results=1))  # names a wrong address
        uri = checkpoint
    else:
        given, _, path = checkpoint.removeprefix("runs:").strip("/").partition("/")
        run = look_up(given, "--checkpoint")
        if (kind := run.data.tags.get(schema.KIND)) == "link":
            return fetch(run.data.tags[schema.CONTINUES], files, folder)
        if kind not in (None, "train"):
            raise InputError(f"--checkpoint {checkpoint} is a run of {kind}, which has no model. Give a training run.")
        run_id, uri = run.info.run_id, f"{run.info.artifact_uri}/{path or 'model'}"
    try:
        repository = get_artifact_repository(uri)
        for name in files:
            repository.download_artifacts(name, str(folder))
    except (MlflowException, OSError) as error:
        advice = "Check that the run has finished." if run_id else "Write models:/name@alias or models:/name/version."
        raise InputError(f"--checkpoint {checkpoint} cannot be fetched: {store.describe(error)}\n{advice}") from None
    return run_id


def check_name(name: str) -> None:
    """Refuse, before any training, a name that the registry would refuse or that a `models:/` URI cannot hold."""
    if not name.strip() or name.startswith(".") or len(name) > MAX_NAME_LENGTH or set(name) & set("/\\:@?#%'\""):
        raise InputError(
            f"--register-as {name}: the registry cannot hold this name. Use up to {MAX_NAME_LENGTH} letters, digits,"
            " spaces, hyphens and underscores."
        )


def register(run_id: str, name: str) -> str:
    """Make the run's model a version of `name`, unless it is one, and point the alias `winner` at it."""
    client = store.client()

    def attempt() -> str:
        try:
            client.create_registered_model(name)
        except MlflowException as error:
            if error.error_code != "RESOURCE_ALREADY_EXISTS":
                raise
        known = [version for version in client.search_model_versions(f"run_id = '{run_id}'") if version.name == name]
        source = f"{client.get_run(run_id).info.artifact_uri}/model"
        version = (known[0] if known else client.create_model_version(name, source, run_id)).version
        client.set_registered_model_alias(name, ALIAS, version)
        return f"models:/{name}/{version}"

    try:
        uri = store.retry(attempt)
    except MlflowException as error:
        raise PointrankError(
            f"--register-as {name}: the registry refused run {run_id}: {store.describe(error)}"
        ) from None
    say(f"Registered the winner as {uri}, and as models:/{name}@{ALIAS}.")
    return uri
