"""Test the weights of a saved and reloaded model, and each way to initialize new embeddings."""

import json
import shutil

import numpy as np
import pytest
import torch
import transformers
from scipy.stats import ortho_group

from course_utils.adaptive import (
    adapt_model,
    open_model,
    project,
    project_by_network,
    projected_rows,
    random_rows,
)
from course_utils.errors import CourseError


def means(tensor, sequences):
    return torch.stack([sum(tensor[i] for i in sequence) / len(sequence) for sequence in sequences])


@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("roberta", {}),
        ("bert", {}),
        ("gpt2", {}),
        ("roberta", {"tie_word_embeddings": False}),
        ("bert", {"tie_word_embeddings": False}),
        ("gpt2", {"tie_word_embeddings": False}),
        ("bert", {"architecture": "BertForSequenceClassification"}),
        ("bert", {"architecture": "BertModel"}),
        ("bert", {"architecture": "BertForPreTraining"}),
    ],
    ids=str,
)
def test_old_weights_stay_and_new_embeddings_are_means(adapted, family, settings):
    before, after, result = adapted(family, **settings)
    old = open_model(before)
    new, report = type(old).from_pretrained(after, output_loading_info=True)
    assert not any(report.values())
    size, weights = result.first_id, new.state_dict()
    for name, tensor in old.state_dict().items():
        assert torch.equal(weights[name][: len(tensor)], tensor), name
        if len(tensor) == size:
            torch.testing.assert_close(weights[name][size:], means(tensor, result.tokens))
    assert new.num_parameters() - old.num_parameters() == result.parameters_added
    if (head := new.get_output_embeddings()) is not None:
        assert (head.weight is new.get_input_embeddings().weight) == settings.get("tie_word_embeddings", True)
    ids = torch.tensor([[100, len(result.tokenizer) - 1]])
    assert transformers.AutoModel.from_pretrained(after)(ids).last_hidden_state.isfinite().all()


@pytest.mark.parametrize("family", ["t5", "gpt2", "bert"])
def test_an_untied_head_survives_a_config_that_calls_it_tied(tiny_model, domain, base, tmp_path, family):
    """Keep a head like Flan-T5's untied, although its config is always read as tied."""
    folder = shutil.copytree(tiny_model(family), tmp_path / "before")
    old = open_model(str(folder))
    head = old.get_output_embeddings()
    head.weight = torch.nn.Parameter(torch.randn_like(head.weight))
    old.save_pretrained(folder)
    result = adapt_model(domain[:300], base, str(folder), init="mean", tokens=20, held_out=[])
    result.save(tmp_path / "after")
    new = open_model(str(tmp_path / "after"))
    config = json.loads((tmp_path / "after/config.json").read_text())
    assert config["tie_word_embeddings"] == (family == "bert")  # whose two biases are still one
    for own in ("get_input_embeddings", "get_output_embeddings"):
        before, after = (getattr(model, own)().weight for model in (old, new))
        assert torch.equal(after[: len(before)], before)
        torch.testing.assert_close(after[len(before) :], means(before, result.tokens))


def test_old_tokens_keep_their_logits(adapted):
    before, after, result = adapted("roberta")
    ids = torch.tensor([[0, 133, 50264, 2]])
    old, new = open_model(before)(ids).logits, open_model(str(after))(ids).logits
    assert new.shape[-1] == len(result.tokenizer)
    torch.testing.assert_close(new[..., : result.first_id], old)


def test_rows_that_pad_the_matrix_are_used_first(adapted):
    before, after, result = adapted("gpt2", spare_rows=47)
    old, new = (open_model(str(folder)).get_input_embeddings().weight for folder in (before, after))
    assert torch.equal(new[:50257], old[:50257])
    torch.testing.assert_close(new[50257:], means(old, result.tokens))
    assert result.parameters_added == 8 * (len(result.tokens) - 47)


def test_a_pooler_in_the_checkpoint_survives(tiny_model, domain, base, tmp_path):
    # As on the hub: the weights of pretraining, under the name of the masked-word class.
    folder = tiny_model("bert", "BertForPreTraining", hidden_dropout_prob=0.2)
    config = transformers.AutoConfig.from_pretrained(folder)
    config.architectures = ["BertForMaskedLM"]
    config.save_pretrained(folder)
    adapt_model(domain, base, folder, init="mean", tokens=5, held_out=[]).save(tmp_path / "out")
    old, new = (transformers.AutoModel.from_pretrained(path).pooler for path in (folder, tmp_path / "out"))
    assert torch.equal(new.dense.weight, old.dense.weight)


def test_a_model_with_too_few_embeddings_is_refused(tiny_model, domain, base):
    with pytest.raises(CourseError, match="30,521 embeddings, but its tokenizer has 30,522"):
        adapt_model(domain, base, tiny_model("bert", spare_rows=-1), init="mean", held_out=[])


def test_random_rows_are_seeded_and_small():
    weight = torch.ones(3, 50, dtype=torch.float64)
    rows = random_rows(weight, 200, seed=1)
    assert (rows.shape, rows.dtype) == ((200, 50), torch.float64)
    assert rows.std().item() == pytest.approx(0.02, rel=0.05)
    assert torch.equal(rows, random_rows(weight, 200, seed=1))
    assert not torch.equal(rows, random_rows(weight, 200, seed=2))


def test_projection_recovers_a_hidden_embedding_only_when_aligned():
    random = np.random.default_rng(0)
    points = random.normal(size=(1001, 100))
    truth = points @ random.normal(size=(100, 16)) + 3
    x_base = dict(enumerate(points[:1000]))
    x_domain = dict(enumerate(points @ ortho_group.rvs(100, random_state=0) + 1))
    weight = torch.tensor(truth[:1000])
    assert np.abs(project(x_domain, x_base, weight)[1000] - truth[1000]).max() < 0.1
    assert np.abs(project(x_domain, x_base, weight, align=False)[1000] - truth[1000]).max() > 5


def test_the_network_learns_the_map_and_by_default_aligns_nothing():
    random = np.random.default_rng(0)
    points = random.normal(size=(4100, 100)) / 10
    truth = points @ random.normal(size=(100, 16)) + 3
    x_base, weight = dict(enumerate(points[:4000])), torch.tensor(truth[:4000])
    rotated = dict(enumerate(points @ ortho_group.rvs(100, random_state=0)))

    def error(x_domain, **options):
        projected = project_by_network(x_domain, x_base, weight, **options)
        return np.mean([(projected[i] - truth[i]) ** 2 for i in range(4000, 4100)])

    assert error(dict(enumerate(points))) < 0.05 and error(rotated, align=True) < 0.05
    assert error(rotated) > 1


def test_a_token_with_no_vector_gets_its_mean():
    weight = torch.tensor([[0.0], [2.0]])
    assert projected_rows(weight, [(0, 1), (1, 0)], {3: np.array([9.0])}, 2).tolist() == [[1.0], [9.0]]


@pytest.mark.parametrize("method", ["projection", "network"])
def test_projection_from_text_is_repeatable(tiny_model, domain, method):
    texts = domain[:300]
    runs = [
        adapt_model(texts, domain[300:600], tiny_model("bert"), init=init, held_out=[])
        for init in (method, method, "mean")
    ]
    first, second, mean = (run.model.get_input_embeddings().weight for run in runs)
    assert torch.equal(first, second)
    assert 0 < runs[0].projected == (first != mean).any(dim=1).sum()


@pytest.mark.parametrize("repeats", [1, 30])
def test_projection_says_when_there_is_too_little_text(tiny_model, domain, base, repeats):
    with pytest.raises(CourseError, match="Bring more text"):
        adapt_model(domain[:50], base[:repeats], tiny_model("bert"), init="projection", held_out=[])
