"""Slips in the use of torch. Each is tested by changing a call as it is made, so no source text is needed."""

import dis
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import CodeType, FrameType
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from course_utils.checks.diagnosis.repair import Repair
from course_utils.checks.own_code import IsOwn, own_code
from course_utils.checks.probe import Probe, fresh
from course_utils.checks.register import Step

REDUCTIONS = dict.fromkeys("sum nansum mean max min amax amin argmax argmin logsumexp any all".split(), 1)  # noqa: SIM905
REDUCTIONS |= dict.fromkeys(["norm", "linalg_norm", "linalg_vector_norm", "kthvalue"], 2)
# Where `dim` stands among each function's arguments. A reduction's `keepdim` comes next.
AXIS_AT = (
    REDUCTIONS
    | dict.fromkeys(["softmax", "log_softmax", "cumsum", "sort", "argsort", "cat", "concat", "stack"], 1)
    | dict.fromkeys(["gather", "scatter", "scatter_", "index_select", "squeeze", "unsqueeze", "size"], 1)
    | dict.fromkeys(["topk", "normalize", "cosine_similarity"], 2)
)
ORDER_AT = {"sort": (2, "descending"), "argsort": (2, "descending"), "topk": (3, "largest")}
RANDOM = ("multinomial", "rand", "randn", "randint", "uniform_", "exponential_", "rand_like")
NEEDS_PROBABILITIES = ("multinomial", "cumsum")
NEEDLESS = "exp log abs sqrt relu round clamp detach squeeze unsqueeze flatten flip".split()  # noqa: SIM905
AXES = (-1, 0, 1, -2)


@dataclass(frozen=True)
class Site:
    """A place in the student's code, and the torch function that is called there."""

    code: CodeType
    offset: int
    line: int
    name: str


@dataclass(frozen=True)
class Call:
    function: Callable[..., Any]
    args: tuple[Any, ...]
    kwargs: Mapping[str, Any]
    frame: FrameType

    @property
    def name(self) -> str:
        return str(getattr(self.function, "__name__", ""))

    def argument(self, position: int, *names: str) -> Any:
        by_name = next((self.kwargs[name] for name in names if name in self.kwargs), None)
        return self.args[position] if position < len(self.args) else by_name

    def with_argument(self, position: int, names: tuple[str, ...], value: Any) -> "Call":
        if position < len(self.args):
            return replace(self, args=(*self.args[:position], value, *self.args[position + 1 :]))
        others = {name: old for name, old in self.kwargs.items() if name not in names}
        return replace(self, kwargs=others | {names[0]: value})

    @property
    def axis(self) -> Any:
        return self.argument(AXIS_AT[self.name], "dim", "axis")

    def run(self) -> Any:
        return self.function(*self.args, **self.kwargs)


Change = Callable[[Call], Any]


class Calls(TorchFunctionMode):
    """Notes the first call at each site, and makes these changes."""

    def __init__(self, is_own: IsOwn, changes: Mapping[Site, Change]) -> None:
        super().__init__()
        self.is_own, self.changes = is_own, changes
        self.seen: dict[Site, Call] = {}

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        frame = sys._getframe(1)
        while frame.f_back and not self.is_own(frame.f_globals):
            frame = frame.f_back
        call = Call(func, args, kwargs or {}, frame)
        site = Site(frame.f_code, frame.f_lasti, frame.f_lineno, call.name)
        self.seen.setdefault(site, call)
        return self.changes.get(site, Call.run)(call)


def call_repairs(probe: Probe, step: Step) -> Iterator[Repair]:
    """For the calls that the answer makes in this step: one site at a time, then those that share an axis."""
    is_own = own_code(probe.answer)
    step.failure(replace(probe, within=(calls := Calls(is_own, {}))))

    def repair(cause: str, change: Change, *sites: Site) -> Repair:
        def applied(probe: Probe) -> Probe:
            answer = _on_copies(probe.answer) if change is _in_place else probe.answer
            return replace(probe, answer=answer, within=Calls(is_own, dict.fromkeys(sites, change)))

        return Repair(cause, applied, sites[0].code, sites[0].line)

    for site, call in calls.seen.items():
        yield from (repair(cause, change, site) for cause, change in _changes(site, call))
    alike: dict[tuple[bool, str], list[Site]] = {}
    for site, call in calls.seen.items():
        if _has_axis(call):
            alike.setdefault((call.name in REDUCTIONS, repr(call.axis)), []).append(site)
    for sites in (sites for sites in alike.values() if len(sites) > 1):
        yield from (repair(cause, change, *sites) for cause, change in _axis_changes(calls.seen[sites[0]]))


def _has_axis(call: Call) -> bool:
    return call.name in AXIS_AT and not isinstance(call.axis, Tensor)


def _changes(site: Site, call: Call) -> Iterator[tuple[str, Change]]:
    name = call.name
    if call.args and isinstance(call.args[0], Tensor) and not name.endswith("_") and _is_dropped(site):
        yield "slip.dropped-result", _in_place
    if _has_axis(call):
        yield from _axis_changes(call)
    if name in ORDER_AT:
        yield "slip.wrong-order", _in_the_other_order
    if name in RANDOM and call.kwargs.get("generator") is None:
        yield "slip.missing-generator", _with_the_generator
    if name in NEEDS_PROBABILITIES and not _are_probabilities(call.argument(0, "input")):
        yield "slip.missing-softmax", lambda c: c.with_argument(0, (), c.args[0].softmax(-1)).run()
    if name in ("softmax", "log_softmax"):
        yield "slip.needless-softmax", lambda c: c.args[0]
    if name in NEEDLESS:
        yield "slip.needless-call", lambda c: c.args[0]


def _are_probabilities(values: Any) -> bool:
    return isinstance(values, Tensor) and bool(((values >= 0) & (values <= 1)).all())


def _axis_changes(call: Call) -> Iterator[tuple[str, Change]]:
    axis, reduces = call.axis, call.name in REDUCTIONS
    keeps = reduces and call.argument(AXIS_AT[call.name] + 1, "keepdim", "keepdims")
    if reduces and axis is not None:
        yield (
            "slip.needless-keepdim" if keeps else "slip.missing-keepdim",
            lambda c: _keeping(c, not keeps).run(),
        )
    # Other functions have a dimension by default, so to leave it out is to choose that one.
    is_missing = axis is None and (reduces or call.name == "squeeze")
    missing = "slip.missing-axis" if reduces else "slip.bare-squeeze"
    for keepdim in (False, True) if reduces and axis is None else (False,):
        for other in AXES:
            if other != axis:
                yield missing if is_missing else "slip.wrong-axis", _along(other, keepdim)
        if "dim" in call.frame.f_locals:
            yield missing if is_missing else "slip.fixed-axis", _along(None, keepdim)


def _along(axis: int | None, keepdim: bool) -> Change:
    """`None` stands for the `dim` argument of the student's function."""

    def change(call: Call) -> Any:
        if call.name in ("max", "min") and call.axis is None:  # With a `dim` they would return a pair.
            call = replace(call, function=getattr(torch, f"a{call.name}"))
        dim = call.frame.f_locals["dim"] if axis is None else axis
        call = call.with_argument(AXIS_AT[call.name], ("dim", "axis"), dim)
        return (_keeping(call, True) if keepdim else call).run()

    return change


def _keeping(call: Call, keepdim: bool) -> Call:
    return call.with_argument(AXIS_AT[call.name] + 1, ("keepdim", "keepdims"), keepdim)


def _in_the_other_order(call: Call) -> Any:
    position, name = ORDER_AT[call.name]
    given = call.argument(position, name)
    return call.with_argument(position, (name,), name == "descending" if given is None else not given).run()


def _with_the_generator(call: Call) -> Any:
    generator = call.frame.f_locals["generator"]
    if call.name == "rand_like":
        return torch.rand(call.args[0].shape, dtype=call.args[0].dtype, generator=generator)
    return replace(call, kwargs={**call.kwargs, "generator": generator}).run()


def _is_dropped(site: Site) -> bool:
    later = (step for step in dis.get_instructions(site.code) if step.offset > site.offset)
    return next((step.opname for step in later if step.opname != "CALL"), "") == "POP_TOP"


def _in_place(call: Call) -> None:
    call.args[0].data = call.run()


def _on_copies(answer: Callable[..., Any]) -> Callable[..., Any]:
    """An assignment, which `_in_place` stands for, would leave the caller's tensors as they were."""

    def call(*args: Any, **kwargs: Any) -> Any:
        return answer(*map(fresh, args), **kwargs)

    call.__module__ = answer.__module__
    return call
