"""Assignment 05: `generate`."""

from collections.abc import Callable
from functools import partial
from typing import Any

import torch
from torch import Tensor

from autograder.answers import valid, wrong
from autograder.answers.decoding.filters import register

Step = Callable[[list[int]], Tensor]
Choose = Callable[[Tensor], int]

is_wrong, is_valid = partial(wrong, "generate"), valid("generate")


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


@is_wrong("return-in-loop", "loop.one-token")
def returns_in_the_loop(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> Any:
    ids = list(prompt)
    for _ in range(n):
        ids.append(choose(step(ids)))
        if ids[-1] == eos_id:
            break
        return ids


@is_wrong("changes-argument")
def appends_to_the_prompt(
    step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None
) -> list[int]:
    prompt[:] = right(step, prompt, n, choose, eos_id)
    return prompt


def mistake(
    name: str,
    causes: str,
    *,
    rounds: Callable[[int, list[int]], int] = lambda n, prompt: n,
    skips: Callable[[list[int], Any], bool] = lambda prompt, eos: False,
    context: Callable[[list[int], list[int]], Any] = lambda prompt, new: prompt + new,
    pick: Callable[[Choose, Tensor], Any] = lambda choose, logits: choose(logits),
    stops: Callable[[list[int], list[int], Any], bool] = lambda prompt, new, eos: new[-1] == eos,
    result: Callable[[list[int], list[int], Any], Any] = lambda prompt, new, eos: prompt + new,
) -> None:
    """Register the right loop, with some of its parts replaced by wrong ones."""

    def answer(step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None) -> Any:
        new: list[int] = []
        for _ in range(0 if skips(prompt, eos_id) else rounds(n, prompt)):
            new.append(pick(choose, step(context(prompt, new))))
            if stops(prompt, new, eos_id):
                break
        return result(prompt, new, eos_id)

    register("generate", name, causes, answer)


def choosing_again(name: str, keeps_the_first: bool, only_with_eos: bool) -> None:
    """Register an answer that calls `choose` once for the id, and again to compare with EOS."""

    def answer(step: Step, prompt: list[int], n: int, choose: Choose, eos_id: int | None = None) -> Any:
        ids = list(prompt)
        for _ in range(n):
            first = choose(step(ids))
            second = first if only_with_eos and eos_id is None else choose(step(ids))
            ids.append(first if keeps_the_first else second)
            if (second if keeps_the_first else first) == eos_id:
                break
        return ids

    register("generate", name, "chooses-twice", answer)


mistake("counts_the_prompt", "loop.counts-the-prompt", rounds=lambda n, prompt: n - len(prompt))
mistake("one_too_many", "loop.one-more", rounds=lambda n, prompt: n + 1)
mistake("one_too_few", "loop.one-fewer", rounds=lambda n, prompt: n - 1)
mistake("at_least_one", "loop.wrong-count", rounds=lambda n, prompt: max(n, 1))
mistake("adds_the_prompts_length", "loop.counts-the-prompt", rounds=lambda n, prompt: n + len(prompt))
mistake("loops_over_the_prompt", "loop.counts-the-prompt", rounds=lambda n, prompt: len(prompt))
mistake("one_round_at_most", "loop.one-token", rounds=lambda n, prompt: min(n, 1))
mistake("no_loop", "loop.one-token", rounds=lambda n, prompt: 1)
mistake(
    "returns_in_the_first_round",
    "loop.one-token",
    rounds=lambda n, prompt: min(n, 1),
    result=lambda prompt, new, eos: prompt + new if new else None,
)
mistake("only_the_last_is_added", "loop.one-token", result=lambda prompt, new, eos: prompt + new[-1:])
mistake("returns_the_prompt", "loop.nothing-added", result=lambda prompt, new, eos: prompt)
mistake("omits_the_prompt", "loop.no-prompt", result=lambda prompt, new, eos: new)
mistake("prompt_twice", "loop.prompt", result=lambda prompt, new, eos: prompt + prompt + new)
mistake("prompt_last", "loop.prompt", result=lambda prompt, new, eos: new + prompt)
mistake("new_ids_nested", "nested", result=lambda prompt, new, eos: [*prompt, new])
mistake("drops_eos", "loop.drops-eos", result=lambda prompt, new, eos: prompt + [i for i in new if i != eos])
mistake("eos_twice", "extra-eos", result=lambda prompt, new, eos: prompt + new + [i for i in new if i == eos])
mistake(
    "always_ends_in_eos",
    "extra-eos",
    result=lambda prompt, new, eos: prompt + new + ([] if eos is None or eos in new else [eos]),
)
mistake(
    "returns_only_at_eos",
    "returns-nothing",
    result=lambda prompt, new, eos: prompt + new if eos in new else None,
)
mistake(
    "bare_return_at_eos",
    "returns-nothing",
    result=lambda prompt, new, eos: None if eos in new else prompt + new,
)
mistake("ignores_eos", "loop.ignores-eos", stops=lambda prompt, new, eos: False)
mistake("truthy_eos", "loop.zero-eos", stops=lambda prompt, new, eos: bool(eos) and new[-1] == eos)
mistake("none_means_zero", "stops-wrongly", stops=lambda prompt, new, eos: new[-1] == (eos or 0))
mistake("compares_with_is", "loop.ignores-eos is-for-equals", stops=lambda prompt, new, eos: new[-1] is eos)
mistake("stops_at_any_other_id", "stops-wrongly", stops=lambda prompt, new, eos: new[-1] != eos)
mistake("stops_without_eos", "stops-wrongly", stops=lambda prompt, new, eos: eos in (None, new[-1]))
mistake("stops_with_any_eos", "stops-wrongly", stops=lambda prompt, new, eos: eos is not None)
mistake("stops_one_late", "stops-late", stops=lambda prompt, new, eos: (prompt + new)[-2] == eos)
mistake("counts_rounds_for_eos", "stops-wrongly", stops=lambda prompt, new, eos: len(new) - 1 == eos)
mistake("stops_at_any_eos_so_far", "loop.eos-in-prompt", stops=lambda prompt, new, eos: eos in prompt + new)
mistake("skips_after_a_final_eos", "loop.eos-in-prompt", skips=lambda prompt, eos: prompt[-1] == eos)
mistake("skips_after_any_eos", "loop.eos-in-prompt", skips=lambda prompt, eos: eos in prompt)
mistake("feeds_the_last_id", "loop.last-id", context=lambda prompt, new: (prompt + new)[-1:])
mistake("feeds_a_window", "loop.wrong-context", context=lambda prompt, new: (prompt + new)[-32:])
mistake("feeds_the_prompt", "loop.stale", context=lambda prompt, new: prompt)
mistake("feeds_the_new_ids", "loop.step-gets-nothing", context=lambda prompt, new: new)
mistake("feeds_the_new_ids_later", "loop.wrong-context", context=lambda prompt, new: new or prompt)
mistake("feeds_a_tensor", "loop.step-needs-list", context=lambda prompt, new: torch.tensor(prompt + new))
mistake("feeds_a_nested_list", "loop.step-needs-list", context=lambda prompt, new: [prompt, *new])
mistake("ignores_choose", "ignores-choose", pick=lambda choose, logits: int(logits.argmax()))
mistake(
    "gives_choose_probabilities",
    "changes-logits needless-softmax",
    pick=lambda choose, logits: choose(logits.softmax(-1)),
)
mistake(
    "gives_choose_log_probabilities",
    "changes-logits needless-softmax",
    pick=lambda choose, logits: choose(logits.log_softmax(-1)),
)
mistake("gives_choose_one_logit", "changes-logits", pick=lambda choose, logits: choose(logits[-1]))
mistake("chooses_twice", "chooses-twice", pick=lambda choose, logits: [choose(logits), choose(logits)][1])
choosing_again("tests_a_second_choice", keeps_the_first=True, only_with_eos=False)
choosing_again("keeps_a_second_choice", keeps_the_first=False, only_with_eos=False)
choosing_again("tests_a_second_choice_with_eos", keeps_the_first=True, only_with_eos=True)
choosing_again("keeps_a_second_choice_with_eos", keeps_the_first=False, only_with_eos=True)
mistake("zero_is_no_limit", "loop.wrong-count", rounds=lambda n, prompt: n or 20)
mistake(
    "stops_at_a_repeat", "stops-wrongly", stops=lambda prompt, new, eos: new[-1] in (eos, (prompt + new)[-2])
)
mistake(
    "stops_at_ids_from_eos_on",
    "stops-wrongly",
    stops=lambda prompt, new, eos: eos is not None and new[-1] >= eos,
)
mistake("stops_at_zero_too", "stops-wrongly", stops=lambda prompt, new, eos: new[-1] in (0, eos))
mistake("only_the_last_of_the_prompt", "loop.prompt", result=lambda prompt, new, eos: prompt[-1:] + new)
mistake("returns_the_last_id", "loop.prompt", result=lambda prompt, new, eos: new[-1:])
mistake("always_drops_the_last", "loop.one-fewer", result=lambda prompt, new, eos: prompt + new[:-1])
mistake(
    "pads_with_eos",
    "extra-eos",
    stops=lambda prompt, new, eos: False,
    result=lambda prompt, new, eos: prompt + [eos if eos in new[:i] else t for i, t in enumerate(new)],
)
mistake("feeds_all_but_the_last", "loop.wrong-context", context=lambda prompt, new: prompt + new[:-1])
mistake("feeds_the_prompt_twice", "loop.wrong-context", context=lambda prompt, new: prompt * 2 + new)
