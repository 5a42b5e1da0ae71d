"""Counting and listing the occurrences of many patterns at once.

A pattern starts on one word, its *anchor*, and then takes steps. A step is a move (see `spans`)
and the symbol that it must land on, written `move * symbols + symbol`. Patterns are merged into a
trie. All the occurrences that reach a node of it take their next step together, so the trie is
read once and in order, rather than once from every position.
"""

from typing import NamedTuple

import numpy as np

from lattice_graph.phrases import MAX_GAP
from lattice_graph.runtime.kernels import Array, Groups, filled, kernel, sort_small, unsigned
from lattice_graph.statistics.ngrams import Ngrams
from lattice_graph.statistics.spans import LEFTWARD, MOVES, OVER_GAP, WIDTH_BITS, Stream, extend

ANY = 0
"""The symbol of an open slot, which any word fills."""
NO_SLOT = -1

_END = -1
_FEW = 4
"""Up to so many children each pick out their own occurrences, which is quicker than sorting."""
# The children of a node are nodes `first` to `end - 1`, in order of their steps. `final` says
# whether some pattern ends here.
NODE = np.dtype(
    [(name, np.int32) for name in ("symbol", "first", "end")]
    + [("move", np.int16), ("final", np.int16)]
)

_BATCH = 1 << 15
"""How many of an anchor's positions are followed together: about what a core's cache holds."""

MATCH = np.dtype([("span", np.int64), ("node", np.int64)])


class Queries(NamedTuple):
    """Pattern `i` is n-gram `rows[i]` of some `Ngrams`, with word `slots[i]` left open.

    It is sought from its word `anchors[i]`, among the positions listed under `keys[i]`.
    """

    rows: Array
    slots: Array
    anchors: Array
    keys: Array


class PatternTrie(NamedTuple):
    """Node 0 is the root, whose children's steps are anchor keys. Pattern `i` ends at `ends[i]`."""

    nodes: Array
    ends: Array
    depth: int


def rarest_anchors(ngrams: Ngrams, index: Groups) -> Queries:
    """Queries for whole n-grams, each sought from its rarest word."""
    frequencies = index.sizes(ngrams.symbols)
    words = np.arange(len(frequencies)) - ngrams.starts[ngrams.owners]
    anchors = np.minimum.reduceat(frequencies << 8 | words, ngrams.starts[:-1]) & 255
    size = len(ngrams.gaps)
    keys = ngrams.symbols[ngrams.starts[:-1] + anchors]
    return Queries(np.arange(size), np.full(size, NO_SLOT), anchors, keys)


def pattern_trie(ngrams: Ngrams, queries: Queries) -> PatternTrie:
    queries = Queries(*(np.require(column, np.int32, ["C", "W"]) for column in queries))
    size = len(queries.rows)
    lengths = ngrams.starts[queries.rows + 1] - ngrams.starts[queries.rows]
    depth = int(lengths.max(initial=1))
    steps = np.full((size, depth + 1), _END, np.int32)
    symbols = int(max(ngrams.symbols.max(initial=0), queries.keys.max(initial=0))) + 1
    _write_steps(ngrams, queries, symbols, steps)

    nodes = np.empty(int(lengths.sum()) + 1, NODE)
    ends = np.empty(size, np.int32)
    scratch = _Sorting(
        np.arange(size, dtype=np.int32),
        np.empty(size, np.int32),
        np.empty((len(nodes), 3), np.int32),
        np.zeros(MOVES * symbols, np.int32),
        np.empty(MOVES * symbols + 1, np.int64),
    )
    return PatternTrie(nodes[: _merge(steps, symbols, scratch, nodes, ends)], ends, depth)


@kernel
def _write_steps(ngrams: Ngrams, queries: Queries, symbols: int, steps: Array) -> None:
    """Each pattern runs from its anchor to its right end, and then to its left."""
    for query in range(len(steps)):
        row, anchor = queries.rows[query], queries.anchors[query]
        start, gap = ngrams.starts[row], ngrams.gaps[row]
        length = ngrams.starts[row + 1] - start
        steps[query, 0] = queries.keys[query]
        for depth in range(1, length):
            if anchor + depth < length:
                word = anchor + depth
                move = OVER_GAP * (word == gap)
            else:
                word = length - 1 - depth
                move = LEFTWARD + OVER_GAP * (word + 1 == gap)
            symbol = ANY if word == queries.slots[query] else ngrams.symbols[start + word]
            steps[query, depth] = move * symbols + symbol


class _Sorting(NamedTuple):
    """Node `n` is reached at depth `ranges[n, 2]` by patterns `order[ranges[n, 0] : ranges[n, 1]]`.

    `cursors` is indexed by step, and is all zeros between nodes. `taken` lists the steps in use.
    """

    order: Array
    moved: Array
    ranges: Array
    cursors: Array
    taken: Array


@kernel
def _merge(steps: Array, symbols: int, scratch: _Sorting, nodes: Array, ends: Array) -> int:
    """Split the patterns at each node among its children, by their next step."""
    order, moved, ranges, cursors, taken = scratch
    ranges[0, 0], ranges[0, 1], ranges[0, 2] = 0, len(steps), 0
    size, parent = 1, 0
    while parent < size:
        low, high, depth = ranges[parent, 0], ranges[parent, 1], ranges[parent, 2]
        node, continuing, children = nodes[parent], 0, 0
        node.first, node.final = size, 0
        for index in range(low, high):
            pattern = order[index]
            step = steps[pattern, depth]
            if step == _END:
                ends[pattern], node.final = parent, 1
                continue
            taken[children], moved[continuing] = step, pattern
            children, continuing = children + (cursors[step] == 0), continuing + 1
            cursors[step] += 1
        sort_small(taken, children)
        for step in taken[:children]:
            nodes[size].move, nodes[size].symbol = step // symbols, step % symbols
            ranges[size, 0], ranges[size, 1], ranges[size, 2] = low, low + cursors[step], depth + 1
            cursors[step], low, size = low, low + cursors[step], size + 1
        for pattern in moved[:continuing]:
            order[cursors[steps[pattern, depth]]] = pattern
            cursors[steps[pattern, depth]] += 1
        for step in taken[:children]:
            cursors[step] = 0
        node.end, parent = size, parent + 1
    return size


def count_matches(trie: PatternTrie, text: Stream, anchors: Groups) -> Array:
    """How often each pattern occurs, starting from the positions that `anchors` lists by key."""
    counts = np.zeros(len(trie.nodes), np.int64)
    _match(trie.nodes, text, anchors, _scratch(trie, text, anchors), counts, np.empty(0, MATCH))
    return counts[trie.ends]


def find_matches(trie: PatternTrie, text: Stream, anchors: Groups) -> tuple[Array, Array]:
    """Every occurrence of the patterns, which must be distinct: its span, and its pattern."""
    counts, scratch = np.zeros(len(trie.nodes), np.int64), _scratch(trie, text, anchors)
    matches = filled(
        lambda out: _match(trie.nodes, text, anchors, scratch, counts, out),
        MATCH,
        guess=2 * len(anchors.items) + 1,
    )
    patterns = np.empty(len(trie.nodes), np.int32)
    patterns[trie.ends] = np.arange(len(trie.ends))
    return matches["span"].copy(), patterns[matches["node"]]


class _Scratch(NamedTuple):
    """Working space.

    A row of `waiting` is a node, the start and end of its occurrences in `spans`, and the place
    from which `spans` is free. `branch_of[symbol]` is the child that a symbol leads to, or 0 if
    there is none. `sizes` is indexed by node.
    """

    spans: Array
    waiting: Array
    added: Array
    branch_of: Array
    sizes: Array


def _scratch(trie: PatternTrie, text: Stream, anchors: Groups) -> _Scratch:
    widest = MAX_GAP * min(_BATCH, len(anchors.items)) + 1
    return _Scratch(
        np.empty((3 * MOVES * trie.depth + MAX_GAP) * widest, np.int64),
        np.empty((len(trie.nodes), 4), np.int64),
        np.empty(widest, np.int32),
        np.zeros(
            max(int(text.symbols.max()), int(trie.nodes["symbol"][1:].max(initial=0))) + 1, np.int32
        ),
        np.empty(len(trie.nodes), np.int64),
    )


@kernel
def _match(
    nodes: Array, text: Stream, anchors: Groups, scratch: _Scratch, counts: Array, matches: Array
) -> int:
    """Add to each node's count. If `matches` is not empty, list the occurrences there too."""
    spans, waiting, found = scratch.spans, scratch.waiting, 0
    listing = len(matches) > 0
    for anchor in range(nodes[0].first, nodes[0].end):
        key = nodes[anchor].symbol
        for batch in range(anchors.starts[key], anchors.starts[key + 1], _BATCH):
            size = min(_BATCH, anchors.starts[key + 1] - batch)
            for index in range(size):
                spans[index] = np.int64(anchors.items[batch + index]) << WIDTH_BITS
            counts[anchor] += size
            waiting[0, 0], waiting[0, 1], waiting[0, 2], waiting[0, 3] = anchor, 0, size, size
            top = 1
            while top:
                top -= 1
                node, start, end = waiting[top, 0], waiting[top, 1], waiting[top, 2]
                if listing and nodes[node].final:
                    for index in range(start, end):
                        if found < len(matches):
                            matches[found].span, matches[found].node = spans[index], node
                        found += 1
                top = _descend(nodes, text, top, listing, scratch, counts)
    return found


@kernel
def _descend(
    nodes: Array, text: Stream, top: int, listing: bool, scratch: _Scratch, counts: Array
) -> int:
    """Replace the node at `waiting[top]` by those of its children that have work left to do."""
    spans, waiting, added, branch_of, sizes = scratch
    node, free, below = nodes[waiting[top, 0]], waiting[top, 3], top
    here, end = spans[waiting[top, 1] : waiting[top, 2]], np.int64(node.first)
    while end < node.end:
        first, move = end, nodes[end].move
        while end < node.end and nodes[end].move == move:
            end += 1
        grown = spans[free:]
        total = extend(text, here, move, grown, added)
        if total == 0:
            continue
        free += total
        sorted_from = end if end - first <= _FEW else first + (nodes[first].symbol == ANY)
        if sorted_from < end:
            for child in range(sorted_from, end):
                branch_of[nodes[child].symbol], sizes[child] = child, 0
            for index in range(total):
                sizes[unsigned(branch_of[unsigned(added[index])])] += 1
        for child in range(first, end):
            symbol, goes_on = nodes[child].symbol, listing | (nodes[child].first < nodes[child].end)
            if child < sorted_from:
                size = _pick(grown, added[:total], symbol, spans[free:], goes_on)
            else:
                size, sizes[child] = sizes[child], free  # from here on, where its next span goes
            counts[child] += size
            waiting[top, 0], waiting[top, 1], waiting[top, 2] = child, free, free + size
            top, free = top + (goes_on & (size > 0)), free + size
        if top > below and waiting[top - 1, 0] >= sorted_from:
            sizes[0] = free  # the rest land past the end, which spares a branch
            for index in range(total):
                child = unsigned(branch_of[unsigned(added[index])])
                spans[unsigned(sizes[child])] = grown[index]
                sizes[child] += 1
        for child in range(sorted_from, end):
            branch_of[nodes[child].symbol] = 0
    for index in range(below, top):
        waiting[index, 3] = free
    return top


@kernel
def _pick(spans: Array, added: Array, symbol: int, picked: Array, wanted: bool) -> int:
    """Count the spans that added `symbol`, and copy them if they are `wanted`."""
    size, is_open = 0, symbol == ANY  # which fits all but the barrier, whose symbol it shares
    if wanted:
        for index in range(len(added)):
            picked[unsigned(size)] = spans[index]
            size += (added[index] == symbol) != is_open
    else:
        for index in range(len(added)):
            size += (added[index] == symbol) != is_open
    return size
