"""Test our implementation of word2vec."""

import torch

from course_utils.adaptive.training.word2vec import word2vec


def topics(size=60_000):
    """Return a text in which tokens 0 to 199 occur together, and so do tokens 200 to 399."""
    generator = torch.Generator().manual_seed(0)
    return (
        torch.randint(200, (size // 20, 20), generator=generator)
        + torch.arange(size // 20)[:, None] % 2 * 200
    ).flatten()


def test_tokens_with_similar_contexts_get_similar_vectors():
    vectors = word2vec(topics(), 16, epochs=3, seed=0)
    nearest = (vectors @ vectors.T).fill_diagonal_(-1).topk(5).indices
    assert (nearest // 200 == torch.arange(400)[:, None] // 200).all()
    torch.testing.assert_close(vectors.norm(dim=1), torch.ones(400))


def test_the_seed_determines_the_vectors():
    first, again, other = (word2vec(topics(6000), 8, 1, seed) for seed in (1, 1, 2))
    assert first.equal(again) and not first.equal(other)


def test_a_text_too_short_to_learn_from():
    assert word2vec(torch.tensor([0, 1, 0]), 4, 2, 0).isfinite().all()
