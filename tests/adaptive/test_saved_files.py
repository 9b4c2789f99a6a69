"""Test that the original's other files are copied unchanged, and that other libraries can load them."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import transformers
from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer, models

from course_utils.adaptive import adapt_model, open_model
from course_utils.data import hpo_documents

pytestmark = pytest.mark.downloads

SMOL = "HuggingFaceTB/SmolLM2-135M-Instruct"
MINILM = "sentence-transformers/all-MiniLM-L6-v2"
NUMBERS = ["In 2024,  12 of the 350 had hypoplasia."] * 50


@pytest.fixture(scope="module")
def smol(tmp_path_factory):
    """Save SmolLM2's own files with a tiny model in bfloat16."""
    folder = tmp_path_factory.mktemp("smol")
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1}
    config = transformers.LlamaConfig(vocab_size=49152, tie_word_embeddings=True, **sizes)
    transformers.LlamaForCausalLM(config).bfloat16().save_pretrained(folder)
    for name in (
        "tokenizer.json",
        "tokenizer_config.json",
        "special_tokens_map.json",
        "vocab.json",
        "merges.txt",
    ):
        shutil.copy(hf_hub_download(SMOL, name), folder / name)
    # transformers loads a temperature without sampling, and refuses to save it.
    (folder / "generation_config.json").write_text('{"temperature": 0.2, "eos_token_id": 2}')
    (folder / "LICENSE").write_text("Apache")
    (folder / "tokenizer.model").write_text("old")
    (folder / "onnx").mkdir()
    return folder


@pytest.mark.parametrize("teach", [False, True])
def test_only_the_vocabulary_and_the_embeddings_change(smol, base, tmp_path, teach):
    out = tmp_path / "out"
    result = adapt_model(NUMBERS, base, str(smol), init="mean", score="frequency", teach=teach, held_out=[])
    result.save(out)
    for name in ("tokenizer_config.json", "special_tokens_map.json", "generation_config.json", "LICENSE"):
        assert (out / name).read_bytes() == (smol / name).read_bytes()
    assert (
        result.original_files.left_out == ["onnx", "tokenizer.model"]
        and not (out / "tokenizer.model").exists()
    )
    old, new = (json.loads((folder / "tokenizer.json").read_bytes()) for folder in (smol, out))
    assert new["model"].pop("merges")[: len(old["model"]["merges"])] == old["model"].pop("merges")
    assert new["model"].pop("vocab").items() > old["model"].pop("vocab").items()
    assert new == old

    alone = Tokenizer.from_file(str(out / "tokenizer.json"))
    tokens = alone.encode(NUMBERS[0]).tokens
    assert "Ġhypoplasia" in tokens and {"2", "0", "4"} <= set(tokens)
    assert not any(character.isdigit() for token in result.tokens for character in alone.decode(token))
    assert transformers.AutoTokenizer.from_pretrained(out).tokenize(" had hypoplasia")[-1] == "Ġhypoplasia"
    alone.model = models.BPE.from_file(str(out / "vocab.json"), str(out / "merges.txt"))
    assert alone.encode(NUMBERS[0]).tokens == tokens
    before, after = open_model(str(smol)).state_dict(), open_model(str(out)).state_dict()
    assert {tensor.dtype for tensor in after.values()} == {torch.bfloat16}
    assert all(torch.equal(after[name][: len(tensor)], tensor) for name, tensor in before.items())


def test_what_a_program_changes_before_saving_is_saved(smol, base, tmp_path):
    result = adapt_model(NUMBERS, base, str(smol), init="mean", score="frequency", held_out=[])
    result.tokenizer.chat_template = "mine"
    result.model.generation_config.do_sample = True
    result.save(tmp_path / "out")
    assert transformers.AutoTokenizer.from_pretrained(tmp_path / "out").chat_template == "mine"
    assert transformers.GenerationConfig.from_pretrained(tmp_path / "out").do_sample
    assert "Digits" in (tmp_path / "out/tokenizer.json").read_text(encoding="utf-8")


def test_sentence_transformers_loads_the_same_model(base, tmp_path):
    from sentence_transformers import SentenceTransformer

    text = "Hypoplasia of the distal phalanges."
    result = adapt_model(
        hpo_documents()[:2000], base, MINILM, init="mean", score="frequency", held_out=[text]
    )
    result.save(tmp_path / "out")
    old, new = (SentenceTransformer(name, device="cpu") for name in (MINILM, str(tmp_path / "out")))
    assert list(map(type, new)) == list(map(type, old)) and new.max_seq_length == old.max_seq_length == 256
    assert new.encode("The cat sat.") == pytest.approx(old.encode("The cat sat."), abs=1e-6)
    assert result.harm[0].new == pytest.approx(float(old.encode(text) @ new.encode(text)), abs=1e-4)
    assert result.harm[0].new < 0.999

    new.prompts["query"], new[1].pooling_mode = "query: ", "cls"
    new.save(str(tmp_path / "prompted"))
    again = adapt_model(
        [" xylorimba"] * 9, base, str(tmp_path / "prompted"), init="mean", held_out=["a xylorimba"]
    )
    shutil.rmtree(tmp_path / "prompted")
    again.save(tmp_path / "again")
    last = SentenceTransformer(str(tmp_path / "again"), device="cpu")
    assert last.prompts["query"] == "query: " and again.original_files.pooling == "cls"
    assert again.harm[0].new == pytest.approx(
        float(new.encode("a xylorimba") @ last.encode("a xylorimba")), abs=1e-4
    )


def test_a_head_that_the_checkpoint_lacks_is_not_made_up(tiny_model, tmp_path):
    folder = Path(shutil.copytree(tiny_model("bert", "BertModel"), tmp_path / "model"))
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | {"architectures": ["BertForMaskedLM"]}))
    assert type(open_model(str(folder))) is transformers.BertModel
