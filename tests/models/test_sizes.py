"""`model_args` of the built-in networks."""

import pytest

from pointrank.errors import InputError
from pointrank.models import build_model
from pointrank.networks import NETWORKS
from tests.models.examples import SCENE, SHAPE, example, trainer_for

USUAL = {
    "pointnet": (32, 3),
    "pointnet2": (16, 3),
    "kpconv": (32, 5),
    "ppnet": (48, 5),
    "rsconv": (48, 4),
    "randlanet": (16, 4),
    "dgcnn": (32, 3),
    "pointnext": (16, 4),
    "spunet": (32, 4),
    "litept": (48, 5),
    "ptv3": (16, 5),
}
"""The width and the depth at the quick size."""

every_model = pytest.mark.parametrize("name", NETWORKS)


def parameters(name, **args):
    return sum(value.numel() for value in build_model(name, SCENE, args).parameters())


@every_model
def test_parameters_follow_width_and_depth(name):
    width, depth = USUAL[name]
    usual = parameters(name)
    assert parameters(name, width=width, depth=depth) == usual
    assert 3.7 < parameters(name, width=2 * width) / usual < (6 if name == "pointnet" else 4.1)
    assert parameters(name, depth=depth - 1) < usual < parameters(name, depth=depth + 1)


@every_model
@pytest.mark.parametrize(("spec", "width", "depth", "neighbours"), [(SCENE, 4, 2, 1), (SHAPE, 21, 8, 37)])
def test_any_size_within_the_limits_trains(name, spec, width, depth, neighbours):
    args = {"width": width, "depth": depth} | (
        {} if name in ("pointnet", "spunet", "litept", "ptv3") else {"neighbours": neighbours}
    )
    assert trainer_for(build_model(name, spec, args), spec).train(example(spec), 0.01)[0].isfinite()


@pytest.mark.parametrize(
    ("name", "args", "cause"),
    [
        ("pointnet", {"neighbours": 8}, "'neighbours'.*width, depth"),
        ("kpconv", {"width": 0}, "width: 0.*from 4 to 256"),
        ("kpconv", {"depth": 3.0}, "depth: 3.0.*whole number"),
        ("rsconv", {"neighbours": True}, "neighbours: True"),
    ],
)
def test_a_wrong_argument_is_named(name, args, cause):
    with pytest.raises(InputError, match=cause):
        build_model(name, SCENE, args)
