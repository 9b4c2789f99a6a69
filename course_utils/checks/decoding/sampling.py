"""`sample`."""

from math import inf

import torch
from torch import tensor

from course_utils.checks.draws import drawn, follows, seeded
from course_utils.checks.probe import Probe
from course_utils.checks.runner import checks

PROBS = tensor([0.1, 0.6, 0.005, 0.295])
LOGITS = PROBS.log() + 6
DRAW = "Draw each id with its probability under softmax(logits / temperature)."


@checks("sample")
def one_id_a_row(probe: Probe) -> None:
    for shape in [(4,), (1, 4), (3, 4), (2, 1), (2, 3, 4), (2, 1, 3, 5)]:
        for dtype in (torch.float32, torch.float64):
            logits = torch.randn(shape, dtype=dtype)
            drawn(probe(logits, generator=seeded(1)), "Logits may have any number of leading dimensions.")


@checks("sample")
def distribution(probe: Probe) -> None:
    trial = probe(LOGITS.repeat(6000, 1), generator=seeded(2))
    ids = drawn(trial, DRAW)
    if (ids == ids[0]).all():
        hint = "Every row got the same id. Is it the argmax, or does one draw serve all rows?"
        raise trial.fault(hint, gave=f"{int(ids[0])}, 6,000 times")
    mistakes = {
        "Every id is equally likely: the logits had no effect.": torch.full((4,), 0.25),
        "The logits were used as weights. Turn them into probabilities first.": LOGITS / LOGITS.sum(),
        "Softmax was applied twice, or probabilities went where logits belong.": PROBS.softmax(-1),
        "The ids are off by one.": PROBS.roll(1),
    }
    follows(trial, ids, PROBS, DRAW, mistakes)


@checks("sample")
def temperatures(probe: Probe) -> None:
    probs = tensor([0.15, 0.8, 0.05])
    for temperature in (0.5, 3.0):
        logits = probs.log() * temperature
        trial = probe(logits.repeat(3000, 1), temperature=temperature, generator=seeded(3))
        mistakes = {
            "The temperature had no effect. Divide the logits by it, before softmax.": logits.softmax(-1),
            "Divide by the temperature; don't multiply.": (logits * temperature).softmax(-1),
        }
        follows(trial, drawn(trial, DRAW), probs, DRAW, mistakes)


@checks("sample")
def zero_temperature(probe: Probe) -> None:
    hint = "T = 0 needs a branch of its own: the argmax of each row, with no draw."
    probe(tensor([1.0, 3.0, 2.0]), temperature=0).gives(tensor(1), hint)
    probe(tensor([0.0, 1e-20]).repeat(40, 1), temperature=0.0).gives(torch.ones(40, dtype=torch.long), hint)
    for shape in [(1,), (3,), (2, 3), (2, 1, 3)]:
        winners = torch.randint(5, shape)
        logits = torch.eye(5)[winners] + torch.rand(*shape, 5) - 3
        probe(logits, temperature=0.0, generator=seeded(4)).gives(winners, hint)


@checks("sample")
def extreme_logits(probe: Probe) -> None:
    hint = "exp overflows or vanishes on large logits and at small temperatures. `torch.softmax` does not."
    probs = tensor([0.2, 0.8])
    apart = tensor([[1000.0], [-1000.0]]).repeat(400, 1)
    for logits, temperature in [(probs.log() + apart, 1.0), ((probs.log() * 1e-7).repeat(800, 1), 1e-7)]:
        trial = probe(logits, temperature=temperature, generator=seeded(5))
        follows(trial, drawn(trial, hint), probs, hint)


@checks("sample")
def masked_tokens(probe: Probe) -> None:
    hint = "A token with logit -inf must never be drawn. Don't clamp, replace it, or add an epsilon."
    logits = torch.full((400,), -inf).index_fill(0, tensor([1, 3]), -200.0)
    for temperature in (1.0, 1e10):
        trial = probe(logits.repeat(800, 1), temperature=temperature, generator=seeded(6))
        follows(trial, drawn(trial, hint).clamp(max=4), tensor([0, 0.5, 0, 0.5, 0]), hint)


@checks("sample")
def whole_vocabulary(probe: Probe) -> None:
    trial = probe(torch.zeros(1000, 400), generator=seeded(7))
    hint = "Every token can be drawn. Cutting the tail is the job of the filters."
    follows(trial, drawn(trial, hint) // 100, torch.full((4,), 0.25), hint, of="each quarter of the ids")


@checks("sample")
def independent_rows(probe: Probe) -> None:
    hint = "Each row follows its own logits, with a random draw of its own."
    first, second = tensor([0.3, 0.7]), tensor([0.6, 0.4])
    pairs = torch.stack([first, second]).log().repeat(1000, 1, 1)
    for logits in (pairs.reshape(-1, 2), pairs):
        trial = probe(logits, generator=seeded(8))
        ids = drawn(trial, hint).reshape(-1, 2)
        of = "pairs of neighbouring rows (0, 0), (0, 1), (1, 0), (1, 1)"
        follows(trial, 2 * ids[:, 0] + ids[:, 1], first.outer(second).flatten(), hint, of=of)


@checks("sample")
def call_after_call(probe: Probe) -> None:
    hint = (
        "Call after call, draws must follow the distribution. Use the generator as it comes: don't seed one."
    )
    probs = tensor([0.25, 0.75])
    for generator in (seeded(9), None):
        trials = [probe(probs.log(), generator=generator) for _ in range(250)]
        follows(trials[0], torch.stack([drawn(trial, hint) for trial in trials]), probs, hint)


@checks("sample")
def randomness_from_the_generator(probe: Probe) -> None:
    hint = "The generator's seed must decide the draws. Pass `generator=generator` to every random call."
    for logits, temperature in [(torch.zeros(100, 3), 1.0), (torch.zeros(10, 10, 3), 0.7)]:
        first, again, other = (probe(logits, temperature=temperature, generator=seeded(s)) for s in (1, 1, 2))
        again.gives(drawn(first, hint), f"Two calls with the same seed differ. {hint}")
        if drawn(other, hint).equal(drawn(first, hint)):
            raise other.fault(hint, gave="the same ids as with another seed")
    singles = [[drawn(probe(torch.zeros(9), generator=seeded(s)), hint) for s in range(12)] for _ in range(2)]
    if singles[0] != singles[1]:
        raise probe(torch.zeros(9), generator=seeded(0)).fault(hint, gave="other ids for the same seeds")
