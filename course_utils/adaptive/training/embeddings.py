"""Make the new embeddings the only trainable weights of a model that is otherwise frozen."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from course_utils.adaptive.initialize import mean_rows
from course_utils.adaptive.models.resize import token_tensors
from course_utils.adaptive.models.runtime import Model
from course_utils.adaptive.tokenizers.backend import Ids

DAMPED_DIRECTIONS = 64
RADIUS_QUANTILE = 0.99  # In a head, a new embedding stays as close to the centre as this share of old ones.

Damping = Callable[[Tensor], Tensor]  # takes a change of embeddings, and returns it shrunk in some directions


def fit_head_damping(model: Model, run_model: Callable[[], object]) -> Damping:
    """Record the head's inputs during `run_model`. Return a function that shrinks their top SVD directions.

    The inputs are huge in those directions. So a small change there hardly alters an embedding as an input,
    but it makes the head predict that token everywhere.
    """
    head, inputs = model.get_output_embeddings(), list[Tensor]()
    if head is not None:
        hook = head.register_forward_pre_hook(lambda _, args: inputs.append(args[0].flatten(0, -2)))
        with hook, torch.no_grad():
            run_model()
    if not inputs:
        return lambda change: change
    _, singular_values, directions = torch.linalg.svd(torch.cat(inputs).float(), full_matrices=False)
    n = min(DAMPED_DIRECTIONS, len(singular_values) // 2)
    top, removed = directions[:n], 1 - singular_values[n] / singular_values[:n].clamp_min(1e-12)
    return lambda change: change - (change @ top.to(change).T * removed.to(change)) @ top.to(change)


class NewEmbeddings(torch.nn.Module):
    """The trainable rows of one matrix: initial + mix @ directions + shared_shift + token_shifts.

    All new tokens share `mix` and `shared_shift`, so these also improve the tokens that are seldom seen.
    `damp` is given only if the matrix belongs to a head.
    """

    def __init__(self, weight: Tensor, sequences: Sequence[Ids], first_id: int, damp: Damping | None) -> None:
        super().__init__()
        self.ids, self.damp = slice(first_id, first_id + len(sequences)), damp
        self.initial, self.std = weight[self.ids].float().clone(), weight[:first_id].std().item()
        self.centre = weight[:first_id].float().mean(0)
        self.radius = torch.cdist(weight[:first_id].float(), self.centre[None]).quantile(RADIUS_QUANTILE)
        means = mean_rows(weight, sequences).float()
        first, last = (weight[[sequence[end] for sequence in sequences]].float() for end in (0, -1))
        directions = [first - means, last - means, means - means.mean(0), self.initial - means]
        self.directions = torch.stack(directions)
        self.mix = torch.nn.Parameter(self.initial.new_zeros(len(directions)))
        self.shared_shift = torch.nn.Parameter(torch.zeros_like(self.initial[0]))
        self.token_shifts = torch.nn.Parameter(torch.zeros_like(self.initial))

    def forward(self) -> Tensor:
        mixed = self.initial + torch.tensordot(self.mix, self.directions, 1)
        change = self.std * (self.shared_shift + self.token_shifts)
        if not self.damp:
            return mixed + change
        # An embedding that lies further out than the old ones would be predicted in unfamiliar contexts.
        offset = mixed + self.damp(change) - self.centre
        return self.centre + offset * self.radius / offset.norm(dim=1, keepdim=True).clamp_min(self.radius)


class UseNewEmbeddings(TorchFunctionMode):
    """A context in which each use of these frozen matrices takes the new rows from `NewEmbeddings`.

    Embedding layers and heads differ between architectures, but all call the same few torch functions.
    We patch the results of those functions, so we need no gradient for the whole matrix.
    """

    def __init__(self, matrices: Mapping[Tensor, NewEmbeddings]) -> None:
        super().__init__()
        self.matrices = matrices

    def __torch_function__(
        self, func: Callable, types: object, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        result = func(*args, **(kwargs or {}))
        if not torch.is_grad_enabled():  # This is the run of the original, which needs no new tokens.
            return result
        if func in (functional.embedding, functional.linear) and args[1:] and args[1] in self.matrices:
            new = self.matrices[args[1]]
            if func is functional.embedding:
                is_new = (args[0] >= new.ids.start) & (args[0] < new.ids.stop)
                vectors = functional.embedding(args[0][is_new] - new.ids.start, new())
                return result.index_put((is_new,), vectors.to(result.dtype))
            bias = args[2] if args[2:] else (kwargs or {}).get("bias")
            bias = None if bias is None else bias[new.ids].float()
            result[..., new.ids] = functional.linear(args[0].float(), new(), bias).to(result.dtype)
        elif func is Tensor.t and args[0] in self.matrices:  # Some heads multiply by `weight.t()` themselves.
            new = self.matrices[args[0]]
            return result.slice_scatter(new().T.to(result.dtype), 1, new.ids.start, new.ids.stop)
        return result


@contextmanager
def trainable_embeddings(
    model: Model, sequences: Sequence[Ids], first_id: int, damp: Damping
) -> Iterator[list[NewEmbeddings]]:
    """Make the new tokens' embeddings trainable inside the block, and write them into the model after it."""
    head = getattr(model.get_output_embeddings(), "weight", None)
    weights = [tensor for tensor, axis in token_tensors(model).values() if (tensor.ndim, axis) == (2, 0)]
    matrices = {
        weight: NewEmbeddings(weight, sequences, first_id, damp if weight is head else None)
        for weight in dict.fromkeys(weights)
    }
    with UseNewEmbeddings(matrices):
        yield list(matrices.values())
    with torch.no_grad():
        for weight, new in matrices.items():
            weight[new.ids] = new().to(weight.dtype)
