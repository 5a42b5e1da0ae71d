"""What a model is: its terms, who competes, and the weights of the edges."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike

from lattice_graph.corpus.corpus import Corpus
from lattice_graph.errors import LatticeGraphError
from lattice_graph.languages.tagset import Tagset
from lattice_graph.models.shapes import Outlines
from lattice_graph.models.weights import frequency_blend
from lattice_graph.runtime.kernels import Array
from lattice_graph.runtime.parallel import in_threads, ranges
from lattice_graph.settings import Settings
from lattice_graph.statistics.candidates import Candidates
from lattice_graph.statistics.habits import Habits, habits_of
from lattice_graph.statistics.ngrams import Ngrams
from lattice_graph.statistics.occurrences import Occurrences
from lattice_graph.statistics.predictability import SlotCounts
from lattice_graph.statistics.subsumption import Below

MIN_SCORE = 2.0
"""The least that competes."""
_MOST_BITS = 100
_PART = 1 << 16


@dataclass(eq=False)
class Statistics:
    """All the candidates, as a term measures them. Each array has one entry for each of them.

    Attributes:
        candidates: Their `counts`, `documents`, and `words` and `tags` as numbers.
        slots: The counts behind each word's LPR.
        direct: The candidates that are each one less a word.
    """

    corpus: Corpus
    settings: Settings
    candidates: Candidates
    slots: SlotCounts
    direct: Below
    min_lpr: Array

    @cached_property
    def phrases(self) -> list[str]:
        """Their lemmas, as in `keep * under wrap`."""
        return self.candidates.phrases.to_pylist()

    @cached_property
    def outlines(self) -> Outlines:
        tags, names = self.candidates.tags, self.candidates.tag_names
        words, lemmas = self.candidates.words, self.corpus.lemmas.names
        return Outlines.of(tags, names, words, lemmas, self.corpus.tagset)

    @cached_property
    def habits(self) -> Habits:
        found, given = habits_of(self.corpus), self.settings.head_final
        return found if given is None else found._replace(head_final=bool(given))

    @cached_property
    def sorts(self) -> Array:
        return self.outlines.sorts

    @cached_property
    def blend(self) -> Array:
        return self.in_parts(lambda rows: frequency_blend(self.candidates.counts[rows]))

    def in_parts(self, measure: Callable[[slice], Array]) -> Array:
        """A number for each candidate, worked out on all cores, a cacheful of rows at a time."""
        values = np.empty(len(self.candidates))
        parts = ranges(len(values), _PART)
        list(in_threads(lambda rows: np.copyto(values[rows], measure(rows)), parts))
        return values


@dataclass(frozen=True)
class Facts:
    """One candidate, as a term explains it. What a copy of the lattice leaves out is None.

    Attributes:
        node: Its attributes, with each term's bits.
        occurrences: All of them, or a sample if they are very many.
        slots: For each word, the fields of `SlotCounts`.
        longer: Gives the nodes directly above it, and `shorter` those directly below.
    """

    node: dict[str, Any]
    settings: Settings
    tagset: Tagset
    corpus: Corpus | None
    occurrences: Occurrences | None
    slots: Sequence[dict[str, int]] | None
    longer: Callable[[], pa.Table]
    shorter: Callable[[], pa.Table]
    is_candidate: Callable[[str], bool]


@dataclass(frozen=True)
class Reason:
    """Why a term gave a phrase its bits, worded to follow "because".

    Attributes:
        figures: The counts and words that the text rests on.
        supporting: What a verdict quotes in the phrase's favour, if not `text`.
        opposing: What it quotes against the phrase, if not `text`.
        compound: Whether it has an "and" of its own, so that another would confuse.
    """

    text: str
    figures: Mapping[str, Any] = field(default_factory=dict)
    supporting: str = ""
    opposing: str = ""
    compound: bool = False


@dataclass(frozen=True)
class Term:
    """One piece of evidence about a phrase, in bits. Each bit doubles its score.

    A lattice stores the name, the question and the bits, and never the code. Where the term is
    not installed, an explanation gives those alone.

    Args:
        name: That of its column: lower-case letters, digits and underscores.
        measure: Takes the `Statistics` of all candidates, and returns bits for each, from -100 to
            100. They are kept to a tenth of a bit.
        reason: Takes the `Facts` of one, and returns a `Reason` or its text.
        question: What it asks of a phrase, in a user's words.
        refines_lpr: Whether it corrects minLPR, so that the two are one reason.

    Examples:
        >>> brevity = lg.Term(
        ...     "brevity",
        ...     lambda found: [-len(phrase) / 10 for phrase in found.phrases],
        ...     lambda facts: f"it has {len(facts.node['phrase'])} characters",
        ... )
        >>> lattice = lg.build(lg.example().corpus, model=lg.DEFAULT_MODEL.plus(brevity))
        >>> last = lg.explain(lattice, "make sure").terms[-1]
        >>> last.name, last.bits, last.reason
        ('brevity', -0.9, 'it has 9 characters')
    """

    name: str
    measure: Callable[[Statistics], ArrayLike] | None
    reason: Callable[[Facts], Reason | str] | None = None
    question: str = ""
    refines_lpr: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch("[a-z][a-z0-9_]{0,62}", self.name):
            raise LatticeGraphError(
                f"A term cannot be called {self.name!r}. Start with a lower-case letter, and use "
                "only those, digits and underscores."
            )

    def bits(self, found: Statistics) -> Array:
        """Its column of the node table."""
        assert self.measure is not None
        values, size = np.asarray(self.measure(found)), len(found.candidates)
        if values.shape != (size,) or values.dtype.kind not in "biuf":
            raise LatticeGraphError(
                f"The term {self.name!r} must give one number for each of the {size:,} candidates."
            )
        if not (values.min() >= -_MOST_BITS and values.max() <= _MOST_BITS):
            row = int(np.argmin(np.abs(values) <= _MOST_BITS))
            raise LatticeGraphError(
                f"The term {self.name!r} gives “{found.candidates.phrases[row]}” {values[row]} "
                f"bits. It must give from -{_MOST_BITS} to {_MOST_BITS}."
            )
        rounded = np.round(values.astype(np.float64, copy=False), 1)
        rounded += 0.0  # no negative zero
        return rounded

    def explain(self, facts: Facts) -> Reason:
        if self.reason is not None:
            said = self.reason(facts)
            return said if isinstance(said, Reason) else Reason(said)
        bits, asked = facts.node[self.name], f" ({self.question})" * bool(self.question)
        how = "does well" if bits > 0 else "does poorly" if bits else "is neutral"
        return Reason(f"it {how} on {self.name}{asked}")


class Pool(NamedTuple):
    """The candidates, as a model decides which of them compete."""

    corpus: Corpus
    settings: Settings
    words: Ngrams
    tags: Ngrams
    counts: Array
    direct: Below


class Field(NamedTuple):
    """Each candidate's score, and its `Status` before the search: all that compete have lost."""

    statuses: Array
    scores: Array


def covered_up_to(counts: Array, ratio: float) -> Array:
    """The highest count that a phrase with each of these counts hard covers, computed exactly.

    >>> covered_up_to(np.array([143, 6]), 2 / 3).tolist()
    [214, 8]
    """
    fraction = Fraction(ratio).limit_denominator(1_000_000)
    return (counts * fraction.denominator - 1) // max(fraction.numerator, 1)


@dataclass(frozen=True, repr=False)
class Model:
    """How candidates are scored, which of them compete, and how hard they press on each other.

    Start from `lg.DEFAULT_MODEL` or `lg.PAPER_MODEL`, and add terms with `plus`. For other rules,
    subclass: give `who_competes`, and override those methods for edges that should differ from the
    paper's. A lattice whose model is not installed can be opened, explained, optimised and
    exported. Only building needs the code.

    Args:
        name: What lattices built with it say that their model is.
        terms: They are added to log2(minLPR) to give log2(score).

    Examples:
        >>> length = lg.Term("wordiness", lambda found: found.candidates.words.lengths - 2)
        >>> lattice = lg.build(lg.example().corpus, model=lg.PAPER_MODEL.plus(length))
        >>> lattice.settings.model, lattice.model.term_names
        ('paper+wordiness', ('wordiness',))
    """

    name: str
    terms: tuple[Term, ...] = ()

    rules: ClassVar[str] = ""
    """The name under which a built-in model's rules are stored. Changed rules need a new one."""
    plain_edges: ClassVar[bool] = False
    """Whether edges are plain ratios, so that a graph made by hand may leave them out."""
    strong_covers: ClassVar[bool] = False
    """Whether only a phrase that scores as well can end a chain of hard covers."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "terms", tuple(self.terms))
        names = self.term_names
        if repeated := [name for name in names if names.count(name) > 1]:
            raise LatticeGraphError(f"The model has two terms called {repeated[0]!r}.")

    def __repr__(self) -> str:
        return f"<Model {self.name}, with the terms: {', '.join(self.term_names) or 'none'}>"

    @property
    def term_names(self) -> tuple[str, ...]:
        return tuple(term.name for term in self.terms)

    def plus(self, *terms: Term) -> Self:
        """The same model with further terms."""
        name = "+".join([self.name, *(term.name for term in terms)])
        return replace(self, name=name, terms=(*self.terms, *terms))

    def counted(self, settings: Settings) -> tuple[Term, ...]:
        """The terms that count towards a score. The others are measured all the same."""
        return tuple(term for term in self.terms if term.name not in settings.without)

    @property
    def has_rules(self) -> bool:
        """False for one that is only known from a lattice's record of it."""
        return type(self).who_competes is not Model.who_competes

    def prepare(self, corpus: Corpus, settings: Settings) -> Corpus:
        """The corpus that a build counts and stores. Whatever counts it again takes it as it is."""
        return corpus

    def prepare_text(self, text: Corpus, corpus: Corpus, settings: Settings) -> Corpus:
        """New text, token for token, with the lemmas that it would have in a prepared corpus."""
        return text

    def who_competes(self, pool: Pool, scores: Array) -> Field:
        """Each candidate's status before the search, and its final score."""
        raise NotImplementedError

    def holds(self, pool: Pool, above: Array, below: Array) -> Array:
        """Which of these longer phrases share uses with the shorter ones, and so cover them."""
        return np.ones(len(above), np.bool_)

    def cover(self, shares: Array) -> Array:
        """The `cover` of longer phrases that have these shares of shorter ones' counts."""
        return shares

    def clear(self, longer: Array, shorter: Array) -> Array:
        """The `clear` between phrases with these scores. Any above 1 counts as 1."""
        return longer / shorter

    def overlap(self, shares: Array) -> Array:
        """The `overlap` on phrases that have these shares of their uses in common with others."""
        return shares

    def links(self, shared: Array, rarer: Array) -> Array:
        """Which pairs get overlap edges, given the uses they share and the rarer one's count."""
        return np.ones(len(shared), np.bool_)
