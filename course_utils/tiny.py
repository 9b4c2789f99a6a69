"""Language models small enough to train while you watch: three bodies, and one loop that trains any."""

from dataclasses import dataclass, field

import torch
from torch import Tensor, nn

from course_utils.errors import CourseError

CONTEXT = 32  # tokens in a training window


class Recurrent(nn.Module):
    """An `nn.RNN` or `nn.LSTM` as a body: `(batch, time, dim)` in, and the same shape out."""

    def __init__(self, kind: type[nn.RNN] | type[nn.LSTM], dim: int) -> None:
        super().__init__()
        self.layer = kind(dim, dim, batch_first=True)

    def forward(self, vectors: Tensor) -> Tensor:
        hidden, _last_state = self.layer(vectors)
        return hidden


class Transformer(nn.Module):
    """A body in which each position attends to itself and to those before it, up to `CONTEXT` in all."""

    def __init__(self, dim: int, layers: int = 1, heads: int = 4) -> None:
        super().__init__()
        self.positions = nn.Parameter(torch.randn(CONTEXT, dim))
        self.layers = nn.ModuleList(
            nn.TransformerEncoderLayer(dim, heads, 2 * dim, dropout=0.0, batch_first=True, norm_first=True)
            for _ in range(layers)
        )
        self.norm = nn.LayerNorm(dim)

    def forward(self, vectors: Tensor) -> Tensor:
        length = vectors.shape[-2]
        if length > CONTEXT:
            raise CourseError(f"This Transformer has {CONTEXT} positions, and was given {length} tokens.")
        future = nn.Transformer.generate_square_subsequent_mask(length)
        hidden = vectors + self.positions[:length]
        for layer in self.layers:
            hidden = layer(hidden, future, is_causal=True)
        return self.norm(hidden)


@dataclass
class Curve:
    """The loss on held-out text, in nats a token, at some steps of training."""

    steps: list[int] = field(default_factory=list)
    losses: list[float] = field(default_factory=list)


def windows(ids: Tensor, count: int, generator: torch.Generator | None = None) -> tuple[Tensor, Tensor]:
    """`count` random stretches of a long text, and the same stretches one token later."""
    if len(ids) <= CONTEXT:
        raise CourseError(f"The text has {len(ids)} tokens, and training needs more than {CONTEXT}.")
    places = torch.randint(len(ids) - CONTEXT, (count, 1), generator=generator) + torch.arange(CONTEXT)
    return ids[places], ids[places + 1]


def _loss(model: nn.Module, inputs: Tensor, targets: Tensor) -> Tensor:
    return nn.functional.cross_entropy(model(inputs).flatten(0, 1), targets.flatten())


def train(
    model: nn.Module, ids: Tensor, held_out: Tensor, steps: int, batch: int = 32, rate: float = 0.01
) -> Curve:
    """Train with Adam, at a rate that falls to zero. Every model gets the same windows in the same order."""
    generator = torch.Generator().manual_seed(0)
    exam, curve = windows(held_out, 128, generator), Curve()
    optimizer = torch.optim.Adam(model.parameters(), rate)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1.0, 0.0, steps)
    # The loss moves fastest at first, so it is measured most often then.
    measured = {round(steps * (i / 20) ** 2) for i in range(21)}
    for step in range(steps + 1):
        if step:
            optimizer.zero_grad()
            _loss(model, *windows(ids, batch, generator)).backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
        if step in measured:
            with torch.no_grad():
                curve.steps.append(step)
                curve.losses.append(_loss(model, *exam).item())
    return curve


@torch.no_grad()
def babble(model: nn.Module, prompt: Tensor, length: int, seed: int = 0) -> list[int]:
    """The `length` ids that a model writes after `prompt`, each drawn by its probability."""
    if not len(prompt):
        raise CourseError("The prompt is empty, and a model needs a token to start from.")
    generator, ids = torch.Generator().manual_seed(seed), prompt
    for _ in range(length):
        probabilities = model(ids[None, -CONTEXT:])[0, -1].softmax(-1)
        ids = torch.cat([ids, probabilities.multinomial(1, generator=generator)])
    return ids[len(prompt) :].tolist()
