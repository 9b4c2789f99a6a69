"""Checks for `generate`, and the toy models that they share with those for `beam_search`."""

from collections.abc import Callable
from typing import Any

from torch import Tensor

from course_utils.checks.generated import Case, Draw, cases
from course_utils.checks.probe import AnswerTrial, Probe
from course_utils.checks.registry import checks
from course_utils.checks.showing import Typed, show

MAX_IDS = 400


class BadCallbackArgument(Exception):
    """The answer gave `step` or `choose` a wrong argument. `args` holds the cause's id and the call."""


def toy_step(code: str) -> Typed:
    """Make a `step` callback from an expression. It accepts only a list of ids."""

    def guarded(function: Callable[[list[int]], Tensor]) -> Callable[[Any], Tensor]:
        def step(ids: Any) -> Tensor:
            if not isinstance(ids, list):
                cause = "loop.step-needs-list"
            elif not ids:
                cause = "loop.step-gets-nothing"
            elif len(ids) > MAX_IDS:
                cause = "loop.never-stops"
            elif not all(hasattr(kind, "__index__") for kind in set(map(type, ids))):
                cause = "loop.step-needs-list"
            else:
                return function([int(token) for token in ids])
            shown = [*ids[:12], ...] if cause == "loop.never-stops" else ids
            raise BadCallbackArgument(cause, f"step({show(shown)})")

        return step

    return Typed(f"lambda ids: {code}", guarded)


def toy_choose(code: str) -> Typed:
    """Make a `choose` callback from an expression. It accepts only logits."""

    def guarded(function: Callable[[Tensor], int]) -> Callable[[Any], int]:
        def choose(logits: Any) -> int:
            if not isinstance(logits, Tensor) or not logits.dim():
                raise BadCallbackArgument("generate.changes-logits", f"choose({show(logits)})")
            return function(logits)

        return choose

    return Typed(f"lambda logits: {code}", guarded)


def fixed_choices(*picks: int) -> Typed:
    """Make a `choose` callback that ignores the logits and returns these ids in turn."""
    return Typed(f"lambda logits, picks=iter({list(picks)} * 9): next(picks)")


def run(probe: Probe, *args: Any, **kwargs: Any) -> AnswerTrial:
    """Call the answer, and fail if it gave a callback a wrong argument."""
    trial = probe(*args, **kwargs)
    if isinstance(trial.error, BadCallbackArgument):
        raise trial.fault(trial.error.args[0], called=trial.error.args[1])
    return trial


COUNT_UP = toy_step("torch.eye(10)[(ids[-1] + 1) % 10]")
SUM_OF_IDS = toy_step("torch.eye(10)[sum(ids) % 10]")
ARGMAX = toy_choose("int(logits.argmax())")


@checks("generate")
def appends_to_the_prompt(probe: Probe) -> None:
    run(probe, COUNT_UP, [4, 5], 3, ARGMAX).gives([4, 5, 6, 7, 8])


@checks("generate")
def no_new_tokens(probe: Probe) -> None:
    run(probe, COUNT_UP, [4], 0, ARGMAX).gives([4])


@checks("generate")
def feeds_all_ids(probe: Probe) -> None:
    run(probe, SUM_OF_IDS, [1, 2], 3, ARGMAX).gives([1, 2, 3, 6, 2])


@checks("generate")
def long_texts(probe: Probe) -> None:
    run(probe, COUNT_UP, [0], 159, ARGMAX).gives(list(range(10)) * 16)
    run(probe, SUM_OF_IDS, Typed("[3] + [0] * 200"), 2, ARGMAX).gives([3] + [0] * 200 + [3, 6])


@checks("generate")
def asks_choose(probe: Probe) -> None:
    run(probe, COUNT_UP, [1], 3, fixed_choices(7, 7, 0, 5), eos_id=9).gives([1, 7, 7, 0])


@checks("generate")
def passes_the_logits_on(probe: Probe) -> None:
    step = toy_step("torch.tensor([1.0, 3.0, 2.0, 0.0])")
    run(probe, step, [1], 1, toy_choose("int(logits.max())")).gives([1, 3])


@checks("generate")
def stops_at_eos(probe: Probe) -> None:
    run(probe, COUNT_UP, [4], 5, ARGMAX, eos_id=6).gives([4, 5, 6])
    run(probe, COUNT_UP, [4], 5, ARGMAX, eos_id=5).gives([4, 5])


@checks("generate")
def limit_before_eos(probe: Probe) -> None:
    run(probe, COUNT_UP, [4], 2, ARGMAX, eos_id=9).gives([4, 5, 6])


@checks("generate")
def any_id_as_eos(probe: Probe) -> None:
    run(probe, COUNT_UP, [8], 5, ARGMAX, eos_id=0).gives([8, 9, 0])
    step = toy_step("torch.zeros(50257)")
    run(probe, step, [1], 2, fixed_choices(50256, 1), eos_id=50256).gives([1, 50256])


@checks("generate")
def eos_in_the_prompt(probe: Probe) -> None:
    run(probe, COUNT_UP, [3], 2, ARGMAX, eos_id=3).gives([3, 4, 5])
    run(probe, COUNT_UP, [3, 1], 5, ARGMAX, eos_id=3).gives([3, 1, 2, 3])


@cases("generate")
def planned_ids(draw: Draw) -> Case:
    """Draw the new ids, and then make a `step` or a `choose` that leads to them."""
    is_fixed, has_eos = draw.maybe("dealt"), draw.usually("eos")
    tokens = [1, 2, 3, 0, 50256 if is_fixed else 4]
    eos_id = draw.one_of(tokens) if has_eos else None
    prompt = draw.several(lambda: draw.one_of(tokens), 1, 3)
    new = draw.several(lambda: draw.one_of([token for token in tokens if token != eos_id]), 0, 4)
    limit = len(new)
    if eos_id is not None and draw.integer(0, 2):
        new, limit = [*new, eos_id], limit + draw.integer(1, 4)
    picks = [*new, draw.one_of(tokens)]
    if is_fixed:
        step, choose = Typed("lambda ids: torch.zeros(50257)"), fixed_choices(*picks)
    else:
        step, choose = toy_step(f"torch.eye(5)[{picks}[(len(ids) - {len(prompt)}) % {len(picks)}]]"), ARGMAX
    options = {"eos_id": eos_id} if has_eos else {}
    return lambda probe, hint: run(probe, step, prompt, limit, choose, **options).gives(prompt + new, hint)
