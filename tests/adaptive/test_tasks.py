"""Test that each task measures degradation, and that training lowers it and changes no old weight."""

import json
import math
from collections import Counter

import numpy as np
import pytest
import torch
import transformers
from typer.testing import CliRunner

from course_utils.adaptive import adapt_model, mean_rows, open_model, open_tokenizer
from course_utils.adaptive.evaluation.held_out import SplitCorpus, line_hashes
from course_utils.adaptive.evaluation.sampling import sample_text
from course_utils.adaptive.models.runtime import prepare_to_run
from course_utils.adaptive.tasks import detect_task
from course_utils.adaptive.tasks.base import ModelTask
from course_utils.adaptive.tasks.classifier import Classifier, Tagger
from course_utils.adaptive.training import loop
from course_utils.cli import app
from course_utils.data import hpo_documents
from course_utils.models import DISTILGPT2

pytestmark = pytest.mark.downloads

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
T5 = "google-t5/t5-small"
HELD_OUT = hpo_documents(held_out=True)[:6]
MODELS = {
    "decoder": ("gpt2", {}),
    "decoder, untied": ("gpt2", {"tie_word_embeddings": False, "spare_rows": 900}),
    "masked-word model": ("bert", {}),
    "classifier": ("bert", {"architecture": "BertForSequenceClassification"}),
    "classifier, one score": ("bert", {"architecture": "BertForSequenceClassification", "num_labels": 1}),
    "classifier, no padding": ("gpt2", {"architecture": "GPT2ForSequenceClassification"}),
    "tagger": ("bert", {"architecture": "BertForTokenClassification"}),
    "embedder": ("bert", {"architecture": "BertModel"}),
    "embedder, another head": ("bert", {"architecture": "BertForQuestionAnswering"}),
    "encoder-decoder": ("t5", {}),
}


@pytest.fixture(autouse=True)
def small_samples(monkeypatch):
    for task in (ModelTask, Classifier, Tagger):
        monkeypatch.setattr(task, "sample_tokens", 1000)


@pytest.mark.parametrize("case", MODELS)
def test_training_lowers_the_loss_and_changes_only_new_embeddings(
    tiny_model, domain, base, case, monkeypatch
):
    family, settings = MODELS[case]
    folder, texts = tiny_model(family, **settings), domain[8:20]
    result = adapt_model(
        texts, base, folder, init="mean", tokens=20, min_count=2, score="frequency", held_out=HELD_OUT
    )
    assert result.task_name == case.partition(",")[0] and not result.quality.why_unmeasured
    assert [measured.text for measured in result.harm] == ["domain", "general"]
    assert all(math.isfinite(measured.new) and measured.passages for measured in result.harm)

    task = detect_task(result.model, open_tokenizer(folder))
    task.switch_to(result.model, result.tokenizer, list(result.tokens))
    monkeypatch.setattr(loop, "LEARNING_RATE", 0.02)
    passages = [text[:80] for text in texts]
    before, config = (
        {name: tensor.clone() for name, tensor in result.model.state_dict().items()},
        result.model.config.to_dict(),
    )

    def loss():
        with prepare_to_run(task.model):
            return task.loss(list(filter(task.is_affected, passages))).item()

    untrained = loss()
    assert loop.train_embeddings(task, passages, 100, 0, lambda share: None).steps == loop.MAX_EPOCHS
    assert loss() < untrained
    new = slice(result.first_id, len(result.tokenizer))
    for name, tensor in result.model.state_dict().items():
        if tensor.ndim == 2 and len(tensor) >= new.stop:
            assert not torch.equal(tensor[new], before[name][new]), name
            before[name][new] = tensor[new]
        assert torch.equal(tensor, before[name]), name
    assert result.model.config.to_dict() == config
    assert all(parameter.requires_grad for parameter in result.model.parameters())


def test_bits_per_byte_are_those_of_the_saved_models(tiny_model, domain, base, tmp_path):
    text, folder = "Hypoplasia of the crème, an abnormality of the kidney.", tiny_model("gpt2")
    result = adapt_model(domain, base, folder, tokens=300, score="frequency", init="random", held_out=[text])
    result.save(tmp_path / "out")
    expected = []
    for saved in (folder, tmp_path / "out"):
        ids = torch.tensor([[50256, *transformers.AutoTokenizer.from_pretrained(saved).encode(text)]])
        loss = transformers.AutoModelForCausalLM.from_pretrained(saved)(ids, labels=ids).loss.item()
        expected.append(loss * (ids.numel() - 1) / math.log(2) / len(text.encode()))
    stored = json.loads((tmp_path / "out/summary.json").read_text())["harm"][0]
    assert expected[0] != expected[1]
    assert [stored["old"], stored["new"]] == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(("shared", "degradation"), [(0.0, 0.01), (3.0, 0.04)])
def test_an_embedders_degradation_depends_on_how_far_apart_it_puts_texts(tiny_model, shared, degradation):
    folder = tiny_model("bert", "BertModel")
    task = detect_task(open_model(folder), open_tokenizer(folder))
    vectors = list(torch.cat([torch.eye(4), torch.full((4, 1), shared)], dim=1))  # cosines of 0, or of 0.9
    assert task.degradation(np.array(1.0), np.array(0.99), vectors) == pytest.approx(degradation, rel=1e-4)


def test_a_model_that_writes_nan_is_outside_its_tolerance(tiny_model, domain, base, monkeypatch, tmp_path):
    monkeypatch.setattr(
        "course_utils.adaptive.training.trainer.mean_rows",
        lambda weight, new: torch.full((len(new), 8), torch.nan),
    )
    result = adapt_model(domain, base, tiny_model("gpt2"), init="mean", tokens=5, held_out=HELD_OUT)
    result.save(tmp_path / "out")
    assert "outside its tolerance on domain text and on general text" in result.warnings[0]
    assert "NaN" not in (tmp_path / "out/summary.json").read_text()


def test_too_little_text_to_measure_on_is_reported(tiny_model):
    result = adapt_model(
        ["a xylorimba"], ["an"], tiny_model("bert"), init="mean", min_count=1, score="frequency"
    )
    assert not result.harm and "not measured on domain or general text" in result.warnings[0]


def test_a_reranker_is_measured_on_pairs(tiny_model, tokenizer_of):
    model = open_model(tiny_model("bert", "BertForSequenceClassification", num_labels=1))
    task, tokenizer = detect_task(model, tokenizer_of("bert")), tokenizer_of("bert")
    expected = model(
        **tokenizer("small hands", "are seen in some of the children", return_tensors="pt")
    ).logits
    assert torch.equal(
        task.predict(tokenizer, ["small hands are seen in some of the children"])[0], expected[0]
    )


def test_a_masked_word_models_bits_are_those_of_its_whole_head(tiny_model, tokenizer_of):
    model, tokenizer = open_model(tiny_model("bert")), tokenizer_of("bert")
    task, texts = (
        detect_task(model, tokenizer),
        ["a small hand", "the left kidney is larger than the right one"],
    )
    for text, (bits, masked) in zip(texts, task.predict(tokenizer, texts), strict=True):
        batch, labels = task.mask(tokenizer, [text], [tokenizer])
        ids = torch.tensor(batch)
        assert bits / masked == pytest.approx(model(ids, labels=labels).loss.item() / math.log(2), rel=1e-4)


@pytest.mark.parametrize("lines_per_text", [1, 7, 50])
def test_each_line_is_either_trained_on_or_held_out_or_excluded(lines_per_text):
    lines = [f"line{n}" for n in range(100, 150)]
    texts = ["", *("\r\n".join(lines[i : i + lines_per_text]) for i in range(0, 50, lines_per_text))]
    corpus = SplitCorpus(
        texts, lambda texts: Counter(" ".join(texts).split()), True, line_hashes(["line100"])
    )
    training, held_out = " ".join(corpus).split(), corpus.held_out.split()
    assert len(held_out) >= 4 and training + held_out == lines[1:]
    assert corpus.counts == Counter(training) and corpus.all_counts == Counter(lines)


def test_a_sample_is_bounded_and_from_the_whole_corpus():
    drawn = sample_text([f"{n:04}" for n in range(10_000)], 400)
    assert len(drawn) == 100 and min(drawn) < "1000" < "9000" < max(drawn)


def test_distilled_rows_do_not_ruin_a_tied_head(monkeypatch):
    monkeypatch.setattr("course_utils.adaptive.training.trainer.HEAD_STEPS", 4)
    monkeypatch.setattr("course_utils.adaptive.tasks.base.BATCH_TOKENS", 150)
    general = ["The council said on Monday that the bridge would stay shut until the spring."] * 20
    settings = {"tokens": 30, "score": "frequency", "init": "distill", "held_out": HELD_OUT}
    result = adapt_model(hpo_documents()[:400], general, DISTILGPT2, **settings)
    assert [measured.new / measured.old < 1.05 for measured in result.harm] == [True, True]
    prompt = result.tokenizer("The city council said on Monday that", return_tensors="pt")
    assert result.model.generate(**prompt, max_new_tokens=8, do_sample=False).max() < result.first_id


def run(tmp_path, model, domain, *options):
    (tmp_path / "domain.txt").write_text("\n".join(domain), encoding="utf-8")
    (tmp_path / "base.txt").write_text("The house is small and the garden is large.\n" * 30)
    paths = ["--domain", tmp_path / "domain.txt", "--base", tmp_path / "base.txt", "--out", tmp_path / "out"]
    result = CliRunner().invoke(app, ["adapt", "--model", model, *map(str, paths), *options])
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split()), json.loads((tmp_path / "out/summary.json").read_text())


def test_labels_that_flip_are_counted(tmp_path):
    filler = ["it is a film about a man and a woman who live in the city , and it is good"] * 30
    reviews = [f"the film is {word}" for word in ("unwatchable", "soporific", "insufferable", "charmless")]
    output, stored = run(
        tmp_path, SST2, [*filler, *reviews] * 10, "--score", "frequency", "--init", "random", "--tokens", "2"
    )
    old, new = (
        transformers.pipeline("text-classification", name, device="cpu")
        for name in (SST2, str(tmp_path / "out"))
    )
    assert [result["label"] for result in old(reviews)] != [result["label"] for result in new(reviews)]
    assert stored["harm"][0]["new"] < 1 and f"agreement {stored['harm'][0]['new']:.3f}" in output
    assert "may save more" in output


def test_translations_that_go_wrong_are_warned_of(tmp_path):
    output, stored = run(tmp_path, T5, hpo_documents()[:600], "--init", "mean", "--score", "frequency")
    assert (
        stored["harm"][0]["is_large"]
        and "encoder-decoder is outside its tolerance" in output
        and "--teach" in output
    )
    assert (
        open_model(str(tmp_path / "out")).config.task_specific_params
        == open_model(T5).config.task_specific_params
    )


def test_a_decoder_that_repeats_a_new_token_is_reported(monkeypatch, tmp_path):
    def one_long_embedding(weight, sequences):
        rows = mean_rows(weight, sequences)
        rows[0] = weight[:50257].mean(0) * -3
        return rows

    def run():
        return adapt_model(
            hpo_documents()[:300],
            ["A b."],
            DISTILGPT2,
            init="mean",
            tokens=20,
            score="frequency",
            held_out=HELD_OUT,
        )

    healthy = run()
    assert healthy.quality.continuations and not any(
        sample.repeats_token for sample in healthy.quality.continuations
    )
    monkeypatch.setattr("course_utils.adaptive.training.trainer.mean_rows", one_long_embedding)
    (broken := run()).save(tmp_path / "out")
    assert any("over and over" in warning for warning in broken.warnings)
    stored = json.loads((tmp_path / "out/summary.json").read_text())["writings"]
    assert [sample["old"] for sample in stored] == [sample.old for sample in healthy.quality.continuations]


def test_no_trained_embedding_of_a_head_outgrows_the_old_ones(tiny_model, domain, base, monkeypatch):
    monkeypatch.setattr(loop, "LEARNING_RATE", 5.0)
    result = adapt_model(
        domain[:20],
        base[:1],
        tiny_model("gpt2"),
        init="mean",
        tokens=20,
        min_count=2,
        teach=True,
        held_out=[],
    )
    weight = result.model.get_input_embeddings().weight
    distances = (weight - weight[: result.first_id].mean(0)).norm(dim=1)
    assert distances[result.first_id :].max() < distances[: result.first_id].max()
