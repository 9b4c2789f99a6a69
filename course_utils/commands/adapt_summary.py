"""What `course adapt` says of its result."""

from typing import TYPE_CHECKING

from rich.table import Table

from course_utils import console

if TYPE_CHECKING:
    from course_utils.adaptive import Adaptation, Candidate, Ids

TOP = 10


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


def print_figures(result: "Adaptation", asked: int, init: str, held_out: str | None) -> None:
    from course_utils.adaptive.kinds import kind_of

    say, added, saved = console.out.print, len(result.tokens), result.savings
    fewer = f", fewer than the {asked:,} asked for: there are no more candidates" if added < asked else ""
    say(f"Tokens added: {added:,}{fewer}.")
    if result.inside_words:
        say(
            "They are merges that fire inside words too, chosen by frequency whatever --score and --rule say."
        )
    if init in ("projection", "network"):
        say(f"Rows: {result.projected:,} projected; {added - result.projected:,} too rare, given the mean.")
    if saved.before:
        text = held_out or "the domain's last tenth, with tokens chosen from the rest"
        say(
            f"Tokens saved on held-out text: {saved.share:.1%}, "
            f"from {saved.before:,} to {saved.after:,} ({text})."
        )
        if kind_of(result.tokenizer).words_can_grow:
            say(f"Words that grew there, taking more tokens than before: {saved.grown:,} of {saved.words:,}.")
    else:
        say("Tokens saved on held-out text: not measured, as none could be set aside. Use --held-out.")
    before = result.model.num_parameters() - result.parameters_added
    say(f"Parameters added: {result.parameters_added:,} ({result.parameters_added / before:.1%}).")
    if result.teaching:
        taught = result.teaching
        say(
            f"Taught for {taught.seconds:.0f} s on {taught.device}: "
            f"{taught.steps:,} steps, {taught.characters:,} characters."
        )
    if result.source.left_out:
        say(printable(f"Not copied from the original's folder: {', '.join(result.source.left_out)}."))


def print_harm(result: "Adaptation") -> None:
    if result.harm:
        console.out.print(
            f"\nDoes this {result.job} still do its job? On held-out passages, old against new:"
        )
    for harm in result.harm:
        figure = f"{harm.new:.3f}, where 1 is the same"
        if harm.is_loss:
            figure = (
                f"{harm.old:.3f} before, {harm.new:.3f} now ({harm.new / harm.old - 1:+.1%}; lower is better)"
            )
        console.out.print(f"  {harm.text} text, {harm.passages:,} passages: {harm.measure} {figure}")
    for writing in result.writings:
        lines = (
            f"\nAfter {writing.prompt!r}",
            f"  the old writes {writing.old!r}",
            f"  the new writes {writing.new!r}",
        )
        console.out.print(console.printable("\n".join(lines)))
    for warning in result.warnings:
        console.out.print(f"\nWarning: {warning}", style="bold")
