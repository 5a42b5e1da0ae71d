"""What the punctuation, spacing and capitals of a corpus show about its words and its language."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.corpus.corpus import BARRIER, Corpus, per_corpus_on_disk
from lattice_graph.languages.tagset import INDUCED, Tagset
from lattice_graph.runtime.kernels import Array, kernel
from lattice_graph.runtime.parallel import ranges

_CLASSES = "X ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN SCONJ VERB"
CLASS_BIT = {name: 1 << place for place, name in enumerate(_CLASSES.split())}
TRAITS = ("barrier", "clitic", "opener", "common", "marker", "adposition", "noun", "verb")

_STRETCH, _MOST_STRETCHES = 1 << 16, 128
"""Barriers are counted in this much of a corpus, spread evenly."""
_COMMON = 1 / 1000
_MANY_CAPITALS = 0.18
"""German gives a capital to more than this share of the words inside a clause. Names take fewer."""
_OFTEN_BARE = 0.36
_PRIOR_USES = 16


class Habits(NamedTuple):
    """How each word behaves, wherever it stands.

    Attributes:
        closing_rate: The share of words that come just before a barrier.
        opens: For each lemma, log2 of how much oftener than other words it follows a barrier.
            `closes` is the same for coming before one.
        common: For each lemma, whether it is one in a thousand words, or more.
        clitic: For each token type, whether it is nearly always joined to the word before (*n't*).
        capital: For each token type, whether it has a capital that suggests a name.
        inflected: For each token type, whether its form differs from its lemma.
        traits: For each token type, a byte for each of the `TRAITS`, which is 1 if it has it. So a
            sum of up to 255 of them counts all the traits at once.
        head_final: Whether adpositions and subordinators come before a barrier more often than
            after one. Adpositions alone do so in spoken English too, which strands them.
        bare_nouns: Whether a noun often comes straight after an adposition, for want of articles.
    """

    closing_rate: float
    opens: Array
    closes: Array
    common: Array
    clitic: Array
    capital: Array
    inflected: Array
    traits: Array
    head_final: bool
    bare_nouns: bool


def class_masks(
    tags: Array, tag_names: pa.Array, lemmas: Array, lemma_names: pa.Array, tagset: Tagset
) -> Array:
    """The `CLASS_BIT` of each of some words, given as the symbols of their tags and lemmas."""
    named = ["", *tagset.named_lemmas]
    cases = pc.index_in(lemma_names, pa.array(named, lemma_names.type)).fill_null(0).to_numpy()
    masks = np.ones((len(tag_names), len(named)), np.int16)
    present = np.unique(cases).tolist()
    for row, tag in enumerate(tag_names.to_pylist()):
        masks[row, present] = [CLASS_BIT.get(tagset.shape_class(tag, named[c]), 1) for c in present]
    return masks[tags, cases[lemmas]]


def among(masks: Array, classes: str) -> Array:
    """Whether each mask holds any of these classes."""
    return masks & sum(CLASS_BIT[name] for name in classes.split()) != 0


@per_corpus_on_disk
def habits_of(corpus: Corpus) -> Habits:
    lemmas = corpus.lemmas.symbols
    is_word = lemmas != BARRIER
    uses, opening, closing = contacts = np.zeros((3, len(lemmas)), np.int64)
    parts = ranges(len(corpus.tokens), _STRETCH)
    for part in parts[:: -(-len(parts) // _MOST_STRETCHES)]:
        _contacts(corpus.tokens[max(part.start - 1, 0) : part.stop + 1], ~is_word, contacts)
    contacts *= is_word
    rate = (closing.sum() + 1) / (uses.sum() + 1)
    by_chance = rate * (np.bincount(lemmas, uses) + _PRIOR_USES)
    opens, closes = (
        np.log2((np.bincount(lemmas, met) + rate * _PRIOR_USES) / by_chance)
        for met in (opening, closing)
    )
    counts = corpus.types["count"].to_numpy() * is_word
    common = np.bincount(lemmas, counts) >= _COMMON * counts.sum()
    classes = class_masks(*corpus.tags, *corpus.lemmas, corpus.tagset) * is_word
    clitic = _clitics(corpus, counts)
    traits = (
        ~is_word, clitic, is_word & (opens[lemmas] > 0), common[lemmas],
        *(among(classes, some) for some in ("AUX PART", "ADP", "NOUN PROPN", "VERB")),
    )  # fmt: skip
    linking = among(classes, "ADP SCONJ")
    # Induced classes seldom tell subordinators, which would make up for stranded prepositions.
    lead = 2 if corpus.tagset.name == INDUCED else 1
    sample = classes[corpus.tokens[:: len(corpus.tokens) // _STRETCH + 1]]
    following = classes[corpus.tokens[1 :: len(corpus.tokens) // _STRETCH + 1]]
    governed = following[among(sample[: len(following)], "ADP")]
    return Habits(
        rate, opens, closes, common, clitic, _capitals(corpus, uses - opening, classes),
        _flags(pc.not_equal(corpus.column("lemma"), corpus.folded_forms)),
        np.stack(traits, 1).view("<u8").ravel(),
        bool(closing[linking].sum() > lead * opening[linking].sum()),
        bool(among(governed, "NOUN").sum() > _OFTEN_BARE * len(governed)),
    )  # fmt: skip


@kernel
def _contacts(tokens: Array, is_barrier: Array, contacts: Array) -> None:
    for position in range(1, len(tokens) - 1):
        token = tokens[position]
        contacts[0, token] += 1
        contacts[1, token] += is_barrier[tokens[position - 1]]
        contacts[2, token] += is_barrier[tokens[position + 1]]


def _clitics(corpus: Corpus, counts: Array) -> Array:
    """A script with no spaces has none."""
    joined = counts * _flags(pc.match_substring_regex(corpus.column("written"), "^[^ ]"))
    forms = pc.dictionary_encode(corpus.column("form")).indices.to_numpy()
    usually = np.bincount(forms, joined) > 0.9 * np.bincount(forms, counts)
    lower = _flags(pc.equal(corpus.column("form"), corpus.folded_forms))
    return usually[forms] & lower & (joined > 0) & (2 * joined.sum() < counts.sum())


def _capitals(corpus: Corpus, inside: Array, classes: Array) -> Array:
    """`inside` counts each type where it does not open a clause."""
    capital = _flags(pc.match_substring_regex(corpus.column("form"), r"^\p{Lu}."))
    capital &= ~among(classes, "PRON")
    for usual in ("NOUN", "PROPN"):  # induced classes may not tell the two apart
        if inside[capital].sum() > _MANY_CAPITALS * inside.sum():
            capital &= ~among(classes, usual)
    return capital


def _flags(mask: pa.Array) -> Array:
    return mask.to_numpy(zero_copy_only=False)
