"""A model is downloaded once, in plain sight. From then on it loads without the network, and in silence."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import pytest
import transformers
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from tokenizers import pre_tokenizers

from course_utils import hub as course_hub
from tests.fake_hub import FakeHub

ROOT = Path(__file__).parents[1]
DEADLINE = 300  # In seconds. Only a kernel that hangs takes this long.
IMPORTS = """
from course_utils.adaptive import open_model, open_tokenizer
from course_utils.adaptive.models.original_files import read_original_files
from course_utils.experiments.finetune import load_classifier
from course_utils.models import load_language_model, load_tokenizer
"""
LOADERS = {
    "load_tokenizer": "load_tokenizer.__wrapped__(name)",
    "load_language_model": "load_language_model.__wrapped__(name)",
    "open_tokenizer": "open_tokenizer(name)",
    "open_model": "open_model(name)",
    "load_classifier": "load_classifier(name, 2, per_token=False)",
}
TOKENIZER, MODEL = LOADERS["load_tokenizer"], LOADERS["load_language_model"]
slow = pytest.mark.slow


@dataclass
class Shown:
    """What a cell showed."""

    error: str = ""
    printed: str = ""
    lines: list = field(default_factory=list)  # Each state of the download's line.


@pytest.fixture(scope="module")
def hub():
    with FakeHub() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("huggingface")


@contextmanager
def notebook(variables):
    """Start a kernel, and yield a function that runs a cell in it, with the variable `name` set."""
    manager = KernelManager(kernel_name="python3", kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    manager.start_kernel(env=variables | {"PYTHONPATH": str(ROOT)})
    client = manager.client()

    def run(code, name=""):
        shown = Shown()

        def record(message):
            kind, content = message["msg_type"], message["content"]
            shown.printed += content["text"] if kind == "stream" else ""
            shown.error += f"{content['ename']}: {content['evalue']}" if kind == "error" else ""
            shown.lines += [content["data"].get("text/plain", "")] if "display_data" in kind else []

        client.execute_interactive(f"name = {name!r}\n{code}\nNone", output_hook=record, timeout=DEADLINE)
        return shown

    try:
        client.start_channels()
        client.wait_for_ready(DEADLINE)
        assert run(IMPORTS) == Shown()
        yield run
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


@pytest.fixture(scope="module")
def online(hub, home):
    with notebook(hub.environment(home)) as run:
        yield run


@pytest.fixture(scope="module")
def behind_proxy(hub, home):
    with notebook(hub.environment(home, behind_proxy=True)) as run:
        yield run


def model_files(folder, **options):
    letters = {letter: i for i, letter in enumerate(sorted(pre_tokenizers.ByteLevel.alphabet()))}
    transformers.GPT2Tokenizer(vocab=letters, merges=[], model_max_length=77).save_pretrained(folder)
    sizes = {"vocab_size": 257, "n_embd": 8, "n_layer": 1, "n_head": 1, "bos_token_id": 0, "eos_token_id": 0}
    transformers.GPT2LMHeadModel(transformers.GPT2Config(**sizes)).save_pretrained(folder, **options)
    others = {"README.md": b"A card.", "pytorch_model.bin": b"unused", "onnx/config.json": b"{}"}
    return {path.name: path.read_bytes() for path in folder.iterdir()} | others


@pytest.fixture
def name(hub, tmp_path):
    """Publish a tiny model that no cache has yet."""
    hub.publish(name := f"made-up/model-{len(hub.commits)}", model_files(tmp_path))
    return name


@slow
@pytest.mark.parametrize("load", LOADERS.values(), ids=LOADERS)
def test_a_download_is_shown_and_then_the_cache_is_enough(hub, online, behind_proxy, name, load):
    missing = behind_proxy(load, name).error
    assert missing.startswith("CourseError") and name in missing and "403" in missing

    first = online(load, name)
    assert (first.error, first.printed) == ("", "")
    assert any(
        line.startswith(f"Downloading {name.split('/')[1]}, file ") and "%" in line for line in first.lines
    )
    assert first.lines[-1] == "", "the bar would be saved with the notebook"
    assert not any(path.endswith(".bin") for method, path in hub.requests if method == "GET")

    hub.requests.clear()
    assert behind_proxy(load, name) == online(load, name) == Shown()
    assert hub.requests == []


@slow
@pytest.mark.parametrize(("cached", "other"), [(TOKENIZER, MODEL), (MODEL, TOKENIZER)])
def test_a_cache_with_one_part_gets_the_other_from_the_same_commit(
    hub, online, behind_proxy, name, tmp_path, cached, other
):
    online(cached, name)
    assert "`course fetch`" in behind_proxy(other, name).error
    hub.publish(name, model_files(tmp_path))
    assert online(other, name).error == ""
    assert behind_proxy(cached, name) == behind_proxy(other, name) == Shown()


@slow
@pytest.mark.parametrize(
    ("load", "file"),
    [
        (f"assert {TOKENIZER}.model_max_length == 77", "tokenizer_config.json"),
        (TOKENIZER, "tokenizer.json"),
        (MODEL, "config.json"),
        (MODEL, "model-00002-of-00003.safetensors"),
    ],
)
def test_a_download_that_broke_off_is_finished(hub, online, behind_proxy, name, tmp_path, load, file):
    hub.publish(name, files := model_files(tmp_path / "shards", max_shard_size="36KB"))
    assert file in files
    hub.broken.add((name, file))
    broken = online(load, name)
    assert broken.error.startswith("CourseError") and broken.lines[-1] == ""
    assert behind_proxy(load, name).error.startswith("CourseError")
    hub.broken.clear()
    assert online(load, name).error == ""
    assert behind_proxy(load, name) == Shown()


@slow
def test_a_tokenizer_without_its_settings_is_not_taken_from_the_cache(online, name):
    online("import huggingface_hub\nhuggingface_hub.hf_hub_download(name, 'tokenizer.json')", name)
    online(MODEL, name)
    assert online(f"assert {TOKENIZER}.model_max_length == 77", name).error == ""


@slow
def test_damaged_weights_name_the_file_to_delete(online, home, name):
    online(MODEL, name)
    [weights] = home.glob(f"hub/*{name.split('/')[1]}/snapshots/*/model.safetensors")
    weights.write_bytes(weights.read_bytes()[:100])
    assert f"Delete {weights.resolve()}," in online(MODEL, name).error
    weights.resolve().unlink()
    assert online(MODEL, name).error == ""


@slow
def test_adapting_copies_the_card_if_the_hub_or_the_cache_has_it(online, behind_proxy, name):
    has_card = "print('README.md' in read_original_files(name, open_model(name)).contents)"
    online(MODEL, name)
    assert behind_proxy(has_card, name) == Shown(printed="False\n")
    assert online(has_card, name).printed == "True\n"
    assert behind_proxy(has_card, name) == online(has_card, name) == Shown(printed="True\n")


@slow
def test_a_loader_that_ignores_local_files_only_cannot_reach_the_hub(hub, online, behind_proxy, name):
    """transformers 5.15 looks for an adapter in this way if peft is installed, as it is on Colab."""
    online(MODEL, name)
    hub.requests.clear()
    code = """
import transformers.utils, course_utils.models
class Loader:
    def from_pretrained(name, **_):
        quiet = {f"_raise_exceptions_for_{why}": False for why in ("missing_entries", "connection_errors")}
        transformers.utils.cached_file(name, "another_adapter.json", **quiet)
course_utils.models.load_pretrained(Loader, name)
"""
    assert behind_proxy(code, name) == Shown() and hub.requests == []


@slow
def test_a_students_own_download_keeps_its_bars(online, name):
    assert online("import transformers\ntransformers.AutoConfig.from_pretrained(name)", name).lines


def test_only_one_format_of_the_weights_is_chosen():
    old = ["onnx/config.json", "pytorch_model.bin", "tf_model.h5", "config.json", "onnx/spiece.model"]
    assert course_hub.WEIGHTS.choose(old) == ["config.json", "pytorch_model.bin"]
    assert course_hub.WEIGHTS.choose([*old, "model.safetensors"]) == ["config.json", "model.safetensors"]
    assert course_hub.TOKENIZER.choose([*old, "spiece.model"]) == ["config.json", "spiece.model"]
