"""Checks for `constrain` (constrained decoding) and `verify_guess` (speculative decoding)."""

from math import inf

import torch
from torch import Tensor, tensor

from course_utils.checks.draws import drawn, follows, is_plausible, seeded
from course_utils.checks.failure import error_causes
from course_utils.checks.generated import Case, Draw, cases, stack_rows
from course_utils.checks.probe import AnswerTrial, Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed
from course_utils.checks.wording import say

LOGITS = [1.0, 2.0, 3.0, 4.0]
TARGET, DRAFT = [0.1, 0.3, 0.15, 0.45], [0.4, 0.1, 0.45, 0.05]
# The distribution of the ids that replace the guess 0, and the causes of some wrong ones.
REPLACEMENTS = tensor([1 / 3, 0, 2 / 3])
WRONG_REPLACEMENTS = {
    "from-target": tensor([1 / 3, 1 / 6, 1 / 2]),
    "draft-minus-target": tensor([0.0, 1.0, 0.0]),
    "best-leftover": tensor([0.0, 0.0, 1.0]),
}


def expect_allowed(probe: Probe, tokens: list[str], written: str, options: list[str], *kept: int) -> None:
    expected = tensor([logit if i in kept else -inf for i, logit in enumerate(LOGITS)])
    trial = probe(tensor(LOGITS), tokens, written, options, tokens.index("<eos>"))
    is_comparable = isinstance(trial.result, Tensor) and trial.result.shape == expected.shape
    changes_the_forbidden = is_comparable and (trial.result != tensor(LOGITS)).equal(expected.isinf())
    trial.gives(expected, "constrain.fill" if changes_the_forbidden else "")


@checks("constrain")
def first_token(probe: Probe) -> None:
    expect_allowed(probe, ["y", "yes", "es", "<eos>"], "", ["yes"], 0, 1)


@checks("constrain")
def any_option(probe: Probe) -> None:
    expect_allowed(probe, ["y", "m", "n", "<eos>"], "", ["yes", "no"], 0, 2)


@checks("constrain")
def after_what_is_written(probe: Probe) -> None:
    expect_allowed(probe, ["y", "es", "o", "<eos>"], "y", ["yes", "no"], 1)
    expect_allowed(probe, ["n", "es", "no", "<eos>"], "y", ["yes", "no"], 1)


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
    written = draw.one_of(["a", "ab", " a", "e", "a."]) if draw.maybe("written") else ""
    endings = draw.shuffled(["cde", "fg", "c h", "\u0301\xe9"])[: draw.integer(1, 2)]
    is_done = draw.maybe("done")
    reachable = [written + ending for ending in [*endings, *[""] * is_done]]
    options = draw.shuffled(reachable + ["zk"] * draw.maybe())
    allowed = {(ending := draw.one_of(endings))[: draw.integer(1, len(ending))] for _ in range(2)}
    forbidden = {draw.one_of([endings[0] + "x", endings[0][1:], " c", "C", "k", "."]) for _ in range(2)}
    tokens = draw.shuffled([*sorted(allowed), *sorted(forbidden)])
    tokens += tokens[:1] * draw.rarely("equal texts")
    penalties, eos_id = [0 if token in allowed else -inf for token in tokens], draw.integer(0, len(tokens))
    tokens.insert(eos_id, tokens[0] if draw.rarely("equal texts") else "<eos>")
    penalties.insert(eos_id, 0 if is_done else -inf)
    logits = draw.tensor((*draw.batch()[:2], len(tokens)), draw.dtype()) / 10
    given, expected = (logits, tokens, written, options, eos_id), logits + tensor(penalties)
    return lambda probe, hint: probe(*given).gives(expected, hint, rtol=0, atol=0)


def verify_on_rows(probe: Probe, guess: int, rows: int, seed: int) -> AnswerTrial:
    guesses = Typed(f"torch.full(({rows},), {guess})")
    target, draft = tensor(TARGET).repeat(rows, 1), tensor(DRAFT).repeat(rows, 1)
    return probe(target, draft, guesses, generator=seeded(seed))


def fault(trial: AnswerTrial, cause: str, gave: str) -> Exception:
    return trial.fault(f"verify_guess.{cause}", gave=say(gave)).with_evidence(cause)


def cause_of_wrong_draws(overrated: Tensor, underrated: Tensor) -> str:
    """Name the wrong step, given the results for the guess 0 and for the guess 1, of which one is wrong."""
    kept_overrated, kept_underrated = (overrated == 0).double().mean(), (underrated == 1).double().mean()
    replacements = torch.bincount(overrated, minlength=len(TARGET))[1:]
    if kept_underrated < 1:
        return "reversed" if kept_overrated > kept_underrated + 0.2 else "keep-probability"
    if kept_overrated == 1:
        return "always-keeps"
    if is_plausible(replacements, REPLACEMENTS):
        return "keep-probability" if kept_overrated else "no-chance"
    fitting = [cause for cause, wrong in WRONG_REPLACEMENTS.items() if is_plausible(replacements, wrong)]
    return fitting[0] if len(fitting) == 1 else "leftover"


@checks("verify_guess")
def one_id_for_each_row(probe: Probe) -> None:
    with error_causes({"verify_guess.negative-weights": "probability tensor contains"}):
        for shape in [(3,), (), (1,), (2, 3)]:
            given = tensor(TARGET).repeat(*shape, 1), tensor(DRAFT).repeat(*shape, 1), torch.full(shape, 2)
            drawn(probe(*given, generator=seeded(1)))


@checks("verify_guess")
def own_random_numbers(probe: Probe) -> None:
    """Toss a fair coin in each row: first for keeping the guess, and then for its replacement."""
    for target, draft in [([0.2, 0.8], [0.4, 0.6]), ([0.0, 0.5, 0.5], [0.5, 0.25, 0.25])]:
        given, seen = (tensor([target] * 6), tensor([draft] * 6), torch.full((6,), 0)), set[int]()
        for seed in range(20):
            ids = drawn(trial := probe(*given, generator=seeded(seed)))
            if (ids != ids[0]).any():
                break
            seen.add(int(ids[0]))
        else:
            if len(seen) > 1:
                raise fault(trial, "one-draw", "verify_guess.asks.all-alike")


@checks("verify_guess")
def distribution(probe: Probe) -> None:
    overrated, underrated = verify_on_rows(probe, 0, 4000, 3), verify_on_rows(probe, 1, 400, 2)
    cause = "verify_guess." + cause_of_wrong_draws(drawn(overrated), drawn(underrated))
    follows(underrated, drawn(underrated), tensor([0.0, 1.0, 0.0, 0.0]), cause)
    follows(overrated, drawn(overrated), tensor([0.25, 0.25, 0.0, 0.5]), cause)


@checks("verify_guess")
def equal_models(probe: Probe) -> None:
    probe(tensor([TARGET] * 2), tensor([TARGET] * 2), tensor([2, 2]), generator=seeded(8)).gives(
        tensor([2, 2])
    )


@checks("verify_guess")
def each_row_by_itself(probe: Probe) -> None:
    target, draft = (
        Typed(f"torch.tensor({rows}).repeat(900, 1, 1)") for rows in ([[0.2, 0.8]] * 2, [[0.4, 0.6]] * 2)
    )
    trial = probe(target, draft, Typed("torch.zeros(900, 2, dtype=torch.long)"), generator=seeded(4))
    ids = drawn(trial)
    if len(ids.unique()) > 1 and ((ids == ids[0]).all() or (ids == ids[:, :1]).all()):
        raise fault(trial, "one-draw", "verify_guess.asks.alike-in-a-dimension")
    follows(trial, ids @ tensor([2, 1]), torch.full((4,), 0.25), of="verify_guess.asks.each-pair")


@checks("verify_guess")
def all_chance_from_the_generator(probe: Probe) -> None:
    first, again, other = (verify_on_rows(probe, 0, 100, seed) for seed in (5, 5, 6))
    if not drawn(first).equal(drawn(again)):
        raise fault(again, "ignores-generator", "verify_guess.asks.differs-again")
    if drawn(first).equal(drawn(other)):
        raise fault(other, "fixed-seed", "verify_guess.asks.same-every-call")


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
        draft, (loser, gainer, *others) = draw.probabilities(size), draw.shuffled(range(size))
        if others and draw.maybe():  # One id is impossible under both models.
            draft[others[0]], draft[gainer] = 0.0, draft[gainer] + draft[others[0]]
        target, guess = list(draft), draw.one_of([loser, gainer])
        if draw.maybe("equal") and draw.maybe():
            return target, draft, guess, guess
        target[loser], target[gainer] = 0.0, draft[loser] + draft[gainer]
        return target, draft, guess, gainer

    *given, expected = stack_rows(batch, row, dtype)
    return lambda probe, hint: probe(*given, generator=seeded(0)).gives(expected, hint)
