import torch

from course_utils.adaptive.word2vec import word2vec


def topics(size=60_000):
    """Tokens 0 to 199 keep each other's company, and so do 200 to 399."""
    chance = torch.Generator().manual_seed(0)
    return (
        torch.randint(200, (size // 20, 20), generator=chance) + torch.arange(size // 20)[:, None] % 2 * 200
    ).flatten()


def test_tokens_that_keep_the_same_company_get_like_vectors():
    vectors = word2vec(topics(), 16, epochs=3, seed=0)
    nearest = (vectors @ vectors.T).fill_diagonal_(-1).topk(5).indices
    assert (nearest // 200 == torch.arange(400)[:, None] // 200).all()
    torch.testing.assert_close(vectors.norm(dim=1), torch.ones(400))


def test_the_seed_settles_the_vectors():
    first, again, other = (word2vec(topics(6000), 8, 1, seed) for seed in (1, 1, 2))
    assert first.equal(again) and not first.equal(other)


def test_a_text_too_short_to_learn_from():
    assert word2vec(torch.tensor([0, 1, 0]), 4, 2, 0).isfinite().all()
