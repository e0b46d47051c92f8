"""Builds a network from its name, or from a user's `module:factory`."""

import importlib
import os
import sys
from collections.abc import Callable
from functools import partial

from torch import Tensor, nn

from pointrank.batch import Batch
from pointrank.errors import InputError
from pointrank.models.runtime import PackedNetwork
from pointrank.models.spec import ModelSpec
from pointrank.networks import NETWORKS


def build_model(name: str, spec: ModelSpec) -> nn.Module:
    """A new network on the CPU, with weights drawn from torch's generator."""
    factory = find_factory(name)
    if name in NETWORKS:
        return factory(spec)
    try:
        network = factory(spec)
    except Exception as error:
        raise InputError(f"--model {name}: calling it with a ModelSpec raised {error!r}. Mend the factory.") from error
    if not isinstance(network, nn.Module):
        raise InputError(f"--model {name} returned {type(network).__name__}. Return a torch.nn.Module.")
    if not any(parameter.requires_grad for parameter in network.parameters()):
        raise InputError(f"--model {name} has no parameters to train. Assign its layers as attributes of the module.")
    if not isinstance(network, PackedNetwork):
        network.register_forward_hook(partial(_check_logits, name, spec.classes))
    return network


def find_factory(name: str) -> Callable[[ModelSpec], nn.Module]:
    """The class of a built-in model, or a user's factory. The current folder is searched after Python's path."""
    if name in NETWORKS:
        return getattr(importlib.import_module(f"pointrank.models.{name}"), NETWORKS[name])
    module_name, _, attribute = name.partition(":")
    if not module_name or not attribute:
        raise InputError(f"--model {name}: unknown model. Choose from {', '.join(NETWORKS)}, or give module:factory.")
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    importlib.invalidate_caches()
    try:
        module = importlib.import_module(module_name)
    except Exception as error:
        raise InputError(
            f"--model {name}: importing {module_name} raised {error!r}. Name a module, without .py, that imports"
            f" cleanly and is in {os.getcwd()} or on PYTHONPATH."
        ) from error
    factory = getattr(module, attribute, None)
    if not callable(factory):
        raise InputError(f"--model {name}: {module!r} has no function or class {attribute}. Check both names.")
    return factory


def _check_logits(name: str, classes: int, _network: nn.Module, inputs: tuple[Batch], result: object) -> None:
    logits = result[0] if isinstance(result, tuple) and len(result) == 2 else result
    expected = [*inputs[0].xyz.shape[:2], classes]
    found = list(logits.shape) if isinstance(logits, Tensor) else type(logits).__name__
    if found != expected:
        raise InputError(f"--model {name} returned {found}. Return logits of [clouds, points, classes] = {expected}.")
