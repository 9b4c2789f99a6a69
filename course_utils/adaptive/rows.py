"""The new rows as the only weights that learn, inside a model that is otherwise frozen."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import torch

from course_utils.adaptive.initialize import mean_rows
from course_utils.adaptive.kinds import Ids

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


class NewRows(torch.nn.Module):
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
        # A row that is longer than the old ones would win in contexts that teaching never showed it.
        outward = self.start + blended + self.damp(change) - self.centre
        return self.centre + outward * self.reach / outward.norm(dim=1, keepdim=True).clamp_min(self.reach)


@contextmanager
def learning(model: Any, sequences: Sequence[Ids], first_id: int, damp: Damper) -> Iterator[list[NewRows]]:
    """Meanwhile the model reads and predicts with rows that can learn. Afterwards it keeps them."""
    weight, head = model.get_input_embeddings().weight, model.get_output_embeddings()
    is_tied = head is not None and head.weight is weight
    rows = {weight: NewRows(weight, sequences, first_id, damp if is_tied else None)}
    if head is not None and not is_tied:
        rows[head.weight] = NewRows(head.weight, sequences, first_id, damp)

    def embed(module: Any, args: tuple[torch.Tensor], vectors: torch.Tensor) -> torch.Tensor:
        new = (args[0] >= first_id) & (args[0] < first_id + len(sequences))
        if not new.any():
            return vectors
        own = rows[weight]()[args[0][new] - first_id] * getattr(module, "embed_scale", 1)
        return vectors.index_put((new,), own.to(vectors.dtype))

    def predict(module: Any, args: tuple[torch.Tensor], logits: torch.Tensor) -> torch.Tensor:
        if not torch.is_grad_enabled():  # The original is being read, and it has no use for the new logits.
            return logits
        own = rows[module.weight]
        bias = None if module.bias is None else module.bias[own.place].float()
        logits[..., own.place] = torch.nn.functional.linear(args[0].float(), own(), bias).to(logits.dtype)
        return logits

    with ExitStack() as hooks:
        for module in model.modules():
            if isinstance(module, torch.nn.Embedding) and module.weight is weight:
                hooks.enter_context(module.register_forward_hook(embed))
        if head is not None:
            hooks.enter_context(head.register_forward_hook(predict))
        yield list(rows.values())
    with torch.no_grad():
        for matrix, own in rows.items():
            matrix[own.place] = own().to(matrix.dtype)
