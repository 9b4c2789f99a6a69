"""Assignment 03: `TiedModel`."""

import copy
from functools import partial

import torch
from torch import Tensor, nn

from autograder.answers import valid, wrong

is_wrong, is_valid = partial(wrong, "TiedModel"), valid("TiedModel")


@is_valid
class EmbeddingTakesTheHead(nn.Module):
    def __init__(self, vocab_size: int, dim: int, body: nn.Module) -> None:
        super().__init__()
        self.head = nn.Linear(dim, vocab_size, bias=False)
        self.embedding = nn.Embedding(vocab_size, dim)
        self.embedding.weight = self.head.weight
        self.middle = body
        self.adjust()

    def adjust(self) -> None:
        """Do nothing. Each wrong subclass makes its mistake here."""

    def forward(self, ids: Tensor) -> Tensor:
        return self.middle(self.embedding(ids)) @ self.head.weight.T


@is_valid
class SmallStart(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        nn.init.normal_(self.embedding.weight, std=0.02)


@is_wrong("untied")
class Untied(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight = nn.Parameter(self.head.weight.detach() + 1)


@is_wrong("copied")
class Copied(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight = nn.Parameter(self.embedding.weight.detach().clone())


@is_wrong("copied")
class SharesOnlyMemory(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight = nn.Parameter(self.embedding.weight.data)


@is_wrong("copied")
class Transposed(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight = nn.Parameter(self.embedding.weight.T)


@is_wrong("not-a-parameter")
class AssignsATensor(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight = self.embedding.weight.T


@is_wrong("not-a-parameter")
class AssignsTheLayer(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight = self.embedding  # type: ignore[assignment]


@is_wrong("no-head")
class AssignsATensorToTheLayer(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head = self.embedding.weight.T  # type: ignore[assignment]


@is_wrong("no-head")
class AssignsToTheLayer(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head = self.embedding.weight  # type: ignore[assignment]


@is_wrong("writes-into-parameter")
class CopiesInPlace(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.weight.copy_(self.embedding.weight)


@is_wrong("no-head")
class HeadIsTheEmbedding(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head = self.embedding  # type: ignore[assignment]


@is_wrong("no-head")
class NoHead(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        del self.head


@is_wrong("no-embedding")
class AnotherName(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.embed = self.embedding
        del self.embedding


@is_wrong("wrong-size", "swapped")
class SwapsTheSizes(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.embedding = nn.Embedding(self.head.in_features, self.head.out_features)
        self.head.weight = self.embedding.weight


@is_wrong("bias")
class WithABias(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.bias = nn.Parameter(self.head.weight.new_zeros(len(self.head.weight)))


@is_wrong("frozen")
class Frozen(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.requires_grad_(False)


@is_wrong("more-parameters")
class WithANorm(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.norm = nn.LayerNorm(self.head.in_features)


@is_wrong("body-not-owned")
class HidesTheBody(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        object.__setattr__(self, "middle", self._modules.pop("middle"))


@is_wrong("body-not-owned")
class CopiesTheBody(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.middle = copy.deepcopy(self.middle)


@is_wrong("no-input")
class CallsTheBodyAtOnce(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.middle = self.middle()


@is_wrong("layer.id-zero")
class PadsIdZero(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.embedding.padding_idx = 0


@is_wrong("layer-for-tensor")
class IndexesTheLayer(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding[ids]))  # type: ignore[index]


@is_wrong("ids-and-vectors")
class EmbedsTwice(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding(self.embedding(ids))))


@is_wrong("no-forward")
class NoForward(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return nn.Module.forward(self, ids)


@is_wrong("skips-body")
class SkipsTheBody(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.embedding(ids))


@is_wrong("skips-head")
class SkipsTheHead(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.middle(self.embedding(ids))


@is_wrong("skips-head")
class OnlyEmbeds(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.embedding(ids)


@is_wrong("body-misplaced")
class BodyLast(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.middle(self.head(self.embedding(ids)))


@is_wrong("extra-step")
class BodyTwice(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.middle(self.embedding(ids))))


@is_wrong("extra-step")
class Residual(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        vectors = self.embedding(ids)
        return self.head(vectors + self.middle(vectors))


@is_wrong("scores.scaled")
class ScalesUp(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding(ids) * self.head.in_features**0.5))


@is_wrong("scores.scaled")
class ScalesDown(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids) / self.head.in_features**0.5


@is_wrong("scores.softmax", "needless-softmax")
class GivesProbabilities(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).softmax(-1)


@is_wrong("scores.softmax", "needless-softmax")
class GivesLogProbabilities(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).log_softmax(-1)


@is_wrong("scores.activation", "needless-call")
class ReluOnTheScores(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).relu()


@is_wrong("scores.activation", "needless-call")
class ReluOnTheVectors(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding(ids)).relu())


@is_wrong("scores.best-token")
class BestToken(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).argmax(-1)


@is_wrong("scores.positions")
class LastPositionOnly(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids)[..., -1, :]


@is_wrong("scores.positions")
class LastPositionOfABatch(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding(ids))[:, -1])


@is_wrong("scores.positions")
class DropsTheLastPosition(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids)[..., :-1, :]


@is_wrong("scores.positions")
class PoolsPositions(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding(ids)).mean(-2))


@is_wrong("scores.positions")
class PoolsDimensionOne(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding(ids)).mean(1))


@is_wrong("scores.columns", "transpose")
class NoTranspose(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.middle(self.embedding(ids)) @ self.embedding.weight


@is_wrong("not-sequences", "needless-call")
class MergesSequences(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids.flatten()).reshape(*ids.shape, -1)


@is_wrong("not-sequences")
class TokenByToken(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids[..., None])[..., 0, :]


@is_wrong("layer.flattens")
class Flattens(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).reshape(-1, self.head.out_features)


@is_wrong("layer.squeezes", "bare-squeeze", "needless-call")
class Squeezes(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).squeeze()


@is_wrong("layer.fixed-rank")
class TwoDimensionsOnly(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        rows, length = ids.shape
        return super().forward(ids).reshape(rows, length, -1)


@is_wrong("layer.no-gradient", "needless-call")
class DetachesTheScores(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).detach()


@is_wrong("head-detached", "needless-call")
class DetachesTheHead(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.middle(self.embedding(ids)) @ self.head.weight.detach().T


@is_wrong("lookup-detached", "needless-call")
class DetachesTheLookup(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding(ids).detach()))


@is_wrong("lookup-detached")
class BodyWithoutGradients(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        with torch.no_grad():
            vectors = self.middle(self.embedding(ids))
        return self.head(vectors)


@is_wrong("bias")
class AssignsFalseToTheBias(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.head.bias = False  # type: ignore[assignment]


@is_wrong("changes-body")
class Unfreezes(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.requires_grad_()


@is_wrong("frozen", "changes-body")
class FreezesTheBody(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.middle.requires_grad_(False)


@is_wrong("changes-body")
class StartsTraining(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        self.train()


@is_wrong("changes-body")
class InitializesTheBody(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=0.02)


@is_wrong("changes-body")
class EvaluatesTheBody(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        self.middle.eval()
        return super().forward(ids)


@is_wrong("extra-step")
class NormalizesTheVectors(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        vectors = self.middle(self.embedding(ids))
        return self.head(nn.functional.layer_norm(vectors, vectors.shape[-1:]))


@is_wrong("layer.squeezes", "needless-call")
class SqueezesTheVocabulary(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return super().forward(ids).squeeze(-1)


@is_wrong("not-sequences", "needless-call")
class PositionsFirst(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(self.embedding(ids).transpose(0, -2)).transpose(0, -2))


@is_wrong("body-misplaced")
class BodyFirst(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.embedding(self.middle(ids)))


@is_wrong("skips-embedding")
class SkipsTheEmbedding(EmbeddingTakesTheHead):
    def forward(self, ids: Tensor) -> Tensor:
        return self.head(self.middle(ids))


@is_wrong("extra-step")
class LimitsTheNorm(EmbeddingTakesTheHead):
    def adjust(self) -> None:
        nn.init.normal_(self.embedding.weight)
        self.embedding.max_norm = 1
