"""Test that the default trains a model, and returns it only if held-out text shows it within tolerance."""

import json
import math
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
import torch
import transformers
from huggingface_hub import ModelCard
from typer.testing import CliRunner

from course_utils.adaptive import OutsideTolerance, adapt_model, open_model
from course_utils.adaptive.evaluation.degradation import Baseline
from course_utils.adaptive.evaluation.generation import Continuation, GenerationCheck
from course_utils.adaptive.tasks.decoder import Decoder
from course_utils.cli import app
from course_utils.errors import CourseError


@pytest.fixture(scope="module")
def decoder(saved_small):
    sizes = {"n_embd": 16, "n_layer": 1, "n_head": 2, "bos_token_id": 0, "eos_token_id": 2}
    return saved_small(lambda n: transformers.GPT2LMHeadModel(transformers.GPT2Config(vocab_size=n, **sizes)))


@pytest.fixture(scope="module")
def embedder(saved_small):
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    return saved_small(lambda n: transformers.BertModel(transformers.BertConfig(vocab_size=n, **sizes)))


@pytest.fixture
def adapt(prose, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in zip(("domain.txt", "base.txt"), prose, strict=True):
        Path(name).write_text("\n".join(lines))
    usual = ["adapt", "--domain", "domain.txt", "--base", "base.txt", "--out", "out"]
    return lambda model, *options: CliRunner().invoke(app, [*usual, "--model", model, *options])


def contents(folder):
    return {file.name: file.read_bytes() for file in Path(folder).iterdir()}


def test_the_default_trains_and_reports_its_tolerance(adapt, decoder):
    result = adapt(decoder)
    assert result.exit_code == 0, result.output
    summary = json.loads(Path("out/summary.json").read_text())
    assert summary["teaching"]["steps"] > 0 and summary["warnings"] == []
    assert [score["new"] <= 1.01 * score["old"] for score in summary["harm"]] == [True, True]
    assert result.stdout.count("tolerance 1%") == 2 and "100%" in result.stderr


@pytest.mark.parametrize("named", [{}, {"score": "frequency"}, {"init": "mean"}, {"inside_words": False}])
def test_a_decoder_merges_inside_words_unless_word_starts_are_asked_for(decoder, prose, named):
    assert adapt_model(*prose, decoder, steps=1, held_out=[], **named).inside_words == (not named)


def test_fewer_tokens_are_kept_until_the_model_passes(embedder, prose, tmp_path):
    full = adapt_model(*prose, embedder, steps=4, tolerance=math.inf)
    tolerance = 0.8 * full.quality.rounds[0].worst.degradation
    fewer = adapt_model(*prose, embedder, steps=4, tolerance=tolerance)
    assert 0 < len(fewer.tokens) <= len(full.tokens) // 2 and fewer.savings.share < full.savings.share
    assert list(fewer.tokens) == list(full.tokens)[: len(fewer.tokens)]
    assert [validation.passes for validation in fewer.quality.rounds][-2:] == [False, True]
    assert all(measured.degradation <= tolerance for measured in fewer.harm)
    assert fewer.training.steps == 4 + len(fewer.quality.rounds[1:])
    fewer.save(tmp_path / "out")
    assert open_model(str(tmp_path / "out")).config.vocab_size == len(fewer.tokenizer)
    assert fewer.parameters_added == 16 * len(fewer.tokens)


def test_with_no_tolerable_model_the_earlier_result_is_untouched(adapt, embedder):
    assert adapt(embedder, "--init", "mean").exit_code == 0
    before = contents("out")
    for out in ("out", "new/model"):
        result = adapt(embedder, "--tolerance", "0.001", "--steps", "2", "--overwrite", "--out", out)
        assert result.exit_code == 2 and "within the tolerance of 0.001%" in result.stderr
    assert contents("out") == before
    assert {path.name for path in Path().iterdir()} == {"domain.txt", "base.txt", "out"}


def test_the_test_set_is_read_once_and_can_reject_the_model(decoder, prose, monkeypatch):
    measure, calls = Baseline.measure, []

    def fails_the_second_time(baseline, *arguments):
        if baseline.corpus == "domain":
            calls.append(baseline)
        return replace(measure(baseline, *arguments), is_large=len(calls) == 2)

    monkeypatch.setattr(Baseline, "measure", fails_the_second_time)
    with pytest.raises(OutsideTolerance, match="failed on the test set"):
        adapt_model(*prose, decoder, steps=1, tolerance=50)
    validation, test = (set(baseline.passages) for baseline in calls)
    assert validation and test and not validation & test


def test_a_decoder_that_gives_nan_or_repeats_a_token_is_not_returned(decoder, prose, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(CourseError, match=r"nan%|non-finite"):
        patch.setattr(
            "course_utils.adaptive.training.trainer.mean_rows",
            lambda weight, new: torch.full((len(new), 16), torch.nan),
        )
        adapt_model(*prose, decoder, steps=1)
    monkeypatch.setattr(GenerationCheck, "compare", lambda *_: (Continuation("", "", "", True),))
    with pytest.raises(OutsideTolerance, match="over and over"):
        adapt_model(*prose, decoder, steps=1)


@pytest.mark.parametrize("is_named", [False, True])
def test_held_out_text_neither_chooses_nor_trains(decoder, prose, monkeypatch, is_named):
    """Leave out the text that the user names as held out, even if it also occurs in the corpora."""
    domain, base = prose
    ending = [f"{line} the vyxqj" for line in domain[:20]]
    measured, trained, loss, record = set(), set(), Decoder.loss, Baseline.__init__
    monkeypatch.setattr(Decoder, "loss", lambda task, texts: trained.update(texts) or loss(task, texts))
    monkeypatch.setattr(Baseline, "__init__", lambda *given: measured.update(given[3]) or record(*given))
    corpora = (["\r\n".join(ending + domain)], ending + base) if is_named else (domain + ending, base)
    result = adapt_model(*corpora, decoder, held_out=ending if is_named else None)
    assert not any("vy" in result.tokenizer.decode(list(token)) for token in result.tokens)
    assert set(ending) < measured and len(trained) > 300 and not measured & trained


@pytest.mark.parametrize(
    ("held_out", "cause"),
    [(["a zorbulin"] * 9, "too little domain text"), (["a dose"] * 20, "do not shorten the held-out text")],
)
def test_a_model_that_cannot_be_checked_is_not_returned(decoder, prose, held_out, cause):
    with pytest.raises(CourseError, match=cause):
        adapt_model(*prose, decoder, held_out=held_out)


@pytest.mark.parametrize("budget", [["--steps", "3"], ["--teach", "--teach-minutes", "0.005"]])
def test_the_seed_determines_the_weights(adapt, decoder, budget):
    weights = []
    for seed in "001":
        assert "3 steps" in adapt(decoder, *budget, "--seed", seed, "--tolerance", "50", "--overwrite").stdout
        weights.append(contents("out")["model.safetensors"])
    assert weights[0] == weights[1] != weights[2]


def test_the_mean_by_name_is_the_papers_method_on_the_whole_corpus(embedder, prose):
    domain, base = prose[0] + ["the vyxqj"] * 9, prose[1]
    measured, plain = (adapt_model(domain, base, embedder, init="mean", held_out=text) for text in (None, []))
    assert measured.tokens == plain.tokens and measured.tokenizer.tokenize(" vyxqj") == ["Ġvyxqj"]
    assert all(
        found.score == found.p_domain * math.log(found.p_domain / found.p_base)
        for found in plain.tokens.values()
    )
    weight = measured.model.get_input_embeddings().weight
    assert torch.equal(
        weight[measured.first_id :], torch.stack([weight[list(s)].mean(0) for s in plain.tokens])
    )
    assert measured.training is None and "outside its tolerance" in measured.warnings[0]


CARD = (
    "---\nlicense: mit\nmodel-index:\n- name: old\n  results: []\nlanguage: fr\n---\n# Modèle\n\n---\nEnd.\n"
)


@pytest.mark.parametrize("card", [None, "# Modèle\n\n---\nEnd.", CARD, "\ufeff" + CARD.replace("\n", "\r\n")])
def test_the_card_says_that_the_model_was_adapted(decoder, prose, tmp_path, card):
    folder = Path(shutil.copytree(decoder, tmp_path / "mine"))
    if card:
        (folder / "README.md").write_bytes(card.encode())
    result = adapt_model(*prose, str(folder), steps=1)
    result.save(tmp_path / "out")
    written = ModelCard.load(tmp_path / "out/README.md")
    assert written.text.strip().startswith("# Adapted model\n\nThis model was adapted from `mine`")
    assert f"{len(result.tokens)} new tokens" in written.text and str(result.harm[0]) in written.text
    assert written.text.endswith("# Modèle\n\n---\nEnd.\n") == bool(card)
    assert written.data.to_dict() == ({"license": "mit", "language": "fr"} if "mit" in (card or "") else {})
