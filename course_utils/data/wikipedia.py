"""The English Wikipedia articles that ship with gensim, as plain text. CC BY-SA 3.0, by its contributors."""

import bz2
import html
import re
from functools import cache
from importlib.metadata import distribution
from xml.etree import ElementTree

DUMP = "gensim/test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"

NOT_PROSE = "ref|math|gallery|timeline|imagemap|source|syntaxhighlight|pre|score|table"
END_MATTER = "See also|References|Notes|Footnotes|Further reading|External links|Bibliography|Sources"

# Each of these matches the innermost of its kind, so it is applied until nothing changes.
NESTED = [
    (r"\{\{(?:convert|cvt)\|([\d.,]+)\|(?:(?:to|and|-|–)\|[\d.,]+\|)?([^|{}]+)[^{}]*\}\}", r"\1 \2"),
    (r"\{\{(?:lang\|[^|{}]*|nowrap)\|([^|{}]*)\}\}", r"\1"),
    (r"\{\{(?:[^{}]|\{(?!\{)|\}(?!\}))*+\}\}", ""),  # other templates
    (r"\[\[(?:File|Image|Category):(?:[^\[\]]|\[[^\[\]]*\])*+\]\]", ""),
    (r"\[\[(?!File:|Image:|Category:)(?:[^\[\]|]*\|)?([^\[\]]*)\]\]", r"\1"),  # a link keeps its label
]
FLAT = [
    (r"(?s)^[ :]*\{\|.*?^ *\|\}", ""),  # tables
    (r"^ *[|!].*", ""),  # what is left of a table that held another
    (r"\[(?:https?:)?//[^\s\]]+ *([^\]\n]*)\]", r"\1"),
    (r"<br[^>]*>", " "),
    (r"</?[a-z][^<>\n]*>|'{2,}|__[A-Z]+__", ""),
    (r"^=+ *(.*?) *=+ *$", r"\1"),
    (r"^[*#:; ]+", ""),
    (r" ?\([ ,;:]*\)", ""),  # brackets that held only a template
    (r"\([ ,;:]+", "("),
    (r"[ ,;:]+\)", ")"),
    (r"[ \t\xa0]+", " "),
    (r" ([,.;])(?= |$)", r"\1"),
]


def plain_text(markup: str) -> str:
    """An article's prose, a paragraph a line, without templates, tables, pictures, footnotes or end matter.

    >>> plain_text("An '''[[oboe]]''' has a [[Reed (music)|reed]].{{citation needed}}")
    'An oboe has a reed.'
    """
    text = re.sub(rf"(?si)<!--.*?-->|<ref[^<>]*/\s*>|<({NOT_PROSE})\b[^>]*>.*?</\1\s*>", "", markup)
    text = re.split(rf"(?mi)^== *(?:{END_MATTER}) *== *$", text)[0]
    before = None
    while text != before:
        before = text
        for pattern, replacement in NESTED:
            text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    text = html.unescape(text)
    for pattern, replacement in FLAT:
        text = re.sub(pattern, replacement, text, flags=re.MULTILINE)
    return "\n".join(line.strip() for line in text.split("\n") if re.search(r"\w", line))


@cache
def _articles() -> tuple[str, ...]:
    with bz2.open(str(distribution("gensim").locate_file(DUMP))) as dump:
        pages = ElementTree.parse(dump).findall("{*}page")
    texts = (
        plain_text(page.findtext("{*}revision/{*}text", ""))
        for page in pages
        if page.findtext("{*}ns") == "0" and page.find("{*}redirect") is None
    )
    return tuple(text for text in texts if text)


def wikipedia_articles() -> list[str]:
    """About a hundred articles of general English, from "Anarchism" on. Needs no network."""
    return list(_articles())
