"""Step 5 by projection: learn from the company that a new token keeps where it belongs among the old ones."""

import random
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch

from course_utils.adaptive.initialize import mean_rows
from course_utils.adaptive.kinds import Ids, plain_encoder
from course_utils.data.passages import blocks_of_lines
from course_utils.errors import CourseError

DIMENSIONS = 100
MAX_TOKENS = 10_000_000  # word2vec reads no further into a corpus
TOKENS_SEEN = 40_000_000  # over all passes, which bounds the time
RUN = 200  # tokens that word2vec takes as one sentence

Vectors = dict[int, np.ndarray]  # by token id


def word_vectors(texts: Iterable[str], tokenizer: Any, seed: int = 0, min_count: int = 5) -> Vectors:
    """Train word2vec (CBOW) on the tokens of these texts. One thread, so that the seed settles the result."""
    from gensim.models import Word2Vec

    encoder = plain_encoder(tokenizer)
    names = np.array([str(i) for i in range(encoder.get_vocab_size())], dtype=object)
    runs: list[list[str]] = []
    for block in blocks_of_lines(texts, 500_000):
        ids = [i for line in encoder.encode_batch_fast(block.split("\n")) for i in line.ids]
        runs += [names[ids[start : start + RUN]].tolist() for start in range(0, len(ids), RUN)]
        if len(runs) * RUN >= MAX_TOKENS:
            break
    random.Random(seed).shuffle(runs)
    epochs = min(20, TOKENS_SEEN // (RUN * len(runs) + 1))  # a small corpus needs more passes
    model = Word2Vec(
        vector_size=DIMENSIONS, window=2, epochs=epochs, min_count=min_count, workers=1, seed=seed
    )
    model.build_vocab(runs)
    if len(model.wv):
        model.train(runs, total_examples=len(runs), epochs=epochs)
    vectors = model.wv.get_normed_vectors()
    return {int(name): vector for name, vector in zip(model.wv.index_to_key, vectors, strict=True)}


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


def project(x_domain: Vectors, x_base: Vectors, weight: torch.Tensor, align: bool = True) -> Vectors:
    """Carry each domain vector into the model's embedding space.

    Two word2vec runs end in unrelated coordinates. So first find the rotation that best lays the domain's
    vectors on the base's (Procrustes), then apply the linear map that best takes the base's to the model's.
    """
    from scipy.linalg import orthogonal_procrustes
    from sklearn.linear_model import Ridge

    shared = sorted(x_domain.keys() & x_base.keys())
    if len(shared) <= DIMENSIONS:
        raise CourseError(
            f"the corpora share only {len(shared)} common tokens, and projection needs over {DIMENSIONS} "
            "to align them. Bring more text, or use --init mean."
        )
    source, target = _matrix(x_domain, shared), _matrix(x_base, shared)
    points = _matrix(x_domain, x_domain)
    if align:
        rotation, _ = orthogonal_procrustes(source - source.mean(0), target - target.mean(0))
        points = (points - source.mean(0)) @ rotation + target.mean(0)
    embeddings = weight.detach()[list(x_base)].float().cpu().numpy()
    linear_map = Ridge(alpha=1.0).fit(_matrix(x_base, x_base), embeddings)
    return dict(zip(x_domain, linear_map.predict(points), strict=True))


def projected_rows(
    weight: torch.Tensor, sequences: Sequence[Ids], projected: Vectors, first_id: int
) -> torch.Tensor:
    """The new rows. A token with no vector, such as a prefix that is never a whole word, gets its mean."""
    rows = mean_rows(weight, sequences)
    for i in range(len(sequences)):
        if first_id + i in projected:
            rows[i] = torch.from_numpy(projected[first_id + i])
    return rows
