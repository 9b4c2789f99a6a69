"""The templates. Every value is escaped, so a student's text stays text."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from autograder.reports.markdown import prose
from autograder.reports.marks import number

templates = Environment(
    loader=PackageLoader(__package__),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def with_code(text: str) -> list[tuple[str, bool]]:
    """Hints put `code` in backticks.

    >>> with_code("Use `dim`.")
    [('Use ', False), ('dim', True), ('.', False)]
    """
    return [(part, i % 2 == 1) for i, part in enumerate(text.split("`"))]


templates.filters.update(number=number, prose=prose, with_code=with_code)
