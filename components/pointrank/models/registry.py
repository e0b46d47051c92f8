"""Builds a network from its name, or from a user's `module:factory`."""

import importlib
import inspect
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from torch import Tensor, nn

from pointrank.batch import Batch
from pointrank.errors import InputError
from pointrank.factories import call_factory, import_factory
from pointrank.models.runtime import PackedNetwork
from pointrank.models.sizes import LIMITS
from pointrank.models.spec import ModelSpec
from pointrank.networks import NETWORKS


def build_model(name: str, spec: ModelSpec, args: Mapping[str, Any] | None = None) -> nn.Module:
    """A new network on the CPU, with weights drawn from torch's generator. `args` are keywords for its factory."""
    args = args or {}
    check_model_args(name, args)
    if name in NETWORKS:
        return find_factory(name)(spec, **args)
    network = call_factory("--model", name, nn.Module, spec, **args)
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise InputError(f"--model {name} has no parameters to train. Assign its layers as attributes of the module.")
    if not isinstance(network, PackedNetwork):
        network.register_forward_hook(partial(_check_logits, name, spec.classes))
    return network


def find_factory(name: str) -> Callable[..., nn.Module]:
    """The class of a built-in model, or a user's factory."""
    if name in NETWORKS:
        return getattr(importlib.import_module(f"pointrank.models.{name}"), NETWORKS[name])
    if ":" not in name:
        raise InputError(f"--model {name}: unknown model. Choose from {', '.join(NETWORKS)}, or give module:factory.")
    return import_factory("--model", name)


def check_model_args(name: str, args: Mapping[str, Any]) -> None:
    """Refuse keywords that the factory does not take, without building the network."""
    signature = inspect.signature(find_factory(name))
    try:
        signature.bind(None, **args)
    except TypeError as error:
        taken = ", ".join(list(signature.parameters)[1:]) or "nothing"
        raise InputError(f"--model {name}: {error}. After the spec it takes, as --model-args: {taken}.") from None
    for key, value in args.items() if name in NETWORKS else ():
        allowed = LIMITS[key]
        if type(value) is not type(allowed[0]) or value not in allowed:
            kind = "a whole number from {} to {}" if isinstance(allowed, range) else "{} or {}"
            raise InputError(f"--model-args {key}: {value!r}. Give {kind.format(allowed[0], allowed[-1]).lower()}.")


def _check_logits(name: str, classes: int, _network: nn.Module, inputs: tuple[Batch], result: object) -> None:
    logits = result[0] if isinstance(result, tuple) and len(result) == 2 else result
    expected = [*inputs[0].xyz.shape[:2], classes]
    found = list(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
    if found != expected:
        raise InputError(f"--model {name} returned {found}. Return logits of [clouds, points, classes] = {expected}.")
