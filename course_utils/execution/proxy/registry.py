"""Remember the values that both ends of a connection know, each under a number that messages refer to."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from torch import Tensor, nn

from course_utils.execution.proxy.containers import CONTAINERS, Copier, instance_copier
from course_utils.execution.proxy.modules import module_copier
from course_utils.execution.proxy.stand_ins import Remote
from course_utils.execution.proxy.values import require_type


@dataclass(slots=True)
class Shared:
    """A mutable value of which each end has a copy."""

    number: int
    value: Any
    copier: Copier
    contents: list[Any] | None = None  # Encoded, as both ends last knew them.


class Registry:
    """One end's table of numbered values. The test's end makes the odd numbers, and the answer's the even."""

    def __init__(self, remote: Remote, classes: Mapping[str, type], is_test_end: bool) -> None:
        self.copiers = {
            **CONTAINERS,
            "module": module_copier(remote, may_rebuild=not is_test_end),
            "instance": instance_copier(remote, classes),
        }
        self._parity = int(is_test_end)
        self.new_numbers = count(self._parity, 2)
        self.shared: dict[int, Shared] = {}  # By number, the oldest first.
        self.shared_by_id: dict[int, Shared] = {}
        self.models: list[nn.Module | nn.Parameter] = []  # Any later call may change these.
        self.objects: dict[int, Any] = {}  # By number: our objects that have a stand-in, and our stand-ins.
        self.object_numbers: dict[int, int] = {}  # By id.
        self.must_keep = False  # A later message may refer to the values that the current one shares.
        self._kept = 0  # The number of shared values, from the oldest on, that are never forgotten.
        self._originals: dict[int, tuple[Shared, list[Any]]] = {}  # Before the other end first changed them.

    def share(self, number: int, value: Any, kind: str) -> Shared:
        """Register a mutable value. `kind` is a key of `copiers`."""
        shared = Shared(number, value, self.copiers[kind])
        self.shared[number] = self.shared_by_id[id(value)] = shared
        if isinstance(value, nn.Module | nn.Parameter):
            self.models.append(value)
        return shared

    def add_object(self, number: int, value: Any) -> Any:
        """Register and return an object that is not copied, or a stand-in for one."""
        self.objects[number], self.object_numbers[id(value)] = value, number
        return value

    def check_new_number(self, number: int) -> int:
        """Return the number of a new value from the other end, unless it is in use or is one of ours."""
        if require_type(number, int) % 2 == self._parity or number in self.shared or number in self.objects:
            raise ValueError("the other end may not use this number")
        return number

    def was_handed_over(self, value: Any) -> bool:
        """Tell whether the value is one of this end's own, for which the other end was given a stand-in."""
        shared = self.shared_by_id.get(id(value)) if isinstance(value, nn.Module) else None
        number = shared.number if shared else self.object_numbers.get(id(value))
        return number is not None and number % 2 == self._parity

    def record_contents(self, shared: Shared, contents: list[Any]) -> None:
        """Note what both copies now hold. A model, or a tensor that may get a gradient, must be kept."""
        shared.contents, value = contents, shared.value
        if isinstance(value, nn.Module | nn.Parameter) or (isinstance(value, Tensor) and value.requires_grad):
            self.must_keep = True

    def end_message(self) -> None:
        """Protect all values so far from `forget_down_to`, if the message has set `must_keep`."""
        if self.must_keep:
            self._kept = len(self.shared)

    def forget_down_to(self, size: int) -> None:
        """Forget the values that were shared for one call. Both ends do this when the call has returned."""
        while len(self.shared) > max(size, self._kept):
            del self.shared_by_id[id(self.shared.popitem()[1].value)]

    def remember_original(self, shared: Shared) -> None:
        """Save a value's contents for `undo_changes`, before the other end changes it."""
        self.must_keep = True  # The changed value may now refer to new ones.
        if shared.number not in self._originals:
            self._originals[shared.number] = shared, shared.copier.read(shared.value)

    def undo_changes(self) -> None:
        """Put back what our mutable values held before the other end changed them."""
        while self._originals:
            shared, contents = self._originals.popitem()[1]
            shared.copier.write(shared.value, contents)
