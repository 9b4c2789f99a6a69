"""The files that came with a model. The adapted folder gets each one that is still true, as it was."""

import copy
import json
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import Any

from huggingface_hub import snapshot_download
from transformers.utils import cached_file

from course_utils.adaptive.tokenizers.backend import specification

SMALL = ["*.json", "*.txt", "*.jinja", "*.md", "LICENSE*", "NOTICE*"]  # what is fetched from the hub
WRITTEN_ANEW = [
    "config.json",
    "model*.safetensors*",
    "pytorch_model*.bin*",
    "tokens.tsv",
    "summary.json",
    ".*",
]
# Other copies of the old weights or vocabulary, and the state of training.
OUTDATED = ["*.model", "*.tiktoken", "tekken.json", "*.safetensors", "*.bin", "*.pt", "*.pth", "*.h5", "*.ot"]
OUTDATED += ["*.msgpack", "*.onnx*", "*.gguf", "*.tflite", "*.ckpt*"]
VOCABULARIES = {"vocab.json", "merges.txt", "vocab.txt"}
TOKENIZER_SETTINGS = {
    "tokenizer.json",
    "tokenizer_config.json",
    "special_tokens_map.json",
    "added_tokens.json",
}
MAX_BYTES = 100 * 2**20


def _matches(path: Path, patterns: list[str]) -> bool:
    return any(fnmatch(path.name, pattern) for pattern in patterns)


def tokenizer_settings(tokenizer: Any) -> list[Any]:
    """What a program may have changed between adapting and saving."""
    names = "special_tokens_map chat_template model_max_length padding_side truncation_side add_prefix_space"
    return copy.deepcopy([len(tokenizer), *(getattr(tokenizer, name, None) for name in names.split())])


@dataclass
class Source:
    """They are held in memory, so the original may be gone by the time of saving."""

    name: str = ""  # on the hub, or of the folder without its path
    files: dict[str, bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    settings: list[Any] = field(default_factory=list)
    generation: Any = None

    @property
    def pooling(self) -> str | None:
        """How sentence-transformers makes one vector of the states, if this is a model of theirs."""
        for module in json.loads(self.files.get("modules.json", b"[]")):
            if module["type"].endswith("Pooling"):
                config = json.loads(self.files.get(f"{module['path']}/config.json", b"{}"))
                chosen = str([config.get("pooling_mode"), *(key for key, on in config.items() if on is True)])
                return next((mode for mode in ("cls", "lasttoken", "max") if mode in chosen), "mean")
        return None

    def save(self, model: Any, tokenizer: Any, folder: Path) -> None:
        files = dict(self.files)
        generation = getattr(model, "generation_config", None)
        if "generation_config.json" in files and generation is not None and generation == self.generation:
            model.generation_config = type(generation)()  # transformers loads settings that it will not save
        elif generation is not None:
            files.pop("generation_config.json", None)
        try:
            model.save_pretrained(folder)
        finally:
            if generation is not None:
                model.generation_config = generation

        tokenizer.save_pretrained(folder)
        if tokenizer_settings(tokenizer) != self.settings:
            files = {
                n: c for n, c in files.items() if n not in TOKENIZER_SETTINGS and "chat_template" not in n
            }
        elif "tokenizer.json" in files:
            files["tokenizer.json"] = _with_new_tokens(files["tokenizer.json"], tokenizer)
        if VOCABULARIES & files.keys():
            tokenizer.backend_tokenizer.model.save(str(folder))
        for name in files.keys() - VOCABULARIES:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(files[name])


def _with_new_tokens(original: bytes, tokenizer: Any) -> bytes:
    """transformers builds many tokenizers anew by their class, and would save that in the file's place."""
    old, new = json.loads(original), specification(tokenizer)["model"]
    model = old["model"]
    model["vocab"] = new["vocab"]
    if "merges" in model:
        as_text = any(isinstance(merge, str) for merge in model["merges"][:1])  # as older readers need them
        model["merges"] = [" ".join(merge) if as_text else merge for merge in new["merges"]]
    return json.dumps(old, ensure_ascii=False).encode()


def _folder(name: str, patterns: list[str]) -> Path:
    """Offline, the cache's folder, as far as it has been filled."""
    if Path(name).is_dir():
        return Path(name)
    try:
        return Path(snapshot_download(name, allow_patterns=patterns))
    except OSError:
        return Path(str(cached_file(name, "config.json", local_files_only=True))).parent


def read_source(name: str, model: Any) -> Source:
    """Of the subfolders, only sentence-transformers' modules are taken."""
    folder = _folder(name, SMALL)
    listing = folder / "modules.json"
    modules = {module["path"] for module in json.loads(listing.read_bytes())} if listing.is_file() else set()
    if modules - {""}:
        folder = _folder(name, SMALL + [f"{module}/*" for module in modules - {""}])
    generation = copy.deepcopy(getattr(model, "generation_config", None))
    source = Source(Path(name).resolve().name if Path(name).is_dir() else name, generation=generation)
    for path in sorted(folder.iterdir()):
        if path.name in modules or path.name == "additional_chat_templates":
            inside = filter(Path.is_file, path.rglob("*"))
            source.files |= {file.relative_to(folder).as_posix(): file.read_bytes() for file in inside}
        elif _matches(path, WRITTEN_ANEW):
            continue
        elif not path.is_file() or _matches(path, OUTDATED) or path.stat().st_size > MAX_BYTES:
            source.left_out.append(path.name)
        else:
            source.files[path.name] = path.read_bytes()
    return source
