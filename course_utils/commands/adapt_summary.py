"""What `course adapt` says of its result."""

from typing import TYPE_CHECKING

from rich.table import Table

from course_utils.commands import console

if TYPE_CHECKING:
    from course_utils.adaptive import Adaptation, Candidate, Ids

TOP = 10
SMALL_SAVING = 0.03


def printable(token: str) -> str:
    """On one line, and without its leading space."""
    return console.printable("".join(filter(str.isprintable, token)).strip())


def print_top_tokens(result: "Adaptation") -> None:
    def rank(token: tuple["Ids", "Candidate"]) -> tuple[bool, float]:
        """Whole characters first, since a part of one cannot be shown."""
        pieces, found = token
        return "\ufffd" in result.tokenizer.decode(list(pieces)), -found.score

    table = Table("top tokens", "old pieces", box=None)
    for heading in ("in domain", "in base", "score"):
        table.add_column(heading, justify="right")
    for pieces, found in sorted(result.tokens.items(), key=rank)[:TOP]:
        word = printable(result.tokenizer.decode(list(pieces)))
        parts = [printable(result.tokenizer.decode([piece])) for piece in pieces]
        counts = f"{found.domain_count:,}", f"{found.base_count:,}"
        table.add_row(word, "|".join(parts), *counts, f"{found.score:,.2f}")
    console.out.print("", table, "", sep="\n")


def print_figures(result: "Adaptation", asked: int | None, held_out: str | None) -> None:
    from course_utils.adaptive.tokenizers import kind_of

    say, added, saved = console.out.print, len(result.tokens), result.savings
    fewer = ""
    if result.attempts[1:]:
        fewer = f", since {result.attempts[-2].tokens:,} were not within the tolerance"
    elif asked and added < asked:
        fewer = f", fewer than the {asked:,} asked for: there are no more candidates"
    say(f"Tokens added: {added:,}{fewer}.")
    if result.inside_words:
        say("They are merges that fire inside words too, chosen by frequency.")
    if result.init in ("projection", "network"):
        say(f"Rows: {result.projected:,} projected; {added - result.projected:,} too rare, given the mean.")
    if saved.before:
        text = held_out or "the domain's last tenth, with tokens chosen from the rest"
        say(
            f"Tokens saved on held-out text: {saved.share:.1%}, "
            f"from {saved.before:,} to {saved.after:,} ({text})."
        )
        if saved.share < SMALL_SAVING:
            say("More text, more --tokens or --inside-words may save more.")
        if kind_of(result.tokenizer).words_can_grow:
            say(f"Words that grew there, taking more tokens than before: {saved.grown:,} of {saved.words:,}.")
    else:
        say("Tokens saved on held-out text: not measured, as none could be set aside. Use --held-out.")
    before = result.model.num_parameters() - result.parameters_added
    say(f"Parameters added: {result.parameters_added:,} ({result.parameters_added / before:.1%}).")
    if result.teaching:
        training = result.teaching
        say(
            f"Trained for {training.seconds:.0f} s on {training.device}: "
            f"{training.steps:,} steps, {training.characters:,} characters."
        )
    if result.source.left_out:
        say(printable(f"Not copied from the original's folder: {', '.join(result.source.left_out)}."))


def print_degradation(result: "Adaptation") -> None:
    if result.harm:
        console.out.print(f"\nThe adapted {result.job} against the original, on held-out passages:")
    for harm in result.harm:
        console.out.print(console.printable(f"  {harm}"))
    for writing in result.writings:
        lines = (
            f"\nAfter {writing.prompt!r}",
            f"  the old writes {writing.old!r}",
            f"  the new writes {writing.new!r}",
        )
        console.out.print(console.printable("\n".join(lines)))
    for warning in result.warnings:
        console.out.print(f"\nWarning: {warning}", style="bold")
