"""Assignment 03: `TiedModel`."""

from torch import Tensor, nn

from autograder.answers import valid, wrong


@valid("TiedModel")
class EmbeddingTakesTheHead(nn.Module):
    def __init__(self, vocab_size: int, dim: int, body: nn.Module) -> None:
        super().__init__()
        self.head = nn.Linear(dim, vocab_size, bias=False)
        self.embedding = nn.Embedding(vocab_size, dim)
        self.embedding.weight = self.head.weight
        self.middle = body
        self.adjust()

    def adjust(self) -> None:
        """Where the subclasses go wrong."""

    def forward(self, ids: Tensor) -> Tensor:
        return self.middle(self.embedding(ids)) @ self.head.weight.T


@valid("TiedModel")
class SmallStart(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        nn.init.normal_(self.embedding.weight, std=0.02)


@wrong("TiedModel")
class Untied(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight = nn.Parameter(self.head.weight.detach() + 1)


@wrong("TiedModel")
class Copied(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight = nn.Parameter(self.embedding.weight.detach().clone())


@wrong("TiedModel")
class SharesOnlyMemory(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight = nn.Parameter(self.embedding.weight.data)


@wrong("TiedModel")
class WithABias(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.bias = nn.Parameter(self.head.weight.new_zeros(len(self.head.weight)))


@wrong("TiedModel")
class Frozen(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.requires_grad_(False)


@wrong("TiedModel")
class PadsIdZero(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.embedding.padding_idx = 0


@wrong("TiedModel")
class HidesTheBody(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        object.__setattr__(self, "middle", self._modules.pop("middle"))


@wrong("TiedModel")
class SkipsTheBody(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.embedding(ids))


@wrong("TiedModel")
class SkipsTheHead(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.middle(self.embedding(ids))


@wrong("TiedModel")
class GivesProbabilities(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).softmax(-1)


@wrong("TiedModel")
class LastPositionOnly(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids)[..., -1, :]


@wrong("TiedModel")
class DetachesTheHead(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.middle(self.embedding(ids)) @ self.head.weight.detach().T


@wrong("TiedModel")
class DetachesTheLookup(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding(ids).detach()))
