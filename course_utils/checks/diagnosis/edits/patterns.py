"""Edits of a regular expression."""

import ast
import re
from collections.abc import Iterator

from course_utils.checks.diagnosis.edits.site import Changes, Site
from course_utils.checks.syntax_tree import fill, with_fields

# By cause: a pattern that finds a part of the student's pattern, and what may belong in its place.
# No quantifier is put after a group, since `(a+)+` can take exponential time.
REWRITES = [
    ("capturing-group", r"(?<!\\)\((?!\?)", ["(?:"]),
    ("space-in-quantifier", r"(?<=\{\d,) +", [""]),
    ("letter-range", r"A-z", ["A-Za-z"]),
    ("wrong-quantifier", r"(?<=[^(\\])[+*?]", ["", "+", "?"]),
    ("wrong-quantifier", r"(\]|\\[dsw]| )(?![+*?{])", [r"\1+", r"\1?"]),
    ("wrong-quantifier", r"(?<=\{)(?!1,)(\d?,)?", ["1,"]),
    ("wrong-characters", r"\\[dswDSW]|\.| (?![?*])", [r"\\s", r"\\d", "[A-Za-z]", "A-Za-z", ""]),
    ("wrong-characters", r"\]", [r"\\s]", r"\\d]", "A-Z]", "a-z]", "A-Za-z]"]),
    ("wrong-characters", r"\[\^?", ["[", "[^"]),
    ("optional-space", r"(?:^|(?<=\|))(?=[\[\\])", [" ?"]),
    ("optional-space", r"(?: |\\s)[?*]", ["", " ?"]),
]


def pattern_changes(site: Site) -> Changes:
    """Yield the changes to a string, if the function uses the module `re`."""
    if not site.scope.reads["re"] or isinstance(site.parent, ast.Expr):
        return
    match site.node:
        case ast.Constant(str(text)):
            for cause, changed in _rewrite(text):
                yield cause, with_fields(site.node, value=changed)
            is_whole = not isinstance(site.parent, ast.JoinedStr)
            for name in (name for name in site.scope.variables if name in text and is_whole):
                template = f"A.replace('{{{{', '{{').replace('}}}}', '}}').replace('{{{name}}}', '{name}')"
                yield "not-interpolated", fill(f"{template}.replace('{name}', str({name}))", site.node)
        case ast.FormattedValue(ast.Tuple([low, high]) as bounds):
            quantifier = fill("'{%s,%s}' % (B, C)", bounds, low, high)
            yield "braces-in-f-string", with_fields(site.node, value=quantifier)


def _rewrite(text: str) -> Iterator[tuple[str, str]]:
    for cause, pattern, replacements in REWRITES:
        found = list(re.finditer(pattern, text))
        for replacement in replacements:
            singly = [text[: one.start()] + one.expand(replacement) + text[one.end() :] for one in found]
            everywhere = [re.sub(pattern, replacement, text)] if len(found) > 1 else []
            yield from ((cause, changed) for changed in (*singly, *everywhere) if changed != text)
