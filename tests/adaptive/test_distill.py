"""Test that distillation fits the new embeddings, and nothing else."""

import pytest
import torch
import transformers

from course_utils.adaptive import adapt_model, open_model, open_tokenizer
from course_utils.adaptive.training import distill
from course_utils.errors import CourseError
from course_utils.models import DISTILGPT2, DISTILROBERTA

pytestmark = pytest.mark.downloads

TEXTS = [
    f"the {a} has hypoplasia of the {b} femur" for a in ("child", "man", "cat") for b in ("left", "right")
]


@pytest.mark.parametrize("name", [DISTILROBERTA, DISTILGPT2])
def test_on_unseen_text_states_come_nearer_to_the_old_ones_than_with_the_mean(base, name):
    old, tokenizer, text = open_model(name), open_tokenizer(name), " We saw mild hypoplasia in one hand."
    pieces = tokenizer.encode(" hypoplasia", add_special_tokens=False)
    start = tokenizer.encode(text).index(pieces[0])

    def states(model, its_tokenizer):
        return model.base_model(**its_tokenizer(text, return_tensors="pt")).last_hidden_state[0]

    span, errors = states(old, tokenizer)[start : start + len(pieces)], {}
    for init in ("mean", "distill"):
        result = adapt_model(TEXTS, base, name, init=init, score="frequency", held_out=[])
        target = span[-1] if name == DISTILGPT2 else span.mean(0)
        errors[init] = (states(result.model, result.tokenizer)[start] - target).norm()
    assert errors["distill"] < 0.8 * errors["mean"]


@pytest.mark.parametrize("family", ["bert", "gpt2"])
def test_only_the_new_embeddings_are_fitted_and_repeatably(tiny_model, base, family):
    first, again, mean = (
        adapt_model(TEXTS, base, tiny_model(family), init=init, score="frequency", held_out=[]).model
        for init in ("distill", "distill", "mean")
    )
    weights = [model.get_input_embeddings().weight for model in (first, again, mean)]
    assert torch.equal(weights[0], weights[1]) and not torch.equal(weights[0], weights[2])
    before, after = open_model(tiny_model(family)).state_dict(), first.state_dict()
    assert all(torch.equal(after[name][: len(value)], value) for name, value in before.items())
    assert all(parameter.requires_grad for parameter in first.parameters())


def test_snippets_are_drawn_from_the_whole_corpus(tokenizer_of):
    tokenizer = tokenizer_of("gpt2")
    first_id = tokenizer.encode(" gazed")[0]
    [snippets] = distill.find_snippets(
        ["I gazed"] * 200 + ["so he then gazed at it all"] * 200, tokenizer, first_id, seed=0
    )
    assert len(snippets) == distill.PASSES
    texts = {tokenizer.decode(list(snippet)) for snippet in snippets}
    assert "I gazed" in texts and any("then" in text for text in texts)
    assert all(first_id in snippet and len(snippet) <= distill.CONTEXT_TOKENS + 1 for snippet in snippets)


def test_an_encoder_decoder_is_refused():
    config = transformers.T5Config(vocab_size=9, d_model=4, d_ff=4, d_kv=2, num_layers=1, num_heads=1)
    with pytest.raises(CourseError, match="--init mean"):
        distill.copy_first_layers(transformers.T5Model(config))
