"""Test that each architecture is either adapted and reloaded completely, or refused with the reason."""

import math

import pytest
import torch
import transformers as hf

from course_utils.adaptive import adapt_model, open_model
from course_utils.adaptive.tasks import encoder_decoder
from course_utils.errors import CourseError

IDS = {"bos_token_id": 0, "pad_token_id": 1, "eos_token_id": 2}
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
BART = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "decoder_start_token_id": 0}


def simple(name, sizes=SIZES, spare=0, **settings):
    model = getattr(hf, name)
    return lambda size: model(model.config_class(vocab_size=size + spare, **IDS, **sizes, **settings))


def composite(decoder, more=0):
    def build(size):
        halves = (
            hf.BertConfig(vocab_size=size, **IDS, **SIZES),
            decoder(vocab_size=size + more, **IDS, **SIZES),
        )
        settings = {"decoder_start_token_id": 0, "pad_token_id": 1}
        return hf.EncoderDecoderModel(
            hf.EncoderDecoderConfig.from_encoder_decoder_configs(*halves, **settings)
        )

    return build


def with_vision(image_id):
    def build(size):
        text, vision = hf.LlamaConfig(vocab_size=size + 2, **IDS, **SIZES), hf.CLIPVisionConfig(**SIZES)
        config = hf.LlavaConfig(text_config=text, vision_config=vision, image_token_index=image_id(size))
        return hf.LlavaForConditionalGeneration(config)

    return build


SUPPORTED = {
    "two BERTs": (composite(hf.BertConfig), "encoder-decoder"),
    "BERT and GPT-2": (composite(hf.GPT2Config), "encoder-decoder"),
    "a bias in a buffer": (simple("BartForConditionalGeneration", BART), "encoder-decoder"),
    "unshared embeddings": (
        simple("MarianMTModel", BART, share_encoder_decoder_embeddings=False),
        "encoder-decoder",
    ),
    "a nested config": (with_vision(lambda size: 3), "decoder"),
    "an untied head with a bias": (simple("PhiForCausalLM"), "decoder"),
    "a padded matrix": (simple("LlamaForCausalLM", spare=100), "decoder"),
    "scaled embeddings": (simple("GemmaForCausalLM", num_key_value_heads=2), "decoder"),
    "a transposed head": (simple("MobileBertForMaskedLM", embedding_size=8), "masked-word model"),
    "two heads": (simple("BertForPreTraining"), "masked-word model"),
    "as many positions as tokens": (
        lambda size: simple("BertForMaskedLM", max_position_embeddings=size)(size),
        "masked-word model",
    ),
}
REFUSED = {
    "two vocabularies": (composite(hf.BertConfig, more=8), "one vocabulary"),
    "a special id in the padding": (with_vision(lambda size: size + 1), "image_token_index"),
    "images": (lambda _: hf.ViTModel(hf.ViTConfig(**SIZES)), "reads pixel_values"),
    "no vocabulary": (lambda _: hf.CanineModel(hf.CanineConfig(**SIZES)), "cannot be resized"),
    "another kind of output": (simple("DPRQuestionEncoder"), "could not be run on text alone"),
}


@torch.no_grad()
def logits(model, tokenizer, text):
    ids = torch.tensor([tokenizer.encode(text)])
    return model(ids, **({"decoder_input_ids": ids} if model.config.is_encoder_decoder else {}))[0]


@pytest.mark.parametrize("name", SUPPORTED)
def test_it_is_trained_and_loads_whole(name, saved_small, small_tokenizer, prose, tmp_path, monkeypatch):
    monkeypatch.setattr(encoder_decoder, "GENERATED_TOKENS", 3)
    (build, task), (domain, base) = SUPPORTED[name], prose
    folder = saved_small(build)
    result = adapt_model(domain[:100], base[:30], folder, tokens=12, steps=2, tolerance=math.inf)
    result.save(tmp_path / "out")
    old, first = open_model(folder), result.first_id
    new, report = type(old).from_pretrained(tmp_path / "out", output_loading_info=True)
    assert result.task_name == task and not any(report.values())

    before, after = (logits(model, small_tokenizer, base[0]) for model in (old, new))
    torch.testing.assert_close(after[..., :first], before[..., :first])
    assert after.shape[-1] == max(first + 12, before.shape[-1])
    text = small_tokenizer.decode([piece for token in result.tokens for piece in token])
    assert max(result.tokenizer.encode(text)) >= first
    torch.testing.assert_close(*(logits(model, result.tokenizer, text) for model in (new, result.model)))
    weight = new.get_input_embeddings().weight
    assert not torch.allclose(weight[first], weight[list(next(iter(result.tokens)))].mean(0))


@pytest.mark.parametrize("name", REFUSED)
def test_it_is_refused_with_the_reason(name, saved_small, prose):
    build, reason = REFUSED[name]
    with pytest.raises(CourseError, match=reason):
        adapt_model(*prose, saved_small(build), tokens=12)


def test_a_bias_in_a_buffer_gets_the_mean_too(saved_small, prose):
    folder = saved_small(simple("BartForConditionalGeneration", BART))
    result = adapt_model(*prose, folder, tokens=1, init="mean", held_out=[])
    (pieces,), (bias,) = result.tokens, result.model.final_logits_bias
    assert bias[-1] == bias[list(pieces)].mean() != 0
