"""Checks for `constrain` (constrained decoding) and `verify_guess` (speculative decoding)."""

from math import inf

import torch
from torch import Tensor, tensor

from course_utils.checks.draws import drawn, follows, seeded
from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import AnswerTrial, Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed
from course_utils.checks.wording import say

LOGITS = [1.0, 2.0, 3.0, 4.0]
TARGET, DRAFT = [0.1, 0.3, 0.15, 0.45], [0.4, 0.1, 0.45, 0.05]


def expect_allowed(probe: Probe, tokens: list[str], written: str, options: list[str], *kept: int) -> None:
    expected = tensor([logit if i in kept else -inf for i, logit in enumerate(LOGITS)])
    probe(tensor(LOGITS), tokens, written, options, tokens.index("<eos>")).gives(expected)


@checks("constrain")
def first_token(probe: Probe) -> None:
    expect_allowed(probe, ["y", "yes", "es", "<eos>"], "", ["yes"], 0, 1)


@checks("constrain")
def any_option(probe: Probe) -> None:
    expect_allowed(probe, ["y", "m", "n", "<eos>"], "", ["yes", "no"], 0, 2)


@checks("constrain")
def after_what_is_written(probe: Probe) -> None:
    expect_allowed(probe, ["y", "es", "o", "<eos>"], "y", ["yes", "no"], 1)


@checks("constrain")
def past_the_end(probe: Probe) -> None:
    expect_allowed(probe, ["no", "not", "No", "<eos>"], "", ["no"], 0)


@checks("constrain")
def the_end(probe: Probe) -> None:
    expect_allowed(probe, ["<eos>", "n", "o", "no"], "no", ["yes", "no"], 0)


@checks("constrain")
def end_or_go_on(probe: Probe) -> None:
    expect_allowed(probe, ["t", "<eos>", "o", "te"], "no", ["no", "note"], 0, 1, 3)


@checks("constrain")
def text_of_eos(probe: Probe) -> None:
    expect_allowed(probe, ["<", "e", "<eos>", ">"], "", ["<eos>!"], 0)


@cases("constrain", 56)
def from_allowed_tokens(draw: Draw) -> Case | None:
    """Cut the allowed tokens from the options' endings, and build others that fit no option."""
    written = draw.one_of(["a", "ab", " a"]) if draw.maybe("written") else ""
    endings = draw.shuffled(["cde", "fg", "c h"])[: draw.integer(1, 2)]
    is_done = bool(written) and draw.maybe("done")
    reachable = [written + ending for ending in [*endings, *[""] * is_done]]
    options = draw.shuffled(reachable + ["zk"] * draw.maybe())
    allowed = {(ending := draw.one_of(endings))[: draw.integer(1, len(ending))] for _ in range(2)}
    forbidden = {draw.one_of([endings[0] + "x", endings[0][1:], " c", "C", "k", "x"]) for _ in range(2)}
    tokens = draw.shuffled([*sorted(allowed), *sorted(forbidden), "<eos>"])
    logits = draw.tensor((*draw.batch()[:2], len(tokens)), draw.dtype()) + 0.1
    penalties = [0 if token in allowed or (is_done and token == "<eos>") else -inf for token in tokens]
    given, expected = (logits, tokens, written, options, tokens.index("<eos>")), logits + tensor(penalties)
    return lambda probe, hint: probe(*given).gives(expected, hint, rtol=0, atol=0)


def verify_on_rows(probe: Probe, guess: int, rows: int, seed: int) -> AnswerTrial:
    guesses = Typed(f"torch.full(({rows},), {guess})")
    target, draft = tensor(TARGET).repeat(rows, 1), tensor(DRAFT).repeat(rows, 1)
    return probe(target, draft, guesses, generator=seeded(seed))


def fault(trial: AnswerTrial, cause: str, gave: str) -> Exception:
    return trial.fault(f"verify_guess.{cause}", gave=say(gave)).with_evidence(cause)


def mixture(kept: float, rest: list[float]) -> Tensor:
    """Return the distribution that gives id 0 with probability `kept`, and otherwise follows `rest`."""
    return kept * torch.eye(len(rest))[0] + (1 - kept) * tensor(rest) / sum(rest)


@checks("verify_guess")
def one_id_for_each_row(probe: Probe) -> None:
    for shape in [(3,), (), (1,), (2, 3)]:
        given = tensor(TARGET).repeat(*shape, 1), tensor(DRAFT).repeat(*shape, 1), torch.full(shape, 2)
        drawn(probe(*given, generator=seeded(1)))


@checks("verify_guess")
def a_guess_that_the_target_likes(probe: Probe) -> None:
    trial = verify_on_rows(probe, 1, 400, 2)
    mistakes = {
        "verify_guess.ignores-guess": tensor(TARGET),
        "verify_guess.turned-ratio": tensor([0, 5 / 9, 0, 4 / 9]),
        "verify_guess.always-rejects": tensor([0, 1 / 3, 0, 2 / 3]),
    }
    follows(trial, drawn(trial), tensor([0.0, 1.0, 0.0, 0.0]), mistakes=mistakes)


@checks("verify_guess")
def a_guess_that_the_draft_overrates(probe: Probe) -> None:
    trial = verify_on_rows(probe, 0, 4000, 3)
    mistakes = {
        "verify_guess.always-keeps": mixture(1, TARGET),
        "verify_guess.no-chance": mixture(0, [0, 1, 0, 2]),
        "verify_guess.from-target": mixture(0.25, TARGET),
        "verify_guess.without-guess": mixture(0.25, [0, *TARGET[1:]]),
        "verify_guess.absolute": mixture(0.25, [3, 2, 3, 4]),
        "verify_guess.draft-minus-target": mixture(0.25, [1, 0, 1, 0]),
        "verify_guess.best-leftover": mixture(0.25, [0, 0, 0, 1]),
    }
    ids = drawn(trial)
    first_ids = (int(drawn(verify_on_rows(probe, 0, 9, seed))[0]) for seed in range(40))
    if (ids == ids[0]).all() and len(set(first_ids)) > 1:
        raise fault(trial, "one-draw", "verify_guess.asks.all-alike")
    follows(trial, ids, mixture(0.25, [0, 1, 0, 2]), mistakes=mistakes)


@checks("verify_guess")
def equal_models(probe: Probe) -> None:
    probe(tensor([TARGET, DRAFT]), tensor([TARGET, DRAFT]), tensor([2, 3])).gives(tensor([2, 3]))


@checks("verify_guess")
def each_row_by_itself(probe: Probe) -> None:
    target, draft = (
        Typed(f"torch.tensor({rows}).repeat(900, 1, 1)") for rows in ([[0.2, 0.8]] * 2, [[0.4, 0.6]] * 2)
    )
    trial = probe(target, draft, Typed("torch.zeros(900, 2, dtype=torch.long)"), generator=seeded(4))
    follows(trial, drawn(trial) @ tensor([2, 1]), torch.full((4,), 0.25), of="sample.asks.each-pair")


@checks("verify_guess")
def all_chance_from_the_generator(probe: Probe) -> None:
    first, again, other = (verify_on_rows(probe, 0, 100, seed) for seed in (5, 5, 6))
    if not drawn(first).equal(drawn(again)):
        raise fault(again, "ignores-generator", "sample.asks.differs-again")
    if drawn(first).equal(drawn(other)):
        raise fault(other, "fixed-seed", "sample.asks.same-for-other-seed")


@checks("verify_guess")
def call_after_call(probe: Probe) -> None:
    target, draft = tensor([0.2, 0.8]), tensor([0.4, 0.6])
    for generator in (seeded(7), None):
        trials = [probe(target, draft, tensor(0), generator=generator) for _ in range(80)]
        ids = torch.stack([drawn(trial) for trial in trials])
        if (ids == ids[0]).all():
            raise fault(trials[0], "fixed-seed", "verify_guess.asks.same-every-call")
        follows(trials[0], ids, tensor([0.5, 0.5]))


@cases("verify_guess", 40)
def certain_outcomes(draw: Draw) -> Case:
    """Draw cases with one possible result: the target moves all of a token's probability, or none."""
    batch, size, dtype = draw.batch()[:2], draw.integer(2, 4), draw.dtype()

    def row() -> tuple[list[float], list[float], int, int]:
        draft, (loser, gainer, *_) = draw.probabilities(size), draw.shuffled(range(size))
        target, guess = list(draft), draw.one_of([loser, gainer])
        if draw.maybe("equal") and draw.maybe():
            return target, draft, guess, guess
        target[loser], target[gainer] = 0.0, draft[loser] + draft[gainer]
        return target, draft, guess, gainer

    *given, expected = stack_rows(batch, row, dtype)
    return lambda probe, hint: probe(*given, generator=seeded(0)).gives(expected, hint)
