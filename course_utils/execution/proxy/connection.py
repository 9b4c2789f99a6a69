"""Requests and replies between a test and an answer. Either end may ask, also while it owes a reply."""

import copy
import inspect
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import Any

import torch

from course_utils.execution.proxy.channel import MAX_BYTES, Channel, TooLarge
from course_utils.execution.proxy.codec import Codec
from course_utils.execution.proxy.modules import LAYERS, nearest_layer
from course_utils.execution.proxy.stand_ins import apply_special
from course_utils.execution.proxy.values import exactly, flattened, paired
from course_utils.execution.sandbox.session import CRASHED

TOO_LARGE = f"Your result is nested too deeply, or is larger than {MAX_BYTES >> 20} MB."

Notes = dict[str, Any]  # What travels beside a request or a reply, such as the text that was printed.


class Disconnected(BaseException):
    """The connection is of no more use. The message says why, to the student."""


class Connection:
    """What the two ends have in common. A message is its kind, a value, changes and notes."""

    def __init__(self, channel: Channel, classes: Mapping[str, type], is_test_end: bool) -> None:
        self.failure: Disconnected | None = None
        self._channel, self._codec = channel, Codec(self, classes, is_test_end)
        self._arguments: list[list[Any]] = []  # The mutable ones, of each request that awaits its reply.
        self._asking = threading.RLock()  # An answer may call a test's function from several threads.

    def request(self, operation: str, *operands: Any) -> Any:
        """Have the other end do something, and return its result or raise its error."""
        with self._asking, self._own_work():
            size, notes = self._codec.size(), self._notes_for_request()
            self._arguments.append(self._send(operation, operands, notes))
            kind, value, notes = self._serve_until("result", "error")
            self._arguments.pop()
            self._codec.forget_down_to(size)
            with self._handling_a_message():
                self._read_notes(notes, value if kind == "error" else None)
        if kind == "result":
            return value
        if isinstance(value, StopIteration) and operands[1:2] != ("__next__",):
            # It would end a `map` over a test's cases early, and the test would pass.
            raise RuntimeError("the call raised StopIteration") from value
        raise value

    def attribute(self, owner: Any, name: str) -> Any:
        if name == "__bases__":  # For `issubclass`.
            return (LAYERS.get(self.request("layer", owner), object),)
        return self.guarded(name, self.request("getattr", owner, name))

    def special(self, target: Any, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        return self.request("special", target, name, args, tuple(flattened(kwargs)))

    def guarded(self, name: str, value: Any) -> Any:
        """Return what to use for an attribute that came from the other end."""
        return value

    def _serve_until(self, *kinds: str) -> tuple[str, Any, Notes]:
        """Answer the other end's requests until it sends a message of one of these kinds."""
        while True:
            size = self._codec.size()
            with self._handling_a_message():
                kind, tree, changes, encoded_notes = self._channel.receive()
                if kind == "too-large":
                    raise TooLarge
                value, mentioned = self._codec.decode(tree, changes)
                notes = paired(encoded_notes)
                if kind not in ("result", "error", "end"):
                    exactly(value, tuple)
                if kind == "error" and not isinstance(value, BaseException):
                    raise TypeError("an error must be an exception")
            if kind in kinds:
                return kind, value, notes
            self._arguments.append(mentioned)
            self._send(*self._reply_to(kind, value, notes))
            self._arguments.pop()
            self._codec.forget_down_to(size)

    def _reply_to(self, operation: str, operands: Any, notes: Notes) -> tuple[str, Any, Notes]:
        try:
            with torch.set_grad_enabled(notes.get("gradients") is True):
                return "result", self._perform(operation, *operands), {}
        except Exception as error:
            return "error", error, {}

    def _perform(self, operation: str, target: Any, *operands: Any) -> Any:
        match operation, operands:
            case "special", (name, args, kwargs):
                return apply_special(
                    target, exactly(name, str), exactly(args, tuple), paired(exactly(kwargs, tuple))
                )
            case "getattr", (name,):
                return getattr(target, name)
            case "setattr", (name, value):
                return setattr(target, name, value)
            case "signature", ():
                parameters = inspect.signature(target).parameters.values()
                return [(p.name, int(p.kind), *self._default_of(p)) for p in parameters]
            case "layer", ():
                return nearest_layer(target)
            case "repr", ():
                return repr(target)
            case "deepcopy", ():
                return copy.deepcopy(target)
        raise ValueError(f"no such operation: {operation}")

    def _default_of(self, parameter: inspect.Parameter) -> tuple[Any, ...]:
        return () if parameter.default is parameter.empty else (parameter.default,)

    def _send(self, kind: str, value: Any, notes: Notes) -> list[Any]:
        """Send a message, and return the mutable values that it mentions."""
        with self._handling_a_message():
            try:
                tree, changes, mentioned = self._codec.encode(
                    value, kind == "result", chain.from_iterable(self._arguments)
                )
                self._channel.send([kind, tree, changes, flattened(notes)])
            except (TooLarge, RecursionError):
                self._channel.send(["too-large", None, [], []])
                raise TooLarge from None
        return mentioned

    @contextmanager
    def _handling_a_message(self) -> Iterator[None]:
        """Surround the handling of a message. After an error in that, the two ends may no longer agree."""
        if self.failure:
            raise self.failure
        try:
            with torch._C.DisableTorchFunction():  # A tensor's subclass has no say in how it is copied.
                yield
        except Exception as error:
            self.failure = Disconnected(TOO_LARGE if isinstance(error, TooLarge) else CRASHED)
            raise self.failure from error

    @contextmanager
    def _own_work(self) -> Iterator[None]:
        """Surround the work of making a request."""
        yield

    def _notes_for_request(self) -> Notes:
        return {"gradients": torch.is_grad_enabled()}

    def _read_notes(self, notes: Notes, error: BaseException | None) -> None:
        """Take in the notes of a reply."""
