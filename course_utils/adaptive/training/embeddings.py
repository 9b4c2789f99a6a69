"""Make the new embeddings the only weights that learn, inside a model that is otherwise frozen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from course_utils.adaptive.initialize import mean_rows
from course_utils.adaptive.layout import token_tensors
from course_utils.adaptive.tokenizers import Ids

LOUD = 64  # directions that are damped
WITHIN = 0.99  # A head's new row lies no further from the centre than this share of its old rows do.

Damper = Callable[[torch.Tensor], torch.Tensor]


def head_damper(model: Any, run: Callable[[], object]) -> Damper:
    """Shrinks a change of rows in the few directions in which the head's input is huge, while `run` runs.

    A step in such a direction barely shows in a row as an input, yet it makes the head write that token
    everywhere.
    """
    head, seen = model.get_output_embeddings(), list[torch.Tensor]()
    if head is not None:
        with (
            torch.no_grad(),
            head.register_forward_pre_hook(lambda _, args: seen.append(args[0].flatten(0, -2))),
        ):
            run()
    if not seen:
        return lambda change: change
    _, sizes, directions = torch.linalg.svd(torch.cat(seen).float(), full_matrices=False)
    loud = min(LOUD, len(sizes) // 2)
    directions, cut = directions[:loud], 1 - sizes[loud] / sizes[:loud].clamp_min(1e-12)
    return lambda change: change - (change @ directions.to(change).T * cut.to(change)) @ directions.to(change)


class NewEmbeddings(torch.nn.Module):
    """Each row learns a change of its own. All share a shift, and a blend of what their pieces offer.

    The shared part learns from every new token, so it also helps those that are seldom seen.
    """

    def __init__(
        self, weight: torch.Tensor, sequences: Sequence[Ids], first_id: int, damp: Damper | None
    ) -> None:
        """`damp` is given for the rows of a head."""
        super().__init__()
        self.place, self.damp = slice(first_id, first_id + len(sequences)), damp
        self.start, self.spread = weight[self.place].float().clone(), weight[:first_id].std().item()
        self.centre = weight[:first_id].float().mean(0)
        self.reach = torch.cdist(weight[:first_id].float(), self.centre[None]).quantile(WITHIN)
        means = mean_rows(weight, sequences).float()
        first, last = (weight[[sequence[end] for sequence in sequences]].float() for end in (0, -1))
        self.offers = torch.stack([first - means, last - means, means - means.mean(0), self.start - means])
        self.blend = torch.nn.Parameter(self.start.new_zeros(len(self.offers)))
        self.shift = torch.nn.Parameter(torch.zeros_like(self.start[0]))
        self.own = torch.nn.Parameter(torch.zeros_like(self.start))

    def forward(self) -> torch.Tensor:
        blended = torch.tensordot(self.blend, self.offers, 1)
        change = self.spread * (self.shift + self.own)
        if not self.damp:
            return self.start + blended + change
        # A row that is longer than the old ones would win in contexts that training never showed it.
        outward = self.start + blended + self.damp(change) - self.centre
        return self.centre + outward * self.reach / outward.norm(dim=1, keepdim=True).clamp_min(self.reach)


class Substitution(TorchFunctionMode):
    """Wherever the model uses one of these frozen matrices, its new rows are those that learn.

    Embedding layers and heads differ between architectures, but all end in the same few functions. Splicing
    the rows into the results of those spares us a gradient for the whole matrix.
    """

    def __init__(self, matrices: Mapping[torch.Tensor, NewEmbeddings]) -> None:
        super().__init__()
        self.matrices = matrices

    def __torch_function__(
        self,
        func: Callable[..., Any],
        types: Any,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if not torch.is_grad_enabled():  # The original is being read, and it has no use for the new tokens.
            return result
        if func in (functional.embedding, functional.linear) and args[1:] and args[1] in self.matrices:
            new = self.matrices[args[1]]
            if func is functional.embedding:
                is_new = (args[0] >= new.place.start) & (args[0] < new.place.stop)
                vectors = functional.embedding(args[0][is_new] - new.place.start, new())
                return result.index_put((is_new,), vectors.to(result.dtype))
            bias = args[2] if args[2:] else (kwargs or {}).get("bias")
            logits = functional.linear(
                args[0].float(), new(), None if bias is None else bias[new.place].float()
            )
            result[..., new.place] = logits.to(result.dtype)
        elif func is torch.Tensor.t and args[0] in self.matrices:  # a head that multiplies for itself
            new = self.matrices[args[0]]
            return result.slice_scatter(new().T.to(result.dtype), 1, new.place.start, new.place.stop)
        return result


@contextmanager
def trainable_embeddings(
    model: Any, sequences: Sequence[Ids], first_id: int, damp: Damper
) -> Iterator[list[NewEmbeddings]]:
    """Let the model read and predict with new embeddings that can learn. Afterwards it keeps them."""
    head = getattr(model.get_output_embeddings(), "weight", None)
    weights = [tensor for tensor, axis in token_tensors(model).values() if (tensor.ndim, axis) == (2, 0)]
    matrices = {
        weight: NewEmbeddings(weight, sequences, first_id, damp if weight is head else None)
        for weight in dict.fromkeys(weights)
    }
    with Substitution(matrices):
        yield list(matrices.values())
    with torch.no_grad():
        for weight, new in matrices.items():
            weight[new.place] = new().to(weight.dtype)
