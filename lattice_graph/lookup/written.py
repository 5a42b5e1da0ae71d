"""Where a typed phrase is written just so, whatever lemmas the tagger gave it there."""

from collections.abc import Mapping

import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import Corpus
from lattice_graph.lookup.notation import Notation
from lattice_graph.lookup.parser import Readings, parse
from lattice_graph.phrases import is_phrase, is_word, split_phrase
from lattice_graph.statistics.occurrences import Occurrences, find_occurrences


def written_otherwise(
    corpus: Corpus, text: str, phrase: str, parsed: Readings | None = None
) -> dict[str, Occurrences]:
    """The places that are written as `text` but whose lemmas are not `phrase`, by their lemmas.

    The commonest reading comes first. All have as many words as `phrase`, and the same gap.
    """
    if parsed is None:
        [parsed] = parse([text], corpus.language, corpus, guess=False)
    found = {}
    for other in dict.fromkeys(parsed.literal + parsed.gapped):
        can_occur = is_phrase(other) or (" " not in other and is_word(other))
        is_other = other != phrase and can_occur and _shape(other) == _shape(phrase)
        if is_other and len(places := find_occurrences(corpus, other)):
            found[other] = written_so(places, text.lower())
    ranked = sorted(found, key=lambda other: -len(found[other]))
    return {other: found[other] for other in ranked if len(found[other])}


def written_so(found: Occurrences, text: str) -> Occurrences:
    """Those that have the very words of `text`, and its capitals if it has any."""
    literal, gapped = Notation(found.corpus.language).wordings(text)
    keep_case = text != text.lower()
    wanted = _letters(pa.array(literal + gapped, pa.string()), keep_case)
    cases, numbers = found.distinct()
    same = pc.is_in(_letters(cases.wordings(), keep_case), wanted)
    return found[same.to_numpy(zero_copy_only=False)[numbers]]


def several_readings(readings: Mapping[str, int]) -> str:
    """A sentence on a phrase and the others that are written like it. Empty if there are none.

    >>> several_readings({"used to": 136, "use to": 4542})
    'The tagger read these words in 2 ways: of 4,678 places, 136 count as “used to” and 4,542 as \
“use to”.'
    """
    if len(readings) < 2:
        return ""
    (phrase, count), *others = readings.items()
    *parts, last = (
        f"{count:,} count{'s' * (count == 1)} as “{phrase}”",
        *(f"{places:,} as “{other}”" for other, places in others),
    )
    return (
        f"The tagger read these words in {len(readings)} ways: of {sum(readings.values()):,} "
        f"places, {', '.join(parts)} and {last}."
    )


def _shape(phrase: str) -> tuple[int, int]:
    lemmas, gap = split_phrase(phrase)
    return len(lemmas), gap


def _letters(wordings: pa.Array, keep_case: bool) -> pa.Array:
    """Without spaces, the kind of apostrophe, or punctuation that was typed around them."""
    wordings = wordings if keep_case else pc.utf8_lower(wordings)
    return pc.replace_substring_regex(wordings, r"[^\pL\pM\pN]+", "")
