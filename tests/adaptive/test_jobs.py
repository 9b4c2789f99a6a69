"""Harm is measured for each kind of model, and teaching lowers it without touching an old weight."""

import json
import math

import pytest
import torch
import transformers
from typer.testing import CliRunner

from course_utils.adaptive import adapt_model, harm, mean_rows, open_model, open_tokenizer, pipeline, teach
from course_utils.adaptive.jobs import job_of
from course_utils.adaptive.samples import Passage, draw, short_passages, without
from course_utils.cli import app
from course_utils.data import hpo_documents
from course_utils.errors import CourseError
from course_utils.models import DISTILGPT2

SST2 = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
T5 = "google-t5/t5-small"
HELD_OUT = hpo_documents(held_out=True)[:6]
KINDS = {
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
def short_exams(monkeypatch):
    monkeypatch.setattr(harm, "MOST", 250)


@pytest.mark.parametrize("kind", KINDS)
def test_teaching_lowers_the_loss_and_changes_only_the_new_rows(tiny_model, domain, base, kind, monkeypatch):
    family, settings = KINDS[kind]
    folder, texts = tiny_model(family, **settings), domain[8:20]
    result = adapt_model(texts, base, folder, tokens=20, min_count=2, score="frequency", held_out=HELD_OUT)
    assert result.job == kind.partition(",")[0] and not result.unmeasured
    assert [found.text for found in result.harm] == ["domain", "general"]
    assert all(math.isfinite(found.new) and found.passages for found in result.harm)

    job = job_of(result.model, open_tokenizer(folder), result.tokenizer, list(result.tokens))
    monkeypatch.setattr(teach, "STEP", 0.02)
    lessons = [text[:80] for text in texts]
    before, config = (
        {name: tensor.clone() for name, tensor in result.model.state_dict().items()},
        result.model.config.to_dict(),
    )

    def loss():
        with teach.working(job.model):
            return job.loss(list(filter(job.matters, lessons))).item()

    untaught = loss()
    assert teach.teach_rows(job, lessons).steps == teach.PASSES
    assert loss() < untaught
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


@pytest.mark.parametrize(("shared", "is_harmed"), [(0.0, False), (3.0, True)])
def test_an_embedders_move_is_judged_by_how_far_apart_it_puts_texts(tiny_model, shared, is_harmed):
    folder = tiny_model("bert", "BertModel")
    job = job_of(open_model(folder), open_tokenizer(folder), open_tokenizer(folder), [])
    vectors = list(torch.cat([torch.eye(4), torch.full((4, 1), shared)], dim=1))  # cosines of 0, or of 0.9
    assert job.is_harmed(1.0, 0.99, vectors) == is_harmed
    assert job.is_harmed(1.0, 0.97, vectors) and not job.is_harmed(1.0, 0.999, vectors)


def test_a_model_that_writes_nan_is_harmed(tiny_model, domain, base, monkeypatch, tmp_path):
    monkeypatch.setattr(pipeline, "mean_rows", lambda weight, new: torch.full((len(new), 8), torch.nan))
    result = adapt_model(domain, base, tiny_model("gpt2"), tokens=5, held_out=HELD_OUT)
    result.save(tmp_path / "out")
    assert "harmed this decoder, on domain text and on general text" in result.warnings[0]
    assert "NaN" not in (tmp_path / "out/summary.json").read_text()


def test_too_little_text_to_measure_on_is_said(tiny_model):
    result = adapt_model(["a xylorimba"], ["an"], tiny_model("bert"), min_count=1, score="frequency")
    assert not result.harm and "not measured on domain or general text" in result.warnings[0]


def test_nothing_is_taught_on_a_measured_passage(tiny_model, monkeypatch):
    domain, base = ([f"{word} number {n} has hypoplasia" for n in range(300)] for word in ("Child", "Town"))
    read, taught = [], []
    monkeypatch.setattr(pipeline, "teach_rows", lambda job, texts, **_: taught.extend(texts))
    monkeypatch.setattr(
        "course_utils.adaptive.jobs.Decoder.read", lambda _, __, texts: read.extend(texts) or [(1, 1)]
    )
    adapt_model(domain, base[:90], tiny_model("gpt2"), score="frequency", teach=True)
    assert {text.split()[0] for text in read} == {"Child", "Town"}
    assert set(taught) == {*domain, *base[:90]} - set(read)


def test_teaching_keeps_to_its_time(tiny_model, domain, base, monkeypatch):
    clock = iter(range(0, 10**6, 10))
    monkeypatch.setattr(teach, "time", type("Clock", (), {"perf_counter": lambda: next(clock)}))
    shares = []
    settings = {"teach": True, "teach_minutes": 1, "advance": shares.append, "held_out": []}
    result = adapt_model(domain, base, tiny_model("bert", "BertModel"), **settings)
    assert result.teaching.steps == 5 and shares == pytest.approx([n / 6 for n in range(1, 7)])
    with pytest.raises(CourseError, match="above 0"):
        adapt_model(domain, base, tiny_model("bert"), teach=True, teach_minutes=0)


def test_passages_are_left_out_by_their_places():
    texts = ["one\r\ntwo", "", "three\n\nfour"]
    found = {passage.text: passage for passage in short_passages("\n".join(filter(None, texts)))}
    assert "\n".join(without(texts, [found["two"], found["three"]])).split() == ["one", "four"]
    assert "\n".join(without(texts, [Passage(5, "two\nthree")])).split() == ["one", "four"]


def test_a_draw_is_bounded_and_from_all_over():
    drawn = draw([f"{n:04}" for n in range(10_000)], 400)
    assert len(drawn) == 100 and min(drawn) < "1000" < "9000" < max(drawn)


def test_distilled_rows_do_not_ruin_a_tied_head(monkeypatch):
    monkeypatch.setattr(pipeline, "HEAD_STEPS", 4)
    monkeypatch.setattr("course_utils.adaptive.jobs.job.BATCH", 150)
    general = ["The council said on Monday that the bridge would stay shut until the spring."] * 20
    settings = {"tokens": 30, "score": "frequency", "init": "distill", "held_out": HELD_OUT}
    result = adapt_model(hpo_documents()[:400], general, DISTILGPT2, **settings)
    assert [found.new / found.old < 1.05 for found in result.harm] == [True, True]
    prompt = result.tokenizer("The city council said on Monday that", return_tensors="pt")
    assert result.model.generate(**prompt, max_new_tokens=8, do_sample=False).max() < result.first_id


def run(tmp_path, model, domain, *options):
    (tmp_path / "domain.txt").write_text("\n".join(domain), encoding="utf-8")
    (tmp_path / "base.txt").write_text("The house is small and the garden is large.\n" * 30)
    paths = ["--domain", tmp_path / "domain.txt", "--base", tmp_path / "base.txt", "--out", tmp_path / "out"]
    result = CliRunner().invoke(app, ["adapt", "--model", model, *map(str, paths), *options])
    assert result.exit_code == 0, result.output
    return " ".join(result.stdout.split()), json.loads((tmp_path / "out/summary.json").read_text())


def test_labels_that_flip_for_a_tiny_saving_are_warned_of(tmp_path):
    filler = ["it is a film about a man and a woman who live in the city , and it is good"] * 30
    reviews = [f"the film is {word}" for word in ("unwatchable", "soporific", "insufferable", "charmless")]
    said, stored = run(
        tmp_path, SST2, [*filler, *reviews] * 10, "--score", "frequency", "--init", "random", "--tokens", "2"
    )
    old, new = (
        transformers.pipeline("text-classification", name, device="cpu")
        for name in (SST2, str(tmp_path / "out"))
    )
    assert [found["label"] for found in old(reviews)] != [found["label"] for found in new(reviews)]
    assert stored["harm"][0]["new"] < 1 and f"agreement {stored['harm'][0]['new']:.3f}" in said
    assert "The saving is tiny" in said and "Keep the original" in said


def test_translations_that_go_wrong_are_warned_of(tmp_path):
    said, stored = run(tmp_path, T5, hpo_documents()[:600], "--score", "frequency")
    assert stored["harm"][0]["is_large"] and "harmed this encoder-decoder" in said and "--teach" in said
    assert (
        open_model(str(tmp_path / "out")).config.task_specific_params
        == open_model(T5).config.task_specific_params
    )


def test_the_command_teaches_and_shows_how_far_it_is(tiny_model, domain, tmp_path):
    said, stored = run(tmp_path, tiny_model("bert", "BertModel"), domain[:100], "--teach")
    assert stored["teaching"]["steps"] > 0 and "Taught for" in said


def test_a_decoder_that_stutters_on_a_new_token_is_reported(monkeypatch, tmp_path):
    def one_long_row(weight, sequences):
        rows = mean_rows(weight, sequences)
        rows[0] = weight[:50257].mean(0) * -3
        return rows

    def run():
        return adapt_model(
            hpo_documents()[:300], ["A b."], DISTILGPT2, tokens=20, score="frequency", held_out=HELD_OUT
        )

    sound = run()
    assert sound.writings and not any(writing.stutters for writing in sound.writings)
    monkeypatch.setattr(pipeline, "mean_rows", one_long_row)
    (ruined := run()).save(tmp_path / "out")
    assert any("over and over" in warning for warning in ruined.warnings)
    stored = json.loads((tmp_path / "out/summary.json").read_text())["writings"]
    assert [writing["old"] for writing in stored] == [writing.old for writing in sound.writings]


def test_no_taught_row_of_a_head_outgrows_the_old_ones(tiny_model, domain, base, monkeypatch):
    monkeypatch.setattr(teach, "STEP", 5.0)
    result = adapt_model(
        domain[:20], base[:1], tiny_model("gpt2"), tokens=20, min_count=2, teach=True, held_out=[]
    )
    weight = result.model.get_input_embeddings().weight
    distances = (weight - weight[: result.first_id].mean(0)).norm(dim=1)
    assert distances[result.first_id :].max() < distances[: result.first_id].max()
