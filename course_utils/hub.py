"""Load from the Hugging Face hub: from its cache first, and otherwise by a download that shows its progress.

transformers alone asks the hub about each file on each load, so a refusing proxy stops even a cached model.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers
from huggingface_hub import constants, try_to_load_from_cache
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars, logging

from course_utils.download_progress import file_bar, status_line

ANSWER_SECONDS = 20  # How long to wait for the list of a model's files.


@dataclass(frozen=True)
class Part:
    """The files of one part of a model, as patterns in the order in which they are downloaded."""

    # transformers uses defaults for these if the cache lacks them, which would hide an unfinished download.
    essential: Sequence[str]
    files: Sequence[str]
    formats: Sequence[Sequence[str]] = ()  # Of these, only the first that the model has is downloaded.

    def choose(self, on_hub: Sequence[str]) -> list[str]:
        """Return the files to download, of those that the hub has."""
        return matching(on_hub, self.files) + next(
            filter(None, (matching(on_hub, f) for f in self.formats)), []
        )


CONFIG = Part(essential=["config.json"], files=["config.json"])
TOKENIZER = Part(
    essential=["tokenizer_config.json", "tokenizer.json"],
    files=[
        *("config.json", "tokenizer_config.json", "special_tokens_map.json", "added_tokens.json"),
        *("chat_template.jinja", "vocab.json", "vocab.txt", "merges.txt", "*.model", "tokenizer.json"),
    ],
)
WEIGHTS = Part(
    essential=["config.json"],
    files=["config.json", "generation_config.json"],
    formats=[
        ["model.safetensors"],
        ["model.safetensors.index.json", "model-*-of-*.safetensors"],
        ["pytorch_model.bin"],
        ["pytorch_model.bin.index.json", "pytorch_model-*-of-*.bin"],
    ],
)


class DownloadError(OSError):
    """The hub could not be reached, or did not give a file."""


def from_pretrained(loader: Any, name: str, part: Part, **options: object) -> Any:
    """Call `loader.from_pretrained` on a folder or a name. Ask the hub only if the cache lacks files."""
    if Path(name).exists() or constants.HF_HUB_OFFLINE:
        return loader.from_pretrained(name, **options)
    # The cache also remembers which files a model does not have. It gives None only for an unknown file.
    if all(try_to_load_from_cache(name, file) is not None for file in part.essential):
        with suppress(OSError), _offline():
            return loader.from_pretrained(name, **options)
    download_files(name, part.choose)
    with _asking_the_hub():  # This gets any file of another name, and notes those that do not exist.
        return loader.from_pretrained(name, revision=_cached_commit(name), **options)


def download_files(name: str, choose: Callable[[list[str]], list[str]]) -> None:
    """Put the chosen files of a model in the cache, or raise a `DownloadError`.

    They come from the commit that the cache has begun. A newer one would hide the files that are there.
    """
    commit = _cached_commit(name)
    with _asking_the_hub():
        listing = huggingface_hub.model_info(name, revision=commit, timeout=ANSWER_SECONDS).siblings or []
        chosen = choose([file.rfilename for file in listing])
        if missing := [file for file in chosen if not cached_path(name, file)]:
            with status_line(name.rpartition("/")[2]) as show:
                for number, file in enumerate(missing, 1):
                    bar = file_bar(show, number, len(missing))
                    huggingface_hub.hf_hub_download(name, file, revision=commit, tqdm_class=bar)


def cached_path(name: str, file: str) -> Path | None:
    """Return the path of a model's file in its folder or in the cache, or None if it is not there."""
    found = Path(name, file) if Path(name).is_dir() else try_to_load_from_cache(name, file)
    return Path(found) if isinstance(found, str | Path) and Path(found).is_file() else None


def matching(files: Sequence[str], patterns: Iterable[str]) -> list[str]:
    """Return the files that match, in the order of the patterns. A `*` does not match a `/`."""
    pairs = ((file, pattern) for pattern in patterns for file in files)
    return list(dict.fromkeys(f for f, p in pairs if fnmatchcase(f, p) and f.count("/") == p.count("/")))


def hide_loading_bars() -> None:
    """Hide the bars that transformers shows when it reads or writes weights, but not those of downloads."""
    shows_downloads = not are_progress_bars_disabled()
    transformers.logging.disable_progress_bar()
    if shows_downloads:
        enable_progress_bars()


def _cached_commit(name: str) -> str | None:
    config = cached_path(name, "config.json")
    return config.parent.name if config else None


@contextmanager
def _offline() -> Iterator[None]:
    """Turn on the hub's offline mode. With `local_files_only`, transformers may still ask for an adapter."""
    before, constants.HF_HUB_OFFLINE = constants.HF_HUB_OFFLINE, True
    try:
        yield
    finally:
        constants.HF_HUB_OFFLINE = before


@contextmanager
def _asking_the_hub() -> Iterator[None]:
    """Turn any failure into a `DownloadError`, and hide the hub's advice on accounts and symbolic links."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity_error()
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", message=".*uses symlinks by default")
            yield
    except Exception as error:  # Each version of the hub's client raises those of another HTTP library.
        raise DownloadError(f"{type(error).__name__}: {error}") from error
    finally:
        logging.set_verbosity(verbosity)
