"""Text to learn from: the corpora that come with pip, the public sets, and readers for your own files."""

from course_utils.data.catalogue import CATALOGUE, DataSet, load_documents
from course_utils.data.corpus import Corpus
from course_utils.data.download import fetch
from course_utils.data.hpo import Term, hpo_documents, hpo_terms
from course_utils.data.wikipedia import wikipedia_articles

__all__ = [
    "CATALOGUE",
    "Corpus",
    "DataSet",
    "Term",
    "fetch",
    "hpo_documents",
    "hpo_terms",
    "load_documents",
    "wikipedia_articles",
]
