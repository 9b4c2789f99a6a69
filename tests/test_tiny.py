import math

import pytest
import torch
from torch import nn

from course_utils.errors import CourseError
from course_utils.tiny import CONTEXT, Recurrent, Transformer, babble, train, windows

BODIES = {
    "RNN": lambda: Recurrent(nn.RNN, 16),
    "LSTM": lambda: Recurrent(nn.LSTM, 16),
    "Transformer": lambda: Transformer(16, layers=2),
}
each_body = pytest.mark.parametrize("body", BODIES)


def model_with(body):
    torch.manual_seed(0)
    return nn.Sequential(nn.Embedding(5, 16), BODIES[body](), nn.Linear(16, 5))


def test_targets_are_one_token_later_and_reach_the_last_token():
    inputs, targets = windows(torch.arange(CONTEXT + 2), 50, torch.Generator().manual_seed(0))
    assert inputs.shape == (50, CONTEXT)
    assert torch.equal(targets, inputs + 1)
    assert (inputs.min(), targets.max()) == (0, CONTEXT + 1)


@each_body
def test_a_body_looks_back_and_never_ahead(body):
    logits = model_with(body)(torch.tensor([[0, 1, 2, 3], [0, 1, 4, 3]]))
    moved = (logits[0] - logits[1]).abs().amax(dim=-1) > 1e-5
    assert moved.tolist() == [False, False, True, True]


@each_body
def test_a_model_learns_a_cycle_and_continues_it_past_its_context(body):
    model, cycle = model_with(body), torch.arange(200) % 5
    curve = train(model, cycle, cycle, steps=30, batch=2, rate=0.1)
    assert (curve.steps[0], curve.steps[-1]) == (0, 30)
    assert curve.losses[0] == pytest.approx(math.log(5), abs=0.5)
    assert curve.losses[-1] < 0.01
    assert babble(model, cycle[: CONTEXT + 1], 5) == [3, 4, 0, 1, 2]


def test_the_curve_is_measured_on_the_held_out_text():
    cycle = torch.arange(200) % 5
    curve = train(model_with("RNN"), cycle, cycle.flip(0), steps=10, batch=2, rate=0.1)
    assert curve.losses[-1] > curve.losses[0]


def test_what_cannot_work_is_refused():
    with pytest.raises(CourseError, match="needs more than"):
        windows(torch.arange(CONTEXT), 1)
    with pytest.raises(CourseError, match="positions"):
        Transformer(8)(torch.zeros(1, CONTEXT + 1, 8))
    with pytest.raises(CourseError, match="empty"):
        babble(model_with("RNN"), torch.tensor([]), 1)
