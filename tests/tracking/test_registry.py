import pytest

from pointrank.errors import InputError
from pointrank.tracking import registry
from pointrank.tracking.run import create_run


def offer(store, score, **params):
    """Register a run with this validation score, and return the version that then has the alias."""
    run_id = create_run("0", "train")
    store.log_metric(run_id, "val/miou", score)
    for name, value in params.items():
        store.log_param(run_id, f"data.{name}", value)
    registry.register(run_id, "town")
    return int(store.get_model_version_by_alias("town", "winner").version)


def test_the_alias_moves_only_to_a_better_model_on_the_same_validation_data(store, capsys):
    assert offer(store, 0.417, val="a", digest="1", split="1") == 1
    assert offer(store, 0.001, val="a", digest="1", split="1") == 1
    assert "stays on version 1: its validation mIoU is 0.4170, and the new one's 0.0010" in capsys.readouterr().out
    assert offer(store, 0.417, val="a", digest="1", split="1") == 1
    assert offer(store, 0.9, val="b", digest="1", split="1") == 1
    assert "other validation data" in capsys.readouterr().out
    assert offer(store, 0.5, val="a", digest="more training tiles", split="2") == 5


def test_a_winner_of_the_first_release_gives_way_only_on_the_same_data_and_split(store):
    assert offer(store, 0.4, digest="1", split="1") == 1
    assert offer(store, 0.9, val="a", digest="1", split="2") == 1
    assert offer(store, 0.5, val="a", digest="1", split="1") == 3


def test_a_version_that_someone_else_chose_keeps_the_alias(store):
    store.create_registered_model("town")
    store.set_registered_model_alias("town", "winner", store.create_model_version("town", "elsewhere").version)
    assert offer(store, 0.9, val="a") == 1


@pytest.mark.parametrize("name", [" ", "a/b", "a@b", "a:b", "..", "x" * 300])
def test_a_name_that_no_uri_can_hold_is_refused(name):
    with pytest.raises(InputError, match="--register-as"):
        registry.check_name(name)


def test_unity_catalog_gets_three_level_names_and_only_the_filter_that_it_takes(store, monkeypatch):
    def search(where, **paging):
        assert where == "name = 'main.lidar.town'"
        return usual(where, **paging)

    usual = store.search_model_versions
    monkeypatch.setattr(store, "search_model_versions", search)
    monkeypatch.setattr(registry.mlflow, "get_registry_uri", lambda: "databricks-uc")  # the client stays the local one
    with pytest.raises(InputError, match=r"catalog\.schema\.model"):
        registry.check_name("town")
    registry.check_name("main.lidar.town")
    run_id = create_run("0", "train")
    assert [registry.register(run_id, "main.lidar.town") for _ in range(2)] == ["models:/main.lidar.town/1"] * 2
