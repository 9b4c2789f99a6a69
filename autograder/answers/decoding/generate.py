"""Assignment 05: `generate`."""

from collections.abc import Callable

import torch
from torch import Tensor

from autograder.answers import valid, wrong

Step = Callable[[list[int]], Tensor]
Choose = Callable[[Tensor], int]

is_wrong, is_valid = wrong("generate"), valid("generate")


@is_valid
def right(step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None) -> list[int]:
    new: list[int] = []
    while len(new) < n and (not new or new[-1] != eos_id):
        new.append(choose(step(prompt + new)))
    return prompt + new


@is_valid
def by_recursion(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    if n == 0:
        return prompt
    token = int(choose(step(prompt)))
    return by_recursion(step, [*prompt, token], 0 if token == eos_id else n - 1, choose, eos_id)


@is_valid
def with_a_spare_step(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    ids = right(step, prompt, n, choose, eos_id)
    step(ids)
    return ids


@is_wrong
def ignores_eos(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, n, choose)


@is_wrong
def drops_eos(step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None) -> list[int]:
    ids = right(step, prompt, n, choose, eos_id)
    return ids[:-1] if len(ids) > len(prompt) and ids[-1] == eos_id else ids


@is_wrong
def truthy_eos(step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None) -> list[int]:
    return right(step, prompt, n, choose, eos_id or None)


@is_wrong
def none_means_zero(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, n, choose, eos_id or 0)


@is_wrong
def compares_with_is(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    ids = list(prompt)
    for _ in range(n):
        ids.append(choose(step(ids)))
        if ids[-1] is eos_id:
            break
    return ids


@is_wrong
def always_ends_in_eos(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    ids = right(step, prompt, n, choose, eos_id)
    return ids if eos_id is None or ids[-1] == eos_id else [*ids, eos_id]


@is_wrong
def counts_the_prompt(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, n - len(prompt), choose, eos_id)


@is_wrong
def one_too_many(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, n + 1, choose, eos_id)


@is_wrong
def at_least_one(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, max(n, 1), choose, eos_id)


@is_wrong
def feeds_the_last_id(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(lambda ids: step(ids[-1:]), prompt, n, choose, eos_id)


@is_wrong
def feeds_a_window(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(lambda ids: step(ids[-64:]), prompt, n, choose, eos_id)


@is_wrong
def feeds_the_prompt(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(lambda _: step(prompt), prompt, n, choose, eos_id)


@is_wrong
def feeds_a_tensor(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(lambda ids: step(torch.tensor(ids)), prompt, n, choose, eos_id)  # type: ignore[arg-type]


@is_wrong
def omits_the_prompt(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, n, choose, eos_id)[len(prompt) :]


@is_wrong
def stops_at_any_eos_in_the_prompt(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, min(n, 1) if eos_id in prompt else n, choose, eos_id)


@is_wrong
def stops_at_a_final_eos_in_the_prompt(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, 0 if prompt[-1] == eos_id else n, choose, eos_id)


@is_wrong
def ignores_choose(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, n, lambda logits: int(logits.argmax()), eos_id)


@is_wrong
def chooses_twice(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(step, prompt, n, lambda logits: [choose(logits), choose(logits)][1], eos_id)


@is_wrong
def gives_choose_probabilities(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    return right(lambda ids: step(ids).softmax(-1), prompt, n, choose, eos_id)


@is_wrong
def appends_to_the_prompt(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    prompt[:] = right(step, prompt, n, choose, eos_id)
    return prompt
