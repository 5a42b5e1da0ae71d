"""A lattice: the property graph, with the corpus and counts that it came from."""

import bisect
import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.api.methods import LatticeMethods
from lattice_graph.corpus.corpus import Corpus
from lattice_graph.errors import LatticeGraphError
from lattice_graph.languages.language import Language
from lattice_graph.languages.tagset import Tagset
from lattice_graph.lattice.families import family_heads
from lattice_graph.lattice.kinds import Words, kinds
from lattice_graph.lattice.ranking import best_first, is_ranked
from lattice_graph.lattice.search.graph import Graph, competition_graph
from lattice_graph.lattice.search.passes import Pass
from lattice_graph.models.model import Model
from lattice_graph.models.paper import PAPER_MODEL
from lattice_graph.runtime.arrays import flat, unfilter
from lattice_graph.runtime.cache import code_version, digest, recalled
from lattice_graph.runtime.kernels import Array, offsets
from lattice_graph.runtime.parallel import in_threads, ranges
from lattice_graph.settings import Settings

_PART = 1 << 16
_MANY_WINNERS = 30_000
"""The families of more winners than this are kept for later runs."""


@dataclass(frozen=True)
class Origin:
    """What a lattice knows of its corpus even when it does not carry it."""

    language: Language
    tagset: Tagset
    tokens: int
    documents: int
    identity: str = field(default="", compare=False)
    """That of the lattice as it was built, which an edited copy keeps. Empty if not yet known."""

    @classmethod
    def of(cls, corpus: Corpus) -> "Origin":
        return cls(corpus.language, corpus.tagset, len(corpus), len(corpus.documents))


@dataclass(frozen=True, eq=False, repr=False)
class Lattice(LatticeMethods):
    """Candidates, the edges between them, and which of them won. It never changes.

    The tables are Arrow tables with the columns listed in `lattice_graph.lattice.schema`.
    Call `.to_pandas()` on one for a data frame.

    Attributes:
        pins: Forced decisions by phrase, including any whose phrase is not a candidate here.
        passes: How the search converged.
        slots: The counts behind each word's LPR. None for a graph that was made by hand.
        corpus: None for a copy that leaves the corpus out.
        folder: Where it was read from or built into, and where its user's judgements are kept.
        judgement_pins: The phrases whose judgements were applied as pins. Each one's pin, or lack
            of one, follows its judgement. All other pins were set by hand.
        model: What scored it. Each of its terms is a further column of `nodes`.

    Examples:
        >>> lattice = lg.example()
        >>> "make sure" in lattice, lattice["make sure"]["selected"], len(lattice) > lattice.size
        (True, True, True)
    """

    nodes: pa.Table
    subsumes: pa.Table
    overlaps: pa.Table
    settings: Settings
    origin: Origin
    pins: Mapping[str, bool] = field(default_factory=dict)
    passes: tuple[Pass, ...] = ()
    slots: pa.Table | None = None
    corpus: Corpus | None = None
    folder: Path | None = None
    judgement_pins: frozenset[str] = frozenset()
    model: Model = PAPER_MODEL
    _linked: tuple[tuple[object, ...], Graph | Callable[[], Graph]] | None = None

    def __repr__(self) -> str:
        return f"<Lattice of {len(self.nodes):,} candidates, {self.size:,} in the lexicon>"

    def __len__(self) -> int:
        """How many candidates there are. `size` counts the winners."""
        return len(self.nodes)

    def __iter__(self) -> Iterator[str]:
        """The lemmas of every candidate."""
        return iter(self.nodes["phrase"].to_pylist())

    def __contains__(self, phrase: str) -> bool:
        return self.find(phrase) is not None

    def __getitem__(self, phrase: str) -> dict[str, Any]:
        """The attributes of the candidate with these lemmas, such as `keep * under wrap`."""
        row = self.find(phrase)
        if row is None:
            raise KeyError(phrase)
        return self.node(row)

    def find(self, phrase: str) -> int | None:
        """The `id` of the candidate with these lemmas, if there is one."""
        rows = self.starting_with(phrase)
        return rows.start if rows and self.nodes["phrase"][rows.start].as_py() == phrase else None

    def starting_with(self, text: str) -> range:
        """The `id`s of the phrases that start with this text."""
        phrases = self.nodes["phrase"]
        first, end = (
            bisect.bisect_left(phrases, bound, key=lambda phrase: phrase.as_py())
            for bound in (text, text + chr(0x10FFFF))
        )
        return range(first, end)

    def node(self, row: int) -> dict[str, Any]:
        return self.nodes.slice(row, 1).to_pylist()[0]

    @property
    def size(self) -> int:
        """How many phrases are in the lexicon."""
        return pc.sum(self.nodes["selected"], min_count=0).as_py()

    @cached_property
    def identity(self) -> str:
        """A name for what was counted and scored, whatever the folder is called.

        Deciding again, pinning, copying and leaving the corpus out all keep it, and so does the
        same build run again. Another corpus, minimum count or model gives another.
        """
        if self.origin.identity:
            return self.origin.identity
        phrases = pa.ListArray.from_arrays([0, len(self.nodes)], flat(self.nodes["phrase"]))
        return digest(
            np.frombuffer(pc.binary_join(phrases, "\n")[0].as_buffer(), np.uint8),
            *(self.nodes[name].to_numpy() for name in ("count", "score")),
            (self.origin.tokens, self.origin.documents, len(self.subsumes), len(self.overlaps)),
        )

    @cached_property
    def lexicon(self) -> pa.Table:
        """The selected nodes, best first: by their confidence and their range of documents."""
        winners = self.nodes.filter(self.nodes["selected"])
        return winners.take(best_first(winners))

    @cached_property
    def lexicon_rows(self) -> pa.Array:
        """For each node, its row of `lexicon`, or null."""
        rows = np.full(len(self), -1, np.int32)
        rows[self.lexicon["id"].to_numpy()] = np.arange(len(self.lexicon))
        return pa.array(rows, mask=rows < 0)

    @cached_property
    def family_heads(self) -> Array:
        """For each row of `lexicon`, the row of its family's best form. Judgements are not read."""
        winners, origin = self.lexicon, self.origin

        def find() -> Array:
            return family_heads(winners, self.words_of(winners))

        if len(winners) <= _MANY_WINNERS:
            return find()
        ranked = (winners[name].to_numpy() for name in ("id", "confidence"))
        about = self.identity, origin.language, origin.tagset.name, code_version()
        return recalled(find, "families", *about, *ranked)

    def words_of(self, nodes: pa.Table) -> Words:
        """The words of some phrases, classed by this lattice's tagset."""
        return Words.of(nodes, self.origin.language, self.origin.tagset.name)

    def kinds_of(self, nodes: pa.Table) -> pa.Array:
        """The kind of each of some nodes. It is null for one that neither won nor competed."""
        known = is_ranked(nodes)
        rows = nodes.select(["phrase", "display", "tags"]).filter(known)

        def classify(part: slice) -> pa.Array:
            return kinds(rows[part], self.origin.language, self.origin.tagset.name, self.nodes)

        found = pa.concat_arrays(list(in_threads(classify, ranges(len(rows), _PART))))
        return unfilter(found, known)

    @cached_property
    def graph(self) -> Graph:
        """The competing nodes as the search left them. Work on a copy."""
        if self._linked and all(map(operator.is_, self._linked[0], self._graph_inputs)):
            graph = self._linked[1]
            return graph() if callable(graph) else graph
        return competition_graph(self.nodes, self.subsumes, self.overlaps, self.settings)

    def with_graph(self, graph: Graph | Callable[[], Graph]) -> "Lattice":
        """This lattice, spared making its graph. A copy with other tables or settings is not."""
        return replace(self, _linked=(self._graph_inputs, graph))

    @property
    def has_graph(self) -> bool:
        """Whether `graph` is at hand."""
        given = self._linked and all(map(operator.is_, self._linked[0], self._graph_inputs))
        return bool(given) or "graph" in self.__dict__

    @property
    def _graph_inputs(self) -> tuple[object, ...]:
        return self.nodes, self.subsumes, self.overlaps, self.settings

    @property
    def cost(self) -> float:
        """The total cost of the decisions, in bits."""
        return float(self.graph.nodes["cost"].sum())

    @cached_property
    def word_starts(self) -> Array:
        """Each node's first row in `slots`."""
        return offsets(self.nodes["length"].to_numpy())

    def slot(self, index: int) -> dict[str, Any]:
        """One row of `slots`, without reading the rest from disk."""
        assert self.slots is not None
        return self.slots.slice(index, 1).to_pylist()[0]

    def above(self, row: int) -> pa.Table:
        """The SUBSUMES edges that lead down to a node."""
        return _edges_at(self.subsumes, "target", row)

    def below(self, row: int) -> pa.Table:
        return _edges_at(self.subsumes, "source", row)

    def beside(self, row: int) -> pa.Table:
        """The OVERLAPS edges that leave a node."""
        return _edges_at(self.overlaps, "source", row)

    def require_corpus(self) -> Corpus:
        if self.corpus is None:
            raise LatticeGraphError(
                "This copy of the lattice leaves its corpus out, so there is no text to show."
            )
        return self.corpus


def _edges_at(edges: pa.Table, end: str, row: int) -> pa.Table:
    return edges.filter(pc.equal(edges[end], pa.scalar(row, pa.int32())))
