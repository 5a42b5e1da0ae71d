"""Tagging and lemmatising, each a pure function of one passage."""

import re
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import zip_longest

from lattice_graph.corpus.taggers import SentenceTagger, TaggerName, load_tagger
from lattice_graph.corpus.tokens import (
    PASSAGE,
    Batch,
    Document,
    Entry,
    File,
    Job,
    Mark,
    Passage,
    Raw,
    Token,
    Untagged,
)
from lattice_graph.languages.language import Language
from lattice_graph.runtime.parallel import thread_count

LONG_PASSAGE = 1 << 22
"""The characters that HanTa is given at first. The more, the more words recur among them."""
_AT_ONCE = 8 * LONG_PASSAGE
"""Its passages grow with the text, until all the threads together have this much."""
_COST_OF_A_LEMMA = 40
"""Lemmatising one word takes about as long as tagging this many characters."""


def tag_passage(passage: Passage, language: Language, name: TaggerName) -> Batch:
    return tag_parts(passage.parts, load_tagger(name, language))


def tag_parts(parts: Iterable[Raw | Token], tagger: SentenceTagger) -> Batch:
    entries: list[Entry] = []
    for part in parts:
        if isinstance(part, str):
            for sentence in tagger.sentences(part):
                entries += [*sentence, Mark.SENTENCE_END]
        elif isinstance(part, Untagged):
            for token, lemma in zip_longest(tagger.tag(part.forms), part.lemmas):
                entries.append(token._replace(lemma=lemma) if lemma else token)
            entries.append(Mark.SENTENCE_END)
        elif isinstance(part, Token):
            lemmas = tagger.lemmas(part.form)
            entries.append(part._replace(lemma=next(filter(None, lemmas), part.form)))
        else:
            entries.append(part)
    return Batch.of(entries)


def inflected_as(tag: str, language: Language) -> list[str]:
    """The tagger's own tags for a word with this one, or none if the word is not inflected."""
    rules = language.tagger.get("inflected", {}).items()
    return next((own for given, own in rules if re.fullmatch(given, tag, re.IGNORECASE)), [])


def size_of(part: Raw | Token) -> int:
    """How much work a part is, in characters of raw text."""
    if isinstance(part, Token):
        return _COST_OF_A_LEMMA
    if isinstance(part, Document):
        return 0
    return len(part) if isinstance(part, str) else sum(map(len, part.forms))


def in_passages(
    items: Iterable[File | Batch | Job | Raw | Token], is_cached: Callable[[], bool]
) -> Iterator[File | Batch | Job | Passage]:
    """The same items, with neighbouring untagged parts gathered into passages.

    Where they are cached, the text itself decides where most passages end. So after one text has
    been added or changed, those that follow still fall into passages that the cache knows.
    """
    parts: list[Raw | Token] = []
    size, limit = 0, LONG_PASSAGE
    longest = max(limit, _AT_ONCE // thread_count())
    for item in items:
        if not isinstance(item, File | Batch | Job):
            parts.append(item)
            size += (own := size_of(item))
            if not is_cached():
                if size < limit:
                    continue
                limit = min(limit * 3 // 2, longest)
            elif size < 4 * PASSAGE and zlib.crc32(ascii(item[:200]).encode()) % PASSAGE >= own:
                continue
        if parts:
            yield Passage(tuple(parts))
            parts, size = [], 0
        if isinstance(item, File | Batch | Job):
            yield item
    if parts:
        yield Passage(tuple(parts))
