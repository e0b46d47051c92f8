"""Checkpoints in the store: fetching one from a run or from the model registry, and registering one."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

import mlflow
from mlflow.exceptions import MlflowException
from mlflow.store.artifact.artifact_repository_registry import get_artifact_repository

from pointrank.console import say
from pointrank.errors import InputError, PointrankError
from pointrank.tracking import schema, store
from pointrank.tracking.command import look_up

ALIAS = "winner"
SCORE = "val/miou"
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
        store.require_artifacts(run)
        run_id, uri = run.info.run_id, f"{run.info.artifact_uri}/{path or 'model'}"
    try:
        repository = get_artifact_repository(uri)
        for name in files:
            repository.download_artifacts(name, str(folder))
    except (MlflowException, OSError) as error:
        if store.is_denied(error):
            raise store.denial(error) from None
        advice = "Check that the run has finished." if run_id else "Write models:/name@alias or models:/name/version."
        raise InputError(f"--checkpoint {checkpoint} cannot be fetched: {store.describe(error)}\n{advice}") from None
    return run_id


def check_name(name: str) -> None:
    """Refuse, before any training, a name that the registry or a `models:/` URI cannot hold, or a closed registry."""
    if not name.strip() or name.startswith(".") or len(name) > MAX_NAME_LENGTH or set(name) & set("/\\:@?#%'\""):
        raise InputError(
            f"--register-as {name}: the registry cannot hold this name. Use up to {MAX_NAME_LENGTH} letters, digits,"
            " spaces, hyphens and underscores."
        )
    if re.match(r"databricks-uc|uc:", mlflow.get_registry_uri()) and not re.fullmatch(r"[^.\s]+(\.[^.\s]+){2}", name):
        raise InputError(f"--register-as {name}: Unity Catalog needs catalog.schema.model, without spaces.")
    store.first_contact(lambda: _winner(name))


def register(run_id: str, name: str) -> str:
    """Make the run's model a version of `name`, unless it is one, and return its URI.

    The alias `winner` moves to it only if it beats the present winner on the same validation data.
    """
    try:
        version = store.retry(lambda: _version(run_id, name))
        holder = store.retry(lambda: _winner(name))
        objection = holder and holder != version and store.retry(lambda: _objection(run_id, name, holder))
        if not objection:
            store.retry(lambda: store.client().set_registered_model_alias(name, ALIAS, version))
    except MlflowException as error:
        raise PointrankError(
            f"--register-as {name}: the registry refused run {run_id}: {store.describe(error)}"
        ) from None
    uri = f"models:/{name}/{version}"
    if objection:
        say(f"Registered {uri}. The alias @{ALIAS} stays on version {holder}: {objection}")
    else:
        say(f"Registered the winner as {uri}, and as models:/{name}@{ALIAS}.")
    return uri


def _version(run_id: str, name: str) -> str:
    client = store.client()
    try:
        client.create_registered_model(name)
    except MlflowException as error:
        if error.error_code not in ("RESOURCE_ALREADY_EXISTS", "ALREADY_EXISTS"):
            raise
    token = None
    while True:
        page = client.search_model_versions(f"name = '{name}'", page_token=token)  # Unity Catalog has no other filter
        if known := [version for version in page if version.run_id == run_id]:
            return str(known[0].version)
        if not (token := page.token):
            source = f"{client.get_run(run_id).info.artifact_uri}/model"
            return str(client.create_model_version(name, source, run_id).version)


def _winner(name: str) -> str | None:
    """The version that has the alias."""
    try:
        return str(store.client().get_model_version_by_alias(name, ALIAS).version)
    except MlflowException as error:
        if store.is_missing(error):
            return None
        raise


def _objection(run_id: str, name: str, holder: str) -> str | None:
    """Why the run's model should not take the alias from the version `holder`."""
    advice = "Compare the two with `pointrank evaluate`, and move the alias in MLflow if the new one is better."
    new, old = store.client().get_run(run_id).data, None
    try:
        if old_id := store.client().get_model_version(name, holder).run_id:
            old = store.client().get_run(old_id).data
    except MlflowException as error:
        if not store.is_missing(error):
            raise
    if old is None or SCORE not in old.metrics or SCORE not in new.metrics:
        return f"the store does not have a validation score for both. {advice}"
    if not _same_validation(old.params, new.params):
        return f"that was scored on other validation data. {advice}"
    if new.metrics[SCORE] <= old.metrics[SCORE]:
        return (
            f"its validation mIoU is {old.metrics[SCORE]:.4f}, and the new one's {new.metrics[SCORE]:.4f} is no better."
        )
    return None


def _same_validation(old: Mapping[str, str], new: Mapping[str, str]) -> bool:
    """Runs of release 0.1.0 have no `data.val`, so for them all of the data must be the same."""
    keys = ("data.val",) if "data.val" in old and "data.val" in new else ("data.digest", "data.split")
    return all(key in old and old[key] == new.get(key) for key in keys)
