"""Repairs of slips in the use of torch. Each changes a call as it runs, so it needs no source text."""

import dis
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from types import CodeType, FrameType
from typing import Any

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode

from course_utils.checks.diagnosis.repair_search import Repair
from course_utils.checks.probe import Probe
from course_utils.checks.student_code import CodeFilter, student_filter
from course_utils.checks.subtests import Subtest
from course_utils.checks.trial_input import copy_argument

REDUCTIONS = dict.fromkeys("sum nansum mean max min amax amin argmax argmin logsumexp any all".split(), 1)  # noqa: SIM905
REDUCTIONS |= dict.fromkeys(["norm", "linalg_norm", "linalg_vector_norm", "kthvalue"], 2)
# The position of `dim` among each function's arguments. A reduction's `keepdim` comes next.
AXIS_POSITION = (
    REDUCTIONS
    | dict.fromkeys(["softmax", "log_softmax", "cumsum", "sort", "argsort", "cat", "concat", "stack"], 1)
    | dict.fromkeys(["gather", "scatter", "scatter_", "index_select", "squeeze", "unsqueeze", "size"], 1)
    | dict.fromkeys(["topk", "normalize", "cosine_similarity"], 2)
)
# The position and the name of the argument that chooses the sort order.
ORDER_ARGUMENT = {"sort": (2, "descending"), "argsort": (2, "descending"), "topk": (3, "largest")}
RANDOM = ("multinomial", "rand", "randn", "randint", "uniform_", "exponential_", "rand_like")
NEEDS_PROBABILITIES = ("multinomial", "cumsum")
REMOVABLE = "exp log abs sqrt relu round clamp detach squeeze unsqueeze flatten flip".split()  # noqa: SIM905
AXES = (-1, 0, 1, -2)


@dataclass(frozen=True)
class CallSite:
    """A place in the student's code, and the torch function that is called there."""

    code: CodeType
    offset: int
    line: int
    name: str


@dataclass(frozen=True)
class TorchCall:
    """A call of a torch function that has not run yet, and the student's frame that makes it."""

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

    def with_argument(self, position: int, names: tuple[str, ...], value: Any) -> "TorchCall":
        if position < len(self.args):
            return replace(self, args=(*self.args[:position], value, *self.args[position + 1 :]))
        others = {name: old for name, old in self.kwargs.items() if name not in names}
        return replace(self, kwargs=others | {names[0]: value})

    @property
    def axis(self) -> Any:
        return self.argument(AXIS_POSITION[self.name], "dim", "axis")

    def run(self) -> Any:
        return self.function(*self.args, **self.kwargs)


Change = Callable[[TorchCall], Any]


class CallInterceptor(TorchFunctionMode):
    """A context that records the first torch call at each site, and applies `changes` to the calls."""

    def __init__(self, is_student_code: CodeFilter, changes: Mapping[CallSite, Change]) -> None:
        super().__init__()
        self.is_student_code, self.changes = is_student_code, changes
        self.first_calls: dict[CallSite, TorchCall] = {}

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        frame = sys._getframe(1)
        while frame.f_back and not self.is_student_code(frame.f_globals):
            frame = frame.f_back
        call = TorchCall(func, args, kwargs or {}, frame)
        site = CallSite(frame.f_code, frame.f_lasti, frame.f_lineno, call.name)
        self.first_calls.setdefault(site, call)
        return self.changes.get(site, TorchCall.run)(call)


def call_repairs(probe: Probe, subtest: Subtest) -> Iterator[Repair]:
    """Yield repairs for the torch calls in one subtest: for each site, then for sites that share an axis."""
    is_student_code = student_filter(probe.answer)
    interceptor = CallInterceptor(is_student_code, {})
    subtest.run(replace(probe, within=interceptor))
    calls = interceptor.first_calls

    def repair(cause: str, change: Change, *sites: CallSite) -> Repair:
        def apply(probe: Probe) -> Probe:
            answer = _with_copied_arguments(probe.answer) if change is _assign_result else probe.answer
            context = CallInterceptor(is_student_code, dict.fromkeys(sites, change))
            return replace(probe, answer=answer, within=context)

        return Repair(cause, apply, sites[0].code, sites[0].line)

    same_axis: dict[tuple[bool, str], list[CallSite]] = {}
    for site, call in calls.items():
        yield from (repair(cause, change, site) for cause, change in _changes_for(site, call))
        if _has_axis(call):
            same_axis.setdefault((call.name in REDUCTIONS, repr(call.axis)), []).append(site)
    for sites in (sites for sites in same_axis.values() if len(sites) > 1):
        yield from (repair(cause, change, *sites) for cause, change in _axis_changes(calls[sites[0]]))


def _has_axis(call: TorchCall) -> bool:
    return call.name in AXIS_POSITION and not isinstance(call.axis, Tensor)


def _changes_for(site: CallSite, call: TorchCall) -> Iterator[tuple[str, Change]]:
    name = call.name
    if call.args and isinstance(call.args[0], Tensor) and not name.endswith("_") and _is_result_unused(site):
        yield "slip.dropped-result", _assign_result
    if _has_axis(call):
        yield from _axis_changes(call)
    if name in ORDER_ARGUMENT:
        yield "slip.wrong-order", _reverse_order
    if name in RANDOM and call.kwargs.get("generator") is None:
        yield "slip.missing-generator", _pass_generator
    if name in NEEDS_PROBABILITIES and not _are_probabilities(call.argument(0, "input")):
        yield "slip.missing-softmax", lambda c: c.with_argument(0, (), c.args[0].softmax(-1)).run()
    if name in ("softmax", "log_softmax"):
        yield "slip.needless-softmax", lambda c: c.args[0]
    if name in REMOVABLE:
        yield "slip.needless-call", lambda c: c.args[0]


def _are_probabilities(values: Any) -> bool:
    return isinstance(values, Tensor) and bool(((values >= 0) & (values <= 1)).all())


def _axis_changes(call: TorchCall) -> Iterator[tuple[str, Change]]:
    axis, reduces = call.axis, call.name in REDUCTIONS
    keeps = reduces and call.argument(AXIS_POSITION[call.name] + 1, "keepdim", "keepdims")
    if reduces and axis is not None:
        cause = "slip.needless-keepdim" if keeps else "slip.missing-keepdim"
        yield cause, lambda c: _with_keepdim(c, not keeps).run()
    # Other functions have a default dimension, so leaving `dim` out of them counts as a wrong axis.
    is_missing = axis is None and (reduces or call.name == "squeeze")
    missing = "slip.missing-axis" if reduces else "slip.bare-squeeze"
    for keepdim in (False, True) if reduces and axis is None else (False,):
        for other in AXES:
            if other != axis:
                yield missing if is_missing else "slip.wrong-axis", _use_axis(other, keepdim)
        if "dim" in call.frame.f_locals:
            yield missing if is_missing else "slip.fixed-axis", _use_axis(None, keepdim)


def _use_axis(axis: int | None, keepdim: bool) -> Change:
    """Make a call use this axis. `None` stands for the `dim` argument of the student's function."""

    def change(call: TorchCall) -> Any:
        if call.name in ("max", "min") and call.axis is None:  # With a `dim` they would return a pair.
            call = replace(call, function=getattr(torch, f"a{call.name}"))
        dim = call.frame.f_locals["dim"] if axis is None else axis
        call = call.with_argument(AXIS_POSITION[call.name], ("dim", "axis"), dim)
        return (_with_keepdim(call, True) if keepdim else call).run()

    return change


def _with_keepdim(call: TorchCall, keepdim: bool) -> TorchCall:
    return call.with_argument(AXIS_POSITION[call.name] + 1, ("keepdim", "keepdims"), keepdim)


def _reverse_order(call: TorchCall) -> Any:
    position, name = ORDER_ARGUMENT[call.name]
    given = call.argument(position, name)
    return call.with_argument(position, (name,), name == "descending" if given is None else not given).run()


def _pass_generator(call: TorchCall) -> Any:
    generator = call.frame.f_locals["generator"]
    if call.name == "rand_like":
        return torch.rand(call.args[0].shape, dtype=call.args[0].dtype, generator=generator)
    return replace(call, kwargs={**call.kwargs, "generator": generator}).run()


def _is_result_unused(site: CallSite) -> bool:
    later = (op.opname for op in dis.get_instructions(site.code) if op.offset > site.offset)
    return next((opname for opname in later if opname != "CALL"), "") == "POP_TOP"


def _assign_result(call: TorchCall) -> None:
    call.args[0].data = call.run()


def _with_copied_arguments(answer: Callable[..., Any]) -> Callable[..., Any]:
    """Protect the caller's tensors from `_assign_result`, as a real assignment would."""

    def call(*args: Any, **kwargs: Any) -> Any:
        return answer(*map(copy_argument, args), **kwargs)

    call.__module__ = answer.__module__
    return call
