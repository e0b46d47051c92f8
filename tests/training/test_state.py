"""`state-1` is the state folder of release 0.1.0 after two steps of `Pointwise`; `next` is its weights a step later."""

from pathlib import Path

import safetensors.torch
import torch

from pointrank.training.state import StateFolder
from tests.models.examples import SCENE, example, trainer_for
from tests.training.test_step import Pointwise

RELEASED = Path(__file__).parent / "state-1"


def test_a_run_that_the_release_left_unfinished_goes_on_as_it_would_have():
    progress, tensors = StateFolder(RELEASED).load()
    trainer = trainer_for(Pointwise(SCENE), SCENE, weight_decay=0.1)
    trainer.restore(tensors)
    trainer.train(example(SCENE, seed=2), 0.1)
    assert progress.best["epoch"] == 1
    torch.testing.assert_close(trainer.network.state_dict(), safetensors.torch.load_file(RELEASED / "next.safetensors"))
