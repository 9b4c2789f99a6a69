"""Find the new tokens in one of two ways: at the starts of words, as the paper does, or inside words."""

from course_utils.adaptive.choose import choose_sequences
from course_utils.adaptive.evaluation.held_out import SplitCorpus
from course_utils.adaptive.evaluation.sampling import sample_text
from course_utils.adaptive.options import AdaptOptions
from course_utils.adaptive.score import Candidate, required_count, score_sequences
from course_utils.adaptive.tasks.base import ModelTask
from course_utils.adaptive.tokenizers import vocabulary_class
from course_utils.adaptive.tokenizers.backend import Ids
from course_utils.adaptive.tokenizers.inside_words import count_anywhere, learn_merges
from course_utils.errors import CourseError

MAX_TEXT = 5_000_000  # characters of each corpus that are read to find merges inside words


class NothingToAdd(CourseError):
    """No sequence in the domain qualifies as a token."""


def select_tokens(
    task: ModelTask, options: AdaptOptions, corpora: list[SplitCorpus], inside_words: bool, use_held_out: bool
) -> dict[Ids, Candidate]:
    """Return the new tokens, best first. Dropping tokens from the end leaves a valid vocabulary.

    `corpora` are the domain and the base. With `use_held_out`, their held-out text is read too.
    """
    tokenizer, n = task.old_tokenizer, options.tokens_for(task)
    min_count = required_count(options.rule, options.min_count)
    if inside_words:
        samples = [sample_text(corpus.all_texts if use_held_out else corpus, MAX_TEXT) for corpus in corpora]
        chosen = learn_merges(samples[0], tokenizer, n, min_count)
        in_domain, in_base = (count_anywhere(sample, tokenizer, chosen) for sample in samples)
        candidates = score_sequences(in_domain, in_base, "frequency", min_count=1)
    else:
        in_domain, in_base = (corpus.all_counts if use_held_out else corpus.counts for corpus in corpora)
        candidates = score_sequences(in_domain, in_base, options.score_method, options.rule, min_count)
        chosen = choose_sequences(candidates, tokenizer, n)
    return {sequence: candidates[sequence] for sequence in chosen}


def nothing_to_add_error(task: ModelTask, options: AdaptOptions, inside_words: bool) -> NothingToAdd:
    """Build the error that tells the user why no token was found, and what to try."""
    n = required_count(options.rule, options.min_count)
    if inside_words:
        needs, tip = f"Two tokens must follow each other {n} times inside words", ""
    else:
        where = "in each corpus" if options.rule == "strict" else "in the domain corpus"
        space = ", follow a space" if vocabulary_class(task.old_tokenizer).needs_leading_space else ""
        needs = f"A word must be cut into pieces{space}, occur {n} times {where}, and have a positive score"
        tip = ", use --rule smoothed" if options.rule == "strict" else ", use --inside-words"
    return NothingToAdd(f"there is no token to add. {needs}. Bring more text{tip}, or lower --min-count.")
