"""Print the summary with which `course adapt` ends. This module is slow to import, as it needs torch."""

from rich.table import Table

from course_utils.adaptive.result import Adaptation
from course_utils.adaptive.tokenizers import vocabulary_class
from course_utils.adaptive.tokenizers.backend import Ids, decode
from course_utils.commands import console

TOP_TOKENS = 10
SMALL_SAVING = 0.03


def printable_line(text: str) -> str:
    """Drop control characters and outer spaces, and replace whatever the terminal cannot show."""
    return console.printable("".join(filter(str.isprintable, text)).strip())


def print_top_tokens(result: Adaptation) -> None:
    """Print a table of the best new tokens. Those with only part of a character go last."""

    def rank(pieces: Ids) -> tuple[bool, float]:
        return "\ufffd" in decode(result.tokenizer, pieces), -result.tokens[pieces].score

    table = Table("top tokens", "old pieces", box=None)
    for heading in ("in domain", "in base", "score"):
        table.add_column(heading, justify="right")
    for pieces in sorted(result.tokens, key=rank)[:TOP_TOKENS]:
        word, candidate = printable_line(decode(result.tokenizer, pieces)), result.tokens[pieces]
        parts = [printable_line(decode(result.tokenizer, [piece])) for piece in pieces]
        counts = f"{candidate.domain_count:,}", f"{candidate.base_count:,}"
        table.add_row(word, "|".join(parts), *counts, f"{candidate.score:,.2f}")
    console.out.print("", table, "", sep="\n")


def print_figures(result: Adaptation, requested: int | None, held_out: str | None) -> None:
    """Print how many tokens were added and saved, and what that cost. `requested` is --tokens."""
    say, added, saved = console.out.print, len(result.tokens), result.savings
    why_fewer = ""
    if len(result.quality.rounds) > 1:
        why_fewer = f", since {result.quality.rounds[-2].tokens:,} were not within the tolerance"
    elif requested and added < requested:
        why_fewer = f", fewer than the {requested:,} asked for: there are no more candidates"
    say(f"Tokens added: {added:,}{why_fewer}.")
    if result.inside_words:
        say("They are merges that fire inside words too, chosen by frequency.")
    if result.init in ("projection", "network"):
        say(f"Rows: {result.projected:,} projected; {added - result.projected:,} too rare, given the mean.")
    if saved.before:
        text = held_out or "the domain's last tenth, with tokens chosen from the rest"
        counts = f"from {saved.before:,} to {saved.after:,}"
        say(f"Tokens saved on held-out text: {saved.share:.1%}, {counts} ({text}).")
        if saved.share < SMALL_SAVING:
            say("More text, more --tokens or --inside-words may save more.")
        if vocabulary_class(result.tokenizer).words_can_grow:
            say(f"Words that grew there, taking more tokens than before: {saved.grown:,} of {saved.words:,}.")
    else:
        say("Tokens saved on held-out text: not measured, as none could be set aside. Use --held-out.")
    before = result.model.num_parameters() - result.parameters_added
    say(f"Parameters added: {result.parameters_added:,} ({result.parameters_added / before:.1%}).")
    if training := result.training:
        amount = f"{training.steps:,} steps, {training.characters:,} characters"
        say(f"Trained for {training.seconds:.0f} s on {training.device}: {amount}.")
    if left_out := result.original_files.left_out:
        say(printable_line(f"Not copied from the original's folder: {', '.join(left_out)}."))


def print_degradation(result: Adaptation) -> None:
    """Print how the model compares with the original, what a decoder generated, and any warnings."""
    say = console.out.print
    if result.harm:
        say(f"\nThe adapted {result.task_name} against the original, on held-out passages:")
    for degradation in result.harm:
        say(console.printable(f"  {degradation}"))
    for sample in result.quality.continuations:
        say(console.printable(f"\nAfter {sample.prompt!r}"))
        say(console.printable(f"  the old writes {sample.old!r}\n  the new writes {sample.new!r}"))
    for warning in result.warnings:
        say(f"\nWarning: {warning}", style="bold")
