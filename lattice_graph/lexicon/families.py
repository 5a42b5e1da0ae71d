"""Entries, not rows: the lattice's families once the user has had the last word.

A merged phrase joins its entry, and brings its own variants along. A phrase that the user has
named, or merged another into, is an entry. A rejected one is nobody's variant, and keeps its own
unless one of them has been accepted.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.lattice.lattice import Lattice
from lattice_graph.lexicon.judgements import ACCEPTED, Judgements, is_kept, with_judgements
from lattice_graph.runtime.arrays import flat, is_new, numbered
from lattice_graph.runtime.kernels import Array, offsets


def families_of(lattice: Lattice, nodes: pa.Table, judgements: Judgements) -> pa.Array:
    """The `phrase` of each node's entry. It is null for one that is not in the lexicon."""
    lexicon = lattice.lexicon
    rows = lattice.lexicon_rows.take(flat(nodes["id"]))
    if not judgements:
        return flat(lexicon["phrase"].take(pa.array(lattice.family_heads).take(rows)))
    winners, own = (
        with_judgements(table.select(["phrase", "selected"]), judgements)
        for table in (lexicon, nodes)
    )
    entries = pc.coalesce(winners["merged_into"], winners["phrase"])
    families = entries.take(_heads(lattice, winners, judgements)).take(rows)
    added = pc.if_else(is_kept(own), own["phrase"], None)
    return flat(pc.coalesce(own["merged_into"], families, added))


def with_families(lattice: Lattice, nodes: pa.Table, judgements: Judgements) -> pa.Table:
    """Nodes with `kind` and `family` added."""
    nodes = nodes.append_column("kind", lattice.kinds_of(nodes))
    return nodes.append_column("family", families_of(lattice, nodes, judgements))


def one_for_each(phrases: pa.Array | pa.ChunkedArray, families: pa.Array) -> Array:
    """Which rows of a list stand for their families: the entry if it is listed, else the first."""
    chosen = pc.is_null(families).to_numpy(zero_copy_only=False)
    rows = np.flatnonzero(~chosen)
    names = families.take(rows)
    is_entry = pc.equal(flat(phrases.filter(~chosen)), names).to_numpy(zero_copy_only=False)
    order = np.argsort(~is_entry, kind="stable")
    chosen[rows[order[is_new(numbered(names)[order])]]] = True
    return chosen


def fold_families(lattice: Lattice, rows: Array, judgements: Judgements, by_words: bool) -> Array:
    """A list of `id`s without the variants. Those that are not in the lexicon all stay.

    In a list that was found `by_words`, a variant stands in for an entry that lacks them.
    """
    kept = ~lattice.nodes["selected"].to_numpy()
    winners = lattice.lexicon.select(["id", "phrase", "selected"])
    if by_words:
        winners = winners.take(lattice.lexicon_rows.take(rows[~kept[rows]]))
    families = families_of(lattice, winners, judgements)
    kept[winners["id"].to_numpy()] = one_for_each(winners["phrase"], families)
    return rows[kept[rows]]


def variants_of(lattice: Lattice, entries: pa.Table, judgements: Judgements) -> pa.Array:
    """For each row with a `phrase` and `family`, the wordings of the family's other winners."""
    lexicon, families = lattice.lexicon, families_of(lattice, lattice.lexicon, judgements)
    owners = pc.index_in(families, flat(entries["family"])).fill_null(-1).to_numpy()
    listed = pc.is_in(lexicon["phrase"], flat(entries["phrase"])).to_numpy()
    rows = np.flatnonzero((owners >= 0) & ~listed)
    rows = rows[np.argsort(owners[rows], kind="stable")]
    starts = offsets(np.bincount(owners[rows], minlength=len(entries)))
    return pa.ListArray.from_arrays(starts, flat(lexicon["display"].take(rows)))


def _heads(lattice: Lattice, winners: pa.Table, judgements: Judgements) -> Array:
    heads, rows = lattice.family_heads.copy(), np.arange(len(winners))
    targets = pa.array({one.merged_into for one in judgements.values()}, pa.string())
    alone = pc.or_(pc.is_in(winners["phrase"], targets), pc.is_valid(winners["name"])).to_numpy()
    kept = is_kept(winners).to_numpy(zero_copy_only=False)
    merged = pc.is_valid(winners["merged_into"]).to_numpy()
    accepted = pc.equal(winners["judgement"], ACCEPTED).fill_null(False).to_numpy()
    heirs = np.flatnonzero(accepted & ~merged & ~alone & ~kept[heads])
    heirs = heirs[is_new(heads[heirs])]
    successors = rows.copy()
    successors[heads[heirs]] = heirs
    return np.where(alone | ~kept, rows, successors[heads])
