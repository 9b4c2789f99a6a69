"""`course fetch`: download in advance what the course would download on first use."""

from typing import Annotated

import typer

from course_utils.commands.console import out


def fetch(
    data: Annotated[
        bool, typer.Option(help="The public data sets and the experiments' models too; no lesson needs them.")
    ] = True,
) -> None:
    """Download every model and data set, so that the course runs offline."""
    from course_utils.data import download as data_sets
    from course_utils.models import MODELS, XLMR, download, load_tokenizer

    for model in MODELS:
        out.print(f"model {model}")
        download(model)
    out.print(f"tokenizer {XLMR}")
    load_tokenizer(XLMR)
    out.print("The lessons and assignments now run offline.")
    if data:
        out.print(f"model {XLMR}")
        download(XLMR)
        for name in data_sets.registry():
            out.print(f"data set {name}")
            data_sets.fetch(name)
