"""The same counting on a Dask cluster. Text is sent to the workers, so they need no shared disk."""

from collections import Counter, deque
from collections.abc import Callable, Iterable
from typing import Any

from tokenizers import Tokenizer

from course_utils.adaptive.tokenizers import Ids
from course_utils.data.passages import blocks_of_lines
from course_utils.errors import CourseError

SHARD = 16_000_000  # characters a task: each task tokenizes its distinct words anew, so large ones are best
PATIENCE = 30  # seconds to wait for the scheduler, and again for a first worker

Count = Callable[[Iterable[str], Tokenizer, int], Counter[Ids]]


def _count_shard(
    count: Count, shard: str, specification: str, split_special_tokens: bool, max_len: int
) -> Counter[Ids]:
    encoder = Tokenizer.from_str(specification)
    encoder.encode_special_tokens = split_special_tokens  # the specification leaves this out
    return count([shard], encoder, max_len)


def count_on_cluster(
    count: Count, texts: Iterable[str], encoder: Tokenizer, max_len: int, address: str
) -> Counter[Ids]:
    """Keep every worker busy with shards of the texts, and add up their counts as they arrive."""
    try:
        import dask.config
        import distributed
    except ImportError as error:
        raise CourseError("a scheduler needs Dask: pip install 'dask[distributed]'") from error
    try:
        client = distributed.Client(address, timeout=PATIENCE, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CourseError(f"could not reach a Dask scheduler at {address}: {error}") from error

    arguments = encoder.to_str(), encoder.encode_special_tokens, max_len
    counts: Counter[Ids] = Counter()
    running: deque[Any] = deque()
    # A shard travels inside its task, so that the scheduler can run it again if a worker is lost.
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"}):
        try:
            client.wait_for_workers(1, timeout=PATIENCE)
            client.run(_is_installed)
        except TimeoutError as error:
            raise CourseError(f"the Dask scheduler at {address} has no workers.") from error
        except ImportError as error:
            raise CourseError(f"install this package on every Dask worker: one said {error}.") from error
        for shard in blocks_of_lines(texts, SHARD):
            running.append(client.submit(_count_shard, count, shard, *arguments, pure=False))
            if len(running) > 2 * len(client.nthreads()):
                counts.update(running.popleft().result())
        while running:
            counts.update(running.popleft().result())
    return counts


def _is_installed() -> None:
    """Does nothing, but a worker must import this module to find that out."""
