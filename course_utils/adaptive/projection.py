"""Step 5 by projection: learn from the company that a new token keeps where it belongs among the old ones."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import nn

from course_utils.adaptive.initialize import mean_rows
from course_utils.adaptive.tokenizers import Ids, plain_encoder
from course_utils.adaptive.word2vec import word2vec
from course_utils.data.passages import blocks_of_lines
from course_utils.errors import CourseError

DIMENSIONS = 100
MAX_TOKENS = 10_000_000  # word2vec reads no further into a corpus
TOKENS_SEEN = 40_000_000  # over all passes, which bounds the time
HIDDEN, PASSES, BATCH = 256, 30, 256  # of the network; the paper's own are not known to us

Vectors = dict[int, np.ndarray]  # by token id


def word_vectors(texts: Iterable[str], tokenizer: Any, seed: int = 0, min_count: int = 5) -> Vectors:
    """Train word2vec on the tokens of these texts, without those that occur under `min_count` times."""
    encoder, ids = plain_encoder(tokenizer), list[int]()
    for block in blocks_of_lines(texts, 500_000):
        ids += [i for line in encoder.encode_batch_fast(block.split("\n")) for i in line.ids]
        if len(ids) >= MAX_TOKENS:
            break
    text = torch.tensor(ids, dtype=torch.long)
    tokens, text = text[text.bincount()[text] >= min_count].unique(return_inverse=True)
    if not len(tokens):
        return {}
    epochs = min(20, TOKENS_SEEN // len(ids))  # a small corpus needs more passes
    return dict(zip(tokens.tolist(), word2vec(text, DIMENSIONS, epochs, seed).numpy(), strict=True))


def train_vectors(
    domain: Iterable[str],
    base: Iterable[str],
    extended: Any,
    tokenizer: Any,
    seed: int = 0,
    min_count: int = 5,
) -> tuple[Vectors, Vectors]:
    """X_D, on the domain as the extended tokenizer cuts it, and X_S, on the base as the old one does."""
    with ThreadPoolExecutor(2) as pool:
        x_domain = pool.submit(word_vectors, domain, extended, seed, min_count)
        x_base = pool.submit(word_vectors, base, tokenizer, seed + 1, min_count)
        return x_domain.result(), x_base.result()


def _matrix(vectors: Vectors, ids: Iterable[int]) -> np.ndarray:
    return np.array([vectors[i] for i in ids], dtype=np.float64)


def _points(x_domain: Vectors, x_base: Vectors, align: bool) -> np.ndarray:
    """The domain's vectors: as they are, or rotated onto the base's."""
    from scipy.linalg import orthogonal_procrustes

    shared = sorted(x_domain.keys() & x_base.keys())
    if len(shared) <= DIMENSIONS:
        raise CourseError(
            f"the corpora share only {len(shared)} common tokens, and projection needs over "
            f"{DIMENSIONS}. Bring more text, or use --init mean."
        )
    source, target = _matrix(x_domain, shared), _matrix(x_base, shared)
    points = _matrix(x_domain, x_domain)
    if align:
        rotation, _ = orthogonal_procrustes(source - source.mean(0), target - target.mean(0))
        points = (points - source.mean(0)) @ rotation + target.mean(0)
    return points


def project(x_domain: Vectors, x_base: Vectors, weight: torch.Tensor, align: bool = True) -> Vectors:
    """Our way to carry each domain vector into the model's embedding space.

    Two word2vec runs end in unrelated coordinates. So first find the rotation that best lays the domain's
    vectors on the base's (Procrustes), then apply the linear map that best takes the base's to the model's.
    """
    from sklearn.linear_model import Ridge

    points = _points(x_domain, x_base, align)
    embeddings = weight.detach()[list(x_base)].float().cpu().numpy()
    linear_map = Ridge(alpha=1.0).fit(_matrix(x_base, x_base), embeddings)
    return dict(zip(x_domain, linear_map.predict(points), strict=True))


def project_by_network(
    x_domain: Vectors, x_base: Vectors, weight: torch.Tensor, align: bool = False
) -> Vectors:
    """The paper's way: fit a fully connected network on the base's vectors, and apply it to the domain's.

    Our source for the paper names no step that aligns the two.
    """
    points = torch.tensor(_points(x_domain, x_base, align), dtype=torch.float32)
    inputs, rows = torch.tensor(_matrix(x_base, x_base)).float(), weight.detach()[list(x_base)].float().cpu()
    centre, spread, scale = rows.mean(0), rows.std(), DIMENSIONS**0.5  # so that all numbers are near 1
    with torch.random.fork_rng(devices=[]), torch.enable_grad():
        torch.default_generator.manual_seed(0)
        network = nn.Sequential(nn.Linear(DIMENSIONS, HIDDEN), nn.ReLU(), nn.Linear(HIDDEN, rows.shape[1]))
        optimizer = torch.optim.Adam(network.parameters())
        for _ in range(PASSES):
            for batch in torch.randperm(len(rows)).split(BATCH):
                optimizer.zero_grad()
                guesses = network(scale * inputs[batch])
                nn.functional.mse_loss(guesses, (rows[batch] - centre) / spread).backward()
                optimizer.step()
    return dict(zip(x_domain, (centre + spread * network(scale * points)).detach().numpy(), strict=True))


PROJECTIONS: dict[str, Callable[[Vectors, Vectors, torch.Tensor], Vectors]] = {
    "projection": project,
    "network": project_by_network,
}


def projected_rows(
    weight: torch.Tensor, sequences: Sequence[Ids], projected: Vectors, first_id: int
) -> torch.Tensor:
    """The new rows. A token with no vector, such as a prefix that is never a whole word, gets its mean."""
    rows = mean_rows(weight, sequences)
    for i in range(len(sequences)):
        if first_id + i in projected:
            rows[i] = torch.from_numpy(projected[first_id + i])
    return rows
