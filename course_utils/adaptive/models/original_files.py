"""Copy the files that came with a model into the adapted folder. Update or leave out the outdated ones."""

import copy
import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from transformers import GenerationConfig, PreTrainedTokenizerFast

from course_utils import hub
from course_utils.adaptive.models.folder import report_load_errors
from course_utils.adaptive.models.runtime import Model

DOWNLOADED = ["*.json", "*.txt", "*.jinja", "*.md", "LICENSE*", "NOTICE*"]
REWRITTEN = ["config.json", "model*.safetensors*", "pytorch_model*.bin*", "tokens.tsv", "summary.json", ".*"]
# These files hold the old weights or vocabulary in another format, or the state of an optimizer.
OUTDATED = ["*.model", "*.tiktoken", "tekken.json", "*.safetensors", "*.bin", "*.pt", "*.pth", "*.h5", "*.ot"]
OUTDATED += ["*.msgpack", "*.onnx*", "*.gguf", "*.tflite", "*.ckpt*"]
VOCABULARY_FILES = {"vocab.json", "merges.txt", "vocab.txt"}
TOKENIZER_FILES = {"tokenizer.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"}
MAX_BYTES = 100 * 2**20
CARD_METADATA = re.compile(r"\s*---[ \t]*\n.*?^---[ \t]*$\n?", re.DOTALL | re.MULTILINE)
BENCHMARK_SCORES = re.compile(r"^model-index:.*\n(?:(?:[ \t].*|- .*|)\n)*", re.MULTILINE)


def tokenizer_settings(tokenizer: PreTrainedTokenizerFast) -> list[object]:
    """Copy the settings that a user's program may change between adapting and saving."""
    names = "special_tokens_map chat_template model_max_length padding_side truncation_side add_prefix_space"
    return copy.deepcopy([len(tokenizer), *(getattr(tokenizer, name, None) for name in names.split())])


@dataclass
class OriginalFiles:
    """The original model's small files. They are held in memory, so its folder may be gone when we save."""

    model_name: str  # the name on the hub, or the folder's name without its path
    generation_config: GenerationConfig | None
    tokenizer_settings: list[object] = field(default_factory=list)
    contents: dict[str, bytes] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)

    @property
    def pooling(self) -> str | None:
        """How sentence-transformers pools the hidden states, or None if this is not one of its models."""
        for module in json.loads(self.contents.get("modules.json", b"[]")):
            if module["type"].endswith("Pooling"):
                config = json.loads(self.contents.get(f"{module['path']}/config.json", b"{}"))
                chosen = str([config.get("pooling_mode"), *(key for key, on in config.items() if on is True)])
                return next((mode for mode in ("cls", "lasttoken", "max") if mode in chosen), "mean")
        return None

    def save_with(self, model: Model, tokenizer: PreTrainedTokenizerFast, folder: Path) -> None:
        """Save the adapted model and tokenizer. Then restore each original file whose settings still hold."""
        files = dict(self.contents)
        generation = getattr(model, "generation_config", None)
        is_unchanged = generation is not None and generation == self.generation_config
        if is_unchanged and "generation_config.json" in files:
            model.generation_config = GenerationConfig()  # transformers refuses to save some that it loads.
        elif generation is not None:
            files.pop("generation_config.json", None)
        try:
            model.save_pretrained(folder)
        finally:
            if generation is not None:
                model.generation_config = generation

        tokenizer.save_pretrained(folder)
        if tokenizer_settings(tokenizer) != self.tokenizer_settings:
            files = {n: files[n] for n in files if n not in TOKENIZER_FILES and "chat_template" not in n}
        elif "tokenizer.json" in files:
            files["tokenizer.json"] = _with_new_tokens(files["tokenizer.json"], tokenizer)
        if VOCABULARY_FILES & files.keys():
            tokenizer.backend_tokenizer.model.save(str(folder))
        for name in files.keys() - VOCABULARY_FILES:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(files[name])


def _with_new_tokens(tokenizer_json: bytes, tokenizer: PreTrainedTokenizerFast) -> bytes:
    """Update only the vocabulary and merges of tokenizer.json. transformers would rebuild the rest too."""
    original, extended = json.loads(tokenizer_json), json.loads(tokenizer.backend_tokenizer.to_str())["model"]
    model = original["model"]
    model["vocab"] = extended["vocab"]
    if "merges" in model:
        as_text = any(isinstance(merge, str) for merge in model["merges"][:1])  # Older readers need text.
        model["merges"] = [" ".join(merge) if as_text else merge for merge in extended["merges"]]
    return json.dumps(original, ensure_ascii=False).encode()


def prepend_to_card(path: Path, paragraphs: list[str]) -> None:
    """Write the paragraphs above any original model card. Keep its metadata, but not its scores."""
    original = path.read_text(encoding="utf-8-sig", errors="replace") if path.exists() else ""
    metadata = match[0] if (match := CARD_METADATA.match(original)) else ""
    parts = [BENCHMARK_SCORES.sub("", metadata), *paragraphs]
    if body := original.removeprefix(metadata).strip():
        parts += ["The rest of this card describes the model before this adaptation.", "---", body]
    path.write_text("\n\n".join(part.strip() for part in parts if part) + "\n", encoding="utf-8")


def _local_folder(name: str, patterns: list[str]) -> Path:
    """Return the model's folder, with these files if the hub or the cache has them.

    Only the hub can tell whether there are more such files, since transformers does not download them all.
    """
    if Path(name).is_dir():
        return Path(name)
    with suppress(hub.DownloadError):
        hub.download_files(name, lambda files: [f for f in files if any(fnmatchcase(f, p) for p in patterns)])
    if not (config := hub.cached_path(name, "config.json")):
        raise FileNotFoundError("the cache does not have its config.json")
    return config.parent


def read_original_files(name: str, model: Model) -> OriginalFiles:
    """Read the files to copy. The only subfolders are chat templates and sentence-transformers' modules."""
    model_name = Path(name).resolve().name if Path(name).is_dir() else name
    original = OriginalFiles(model_name, copy.deepcopy(getattr(model, "generation_config", None)))
    with report_load_errors(name):
        folder = _local_folder(name, DOWNLOADED)
        listing = folder / "modules.json"
        modules = {item["path"] for item in json.loads(listing.read_bytes())} if listing.is_file() else set()
        if modules - {""}:
            folder = _local_folder(name, DOWNLOADED + [f"{module}/*" for module in modules - {""}])
        for path in sorted(folder.iterdir()):
            if path.name in modules or path.name == "additional_chat_templates":
                for file in filter(Path.is_file, path.rglob("*")):
                    original.contents[file.relative_to(folder).as_posix()] = file.read_bytes()
            elif any(map(path.match, REWRITTEN)):
                continue
            elif not path.is_file() or any(map(path.match, OUTDATED)) or path.stat().st_size > MAX_BYTES:
                original.left_out.append(path.name)
            else:
                original.contents[path.name] = path.read_bytes()
    return original
