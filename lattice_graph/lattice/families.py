"""Families: the winners that are variants of one expression, each under its best form.

Phrases with the same *skeleton* are one group: *come to mind*, *comes to * mind*, *that come to my
mind*. A group then joins at most one better group, which it extends (*things that come to mind*)
or is a fragment of. So two expressions never merge through a phrase that holds them both.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from lattice_graph.lattice.kinds import UNKNOWN, Words
from lattice_graph.lattice.ranking import merit
from lattice_graph.runtime.arrays import best_of, firsts, flat, numbered, ranks, signatures
from lattice_graph.runtime.kernels import Array, offsets, stretches

_CONTENT, _VERB, _MODIFIER, _LINK, _PREPOSITION, _PARTICLE = 1, 2, 4, 8, 16, 32
_SLOT, _ARTICLE, _LOOSE, _LIGHT, _NEGATION = 64, 128, 256, 512, 1024
_ANY = 1
"""The lemma of every slot."""
_FIRM = _CONTENT | _LINK | _PARTICLE
_OFTEN, _USUAL, _MOSTLY, _NEARLY_ALWAYS, _FIXED = 0.2, 0.4, 0.5, 0.75, 0.85
"""Shares of a phrase's uses that lie inside a longer phrase."""
_DOUBTFUL, _UNSURE = 0.3, 0.5
_COMMON = 0.005
"""With no word classes, a word in this share of the winners is taken for a function word."""
_LONGEST = 8
"""No longer part of a phrase is looked up, so that the work grows with its length alone."""
_BLEMISH = 1.0
"""The merit that a form loses, as head of its family, for each word that it should not have."""
_FRAGMENT = 6
"""Being cut short counts as so many blemishes."""


class _Runs(NamedTuple):
    """Runs of words. Run `i` is from `bounds[i]` to `bounds[i + 1]`. A role is a set of bits."""

    bounds: Array
    lemmas: Array
    roles: Array

    @property
    def owners(self) -> Array:
        return np.repeat(np.arange(len(self.bounds) - 1), np.diff(self.bounds))

    @property
    def compounded(self) -> Array:
        """For each boundary between words, from before the first, whether it parts two nouns."""
        nouns = self.roles == _CONTENT
        between = np.append(False, nouns) & np.append(nouns, False)
        between[self.bounds] = False
        return between

    def tally(self, roles: int) -> Array:
        return np.diff(offsets(self.roles & roles != 0)[self.bounds])

    def parts(self, starts: Array, ends: Array) -> "_Runs":
        places, bounds = stretches(starts, ends)
        return _Runs(bounds, self.lemmas[places], self.roles[places])

    def only(self, kept: Array) -> "_Runs":
        return _Runs(offsets(kept)[self.bounds], self.lemmas[kept], self.roles[kept])


class _Lexicon:
    """The winners as runs, in groups by skeleton. A group is found by its leader, its best row."""

    def __init__(self, winners: pa.Table, words: Words) -> None:
        self.runs, self.merits = _runs(words), merit(winners)
        if nominal := words.patterns.data.get("nominal"):
            # The particle of *hands down* is another word than that of *hand * down*.
            held = pc.match_substring_regex(winners["display"], "|".join(nominal)).fill_null(False)
            lemmas, is_particle = self.runs.lemmas, self.runs.roles == _PARTICLE
            lemmas[held.to_numpy()[self.runs.owners] & is_particle] += lemmas.max()
        self.counts = np.maximum(winners["count"].fill_null(1).to_numpy(), 1)
        capitals = pc.count_substring_regex(winners["display"], r"\p{Lu}\p{L}+")
        self.capitals = capitals.fill_null(0).to_numpy()
        self._by_count = np.argsort(-self.counts, kind="stable")
        self._wordings = signatures(self.runs.lemmas, self.runs.bounds)[self._by_count]
        skeletons = _skeletons(self.runs)
        # The same words are one group, though their tags waver: *wrap your head around*.
        self.frames = self.row_of(self.runs)
        skeletons = np.where(self.runs.tally(_CONTENT) > 1, skeletons[self.frames], skeletons)
        self.groups = numbered(skeletons)
        self.leaders = best_of(self.groups, self.merits)
        self.leader = self.leaders[self.groups]
        # A link holds for a whole group, so each row is taken to be as sure as its leader.
        self.confidence = winners["confidence"].fill_null(0.0).to_numpy()[self.leader]
        self._uses = self.counts[best_of(self.groups, self.counts)][self.groups]
        apart = pa.array(words.patterns.data.get("apart", []), pa.string())
        listed = pc.is_in(winners["phrase"], apart).to_numpy(zero_copy_only=False)
        self.is_apart = np.isin(self.groups, self.groups[listed])
        self._skeletons = skeletons[self.leaders]

    def leader_of(self, parts: _Runs) -> Array:
        """For each run, the leader with its skeleton, or -1."""
        return _find(_skeletons(parts), self._skeletons, self.leaders)

    def row_of(self, parts: _Runs) -> Array:
        """For each run, the most frequent winner with just its words and slots, or -1."""
        return _find(signatures(parts.lemmas, parts.bounds), self._wordings, self._by_count)

    def is_worse(self, rows: Array, others: Array) -> Array:
        """Whether each row's group has less merit than the other's."""
        return self.merits[self.leader[rows]] < self.merits[self.leader[others]]

    def is_rare(self, rows: Array, others: Array, share: Array | float = _OFTEN) -> Array:
        """Whether each row's group has less than this share of the uses of the other's."""
        return self._uses[rows] < share * self._uses[others]

    def share(self, longer: Array, shorter: Array) -> Array:
        """How much of each shorter phrase the longer one accounts for.

        None of -1, nor of a rarer one, which it cannot hold: *get to * point*, *to your point*.
        """
        shares = self.counts[longer] / self.counts[shorter]
        return np.where((shorter < 0) | (shares > 1), 0, shares)


class _Links(NamedTuple):
    """Of rows `longer[i]` and `shorter[i]`, the worse may be a variant of the better.

    `closeness` grows with what they share. `fragments` are rows that seldom stand by themselves,
    and `padded` ones have a word that their expression mostly does without.
    """

    longer: Array
    shorter: Array
    closeness: Array
    fragments: Array
    padded: Array


def family_heads(winners: pa.Table, words: Words) -> Array:
    """For each of a lexicon's rows, the row of its family's best form."""
    if not len(winners):
        return np.zeros(0, np.int64)
    lexicon = _Lexicon(winners, words)
    found = _extensions(lexicon), _fillings(lexicon), _rewordings(winners, words)
    links = _Links(*map(np.concatenate, zip(*found, strict=True)))
    families = numbered(_roots(lexicon, links)[lexicon.groups])
    blemishes = _blemishes(lexicon, words)
    blemishes[links.fragments] += _FRAGMENT
    blemishes[links.padded] += 1
    return best_of(families, lexicon.merits - _BLEMISH * blemishes)[families]


def _roots(lexicon: _Lexicon, links: _Links) -> Array:
    """For each group, the one that it comes to by following its closest link to a better group."""
    places = np.argsort(np.argsort(-lexicon.merits[lexicon.leaders], kind="stable"))
    ends = lexicon.groups[links.longer], lexicon.groups[links.shorter]
    extends = places[ends[0]] > places[ends[1]]
    worse, better = np.where(extends, ends, ends[::-1])
    order = np.lexsort((places[better], -links.closeness, worse))
    order = order[(worse != better)[order]]
    order = order[firsts(worse[order])]
    # A piece of a mere use is no variant: *from failure*, of *learn from failure*, of *learn from*.
    is_use = extends & (lexicon.share(links.longer, links.shorter) < _MOSTLY)
    order = order[extends[order] | ~np.isin(better[order], worse[order[is_use[order]]])]
    parents = np.arange(len(places))
    parents[worse[order]] = better[order]
    while not np.array_equal(parents, above := parents[parents]):
        parents = above
    return parents


def _find(keys: Array, known: Array, rows: Array) -> Array:
    places = pc.index_in(pa.array(keys), pa.array(known)).fill_null(-1).to_numpy()
    return np.append(rows, -1)[places]


def _runs(words: Words) -> _Runs:
    """Each word's role, with one slot in place of the gap, a possessive or an inner pronoun."""
    fit, last = words.fit, np.zeros(len(words.symbols), np.bool_)
    last[words.starts[1:] - 1] = True
    first = np.roll(last, 1)

    def before(pattern: str) -> Array:
        return np.roll(fit(pattern), -1) & ~last

    alike = words.patterns.data.get("alike", {})
    spelled = [alike.get(lemma, lemma) for lemma in words.lemmas.to_pylist()]
    lemmas = numbered(pa.array(spelled, pa.string()))[words.symbols] + _ANY + 1
    light, helps = fit("LIGHT_VERB"), before("VERB | AUX | ADV")
    owner = fit("OWNER") & before("GENITIVE")
    unknown = pc.equal(words.classes, UNKNOWN).to_numpy(zero_copy_only=False)[words.symbols]
    common = np.bincount(lemmas)[lemmas] >= max(_COMMON * len(words.starts), 10)
    stands_in = fit("SLOT") | fit("DET") & before("ADP")
    stands_in &= ~np.roll(fit("CCONJ | INTJ"), 1) | fit("GAP")  # as if it opened: *oh my gosh*
    cases = {
        _SLOT: stands_in & ~first & ~last | owner | np.roll(owner, 1),
        _PARTICLE: fit("PARTICLE"),
        _ARTICLE: fit("DETERMINER"),
        _CONTENT | _VERB: fit("VERB") & ~light,
        _CONTENT | _VERB | _LIGHT: light & ~helps,
        _LOOSE: fit("LOOSE | SLOT") & ~(fit("FINAL") & last) | light,
        _LINK | _PREPOSITION: fit("ADP"),
        _LINK: fit("PART") | unknown & common,
        _CONTENT | _MODIFIER: fit("ADJ | ADV | NUM"),
    }
    roles = np.select(list(cases.values()), list(cases), _CONTENT)
    needed = _in_phrases_apart(words, last) | fit("DENIAL") & ~first
    roles[needed & (roles & (_LOOSE | _ARTICLE) != 0)] = _LINK
    roles[fit("NEGATION")] |= _NEGATION
    slots = roles == _SLOT
    lemmas[slots] = _ANY
    return _Runs(words.starts, lemmas, roles).only(~(slots & np.roll(slots, 1) & ~first))


def _in_phrases_apart(words: Words, last: Array) -> Array:
    """Whether each word is in a phrase listed as `apart`, which needs it: *might as well*."""
    phrases = [phrase.split() for phrase in words.patterns.data.get("apart", ())]
    known = sorted({word for phrase in phrases for word in phrase})
    codes = pc.index_in(words.lemmas, pa.array(known, pa.string())).fill_null(-1).to_numpy()
    codes, inside = codes[words.symbols], np.zeros(len(last), np.bool_)
    places = np.flatnonzero((codes >= 0) & (np.roll(codes, -1) >= 0) & ~last)
    openings = codes[places]
    for first, *rest in phrases:
        ends = places[openings == known.index(first)]
        for word in rest:
            ends = ends[~last[ends]] + 1
            ends = ends[codes[ends] == known.index(word)]
        inside[ends[:, None] - np.arange(len(rest) + 1)] = True
    return inside


def _skeletons(runs: _Runs) -> Array:
    """A hash of what does not vary in each run.

    Two content words, or a verb and its particle or preposition, make an expression whatever
    articles and slots come with them. With less, those tell them apart: *in a way*, *in the way*.
    """
    owners, roles = runs.owners, runs.roles
    firm = roles & _FIRM != 0
    seen = offsets(firm)
    opening, closing = seen[runs.bounds[:-1]][owners], seen[runs.bounds[1:]][owners]
    inside = (seen[1:] > opening) & (seen[:-1] < closing)
    phrasal = (runs.tally(_VERB) > 0) & (runs.tally(_PARTICLE) > 0)
    opens_with_verb = (
        np.diff(offsets((roles & _VERB != 0) & (seen[:-1] == opening))[runs.bounds]) > 0
    )
    rich = (runs.tally(_CONTENT) > 1) | phrasal | opens_with_verb & (runs.tally(_PREPOSITION) > 0)
    # A particle may stand on either side of the object, so its place is not hashed.
    moves = phrasal[owners] & (roles == _PARTICLE) & (seen[:-1] > opening)
    kept = runs.only((~rich[owners] | inside & (roles & (_SLOT | _ARTICLE) == 0)) & ~moves)
    return signatures(kept.lemmas, kept.bounds) + 3 * signatures(
        runs.lemmas * moves, runs.bounds, ordered=False
    )


class _Nests:
    """Each winner, `longer`, with each part of it that has the skeleton of a leader, `shorter`.

    That part is its `core`, and the words on either side are `left` and `right`.
    """

    def __init__(self, lexicon: _Lexicon) -> None:
        runs, owners = lexicon.runs, lexicon.runs.owners
        room = np.minimum(runs.bounds[1:][owners] - np.arange(len(owners)), _LONGEST)
        starts = np.repeat(np.arange(len(owners)), room - 1)
        longer, ends = owners[starts], starts + ranks(starts) + 2
        proper = (ends - starts < np.diff(runs.bounds)[longer]) & ~lexicon.is_apart[longer]
        proper &= (runs.roles[starts] != _SLOT) & (runs.roles[ends - 1] != _SLOT)
        longer, starts, ends = longer[proper], starts[proper], ends[proper]
        shorter = lexicon.leader_of(runs.parts(starts, ends))
        self.longer, self.shorter, starts, ends = (
            part[shorter >= 0] for part in (longer, shorter, starts, ends)
        )
        self.core = runs.parts(starts, ends)
        self.left = runs.parts(runs.bounds[self.longer], starts)
        self.right = runs.parts(ends, runs.bounds[self.longer + 1])
        self.splits_compound = runs.compounded[np.stack([starts, ends])].any(0)
        self.verbal, self.linked, self.phrasal = (
            (self.core.tally(roles) > 0) & (runs.tally(roles) > 0)[self.shorter]
            for roles in (_VERB, _LINK | _PARTICLE, _PARTICLE)
        )
        self.content = self.core.tally(_CONTENT)
        self.is_rich = (self.content > 1) & (self.content > self.core.tally(_MODIFIER))
        self.added = (
            self.left.tally(_CONTENT) - self.left.tally(_LIGHT) + self.right.tally(_CONTENT)
        )


def _extensions(lexicon: _Lexicon) -> _Links:
    """Phrases that are another with words at its edges, which make no new expression of it."""
    nests = _Nests(lexicon)
    longer, shorter, left, right = nests.longer, nests.shorter, nests.left, nests.right
    own, base = lexicon.confidence[longer], lexicon.confidence[shorter]
    exact = lexicon.row_of(nests.core)
    share = lexicon.share(longer, exact)

    opens_alike = left.tally(_FIRM) + right.tally(_CONTENT) == 0
    opens_alike &= nests.verbal | (left.tally(_NEGATION) == 0)  # *not at all* is no *at all*
    loose = opens_alike & (right.tally(_FIRM) == 0)  # and of course
    loose &= nests.core.tally(_FIRM) > 0
    ends_well = right.tally(_LOOSE | _ARTICLE) == 0
    no_particle = right.tally(_PARTICLE) == 0
    governs = opens_alike & (
        nests.is_rich & no_particle  # pay attention to, not take a step back
        | np.where(nests.verbal, nests.phrasal, ends_well & (share >= _OFTEN))  # a lot of
        | (own < _UNSURE)
    )
    is_slight = (nests.added == 0) & ~nests.verbal | (base < np.minimum(own, _UNSURE))
    fragment = share >= np.where(is_slight, _MOSTLY, _NEARLY_ALWAYS)  # shape or form
    uses = _are_uses(lexicon, nests)
    # A second particle, joined to the first, makes another verb: *go back and forth*.
    joins = ~no_particle & (nests.core.tally(_LOOSE) + right.tally(_LOOSE) > 0)
    kept = loose | fragment | (governs | uses) & ~(nests.verbal & nests.phrasal & joins)
    # A noun is no use of the verb that is spelled like it: *your take on*.
    is_noun = (nests.content == 1) & (nests.core.tally(_VERB) == 0)
    is_noun &= left.tally(_ARTICLE | _SLOT) > 0
    kept &= ~is_noun | (lexicon.runs.tally(_VERB)[shorter] == 0) | fragment
    # A phrase is no short form of a better one that holds few of its uses: *an hour* of *half an
    # hour*, *on top of* of *on top of that*. A negation or a particle needs most of them:
    # *not for everyone*, *from now on*.
    alters = left.tally(_NEGATION) + right.tally(_PARTICLE) > 0
    holds_it = ~lexicon.is_rare(longer, shorter, np.where(alters, _MOSTLY, _OFTEN))
    holds_it &= ends_well | (share >= _MOSTLY)
    kept &= holds_it | lexicon.is_worse(longer, shorter)

    opens_well = (nests.added > 0) | (left.tally(_LOOSE) == 0)
    is_cut = (share >= np.where(ends_well, _NEARLY_ALWAYS, _FIXED)) | fragment & (nests.added > 0)
    padded = longer[(governs & (base >= _UNSURE) | uses) & (share < _MOSTLY)]
    closeness = np.diff(nests.core.bounds) + nests.content
    return _Links(longer[kept], shorter[kept], closeness[kept], exact[opens_well & is_cut], padded)


def _are_uses(lexicon: _Lexicon, nests: _Nests) -> Array:
    """Whether each longer phrase only puts its core to use, as *things that come to mind* does.

    A use is less sure than its core. It must be far less so if the core is a small phrase, and
    less still if that gains a verb or an object, as idioms do: *bear in mind*, *pick up the slack*.
    """
    longer, shorter, left, right = nests.longer, nests.shorter, nests.left, nests.right
    is_set = nests.is_rich & (nests.verbal | nests.linked | (nests.added == 0))
    modifies = (nests.added == left.tally(_MODIFIER)) & (left.tally(_VERB | _LINK | _PARTICLE) == 0)
    has_object = nests.phrasal & (right.tally(_CONTENT) > 0)
    is_plain = np.where(nests.verbal, ~has_object, left.tally(_VERB | _LINK) == 0)
    gains_slot = left.tally(_SLOT) + right.tally(_SLOT) > 0  # make up * mind, with * in mind
    is_small = nests.linked & (nests.content > 0) & ~gains_slot
    bars = np.select(
        [is_set | is_small & modifies, nests.is_rich, is_small & is_plain, is_small],
        [1, 0.5, 0.35, 0.2],
    )
    own, base = lexicon.confidence[longer], lexicon.confidence[shorter]
    return (
        (own < bars * base)
        & (base >= _DOUBTFUL)
        & lexicon.is_worse(longer, shorter)
        & (nests.core.tally(_VERB) == lexicon.runs.tally(_VERB)[shorter])
        & (lexicon.capitals[longer] <= lexicon.capitals[shorter])  # a title is no mere use
        & ~nests.splits_compound  # nor is *credit card fraud*
    )


def _fillings(lexicon: _Lexicon) -> _Links:
    """Phrases that are another with one more word inside, or with a word in its gap."""
    runs, confidence = lexicon.runs, lexicon.confidence
    owners, places = runs.owners, np.arange(len(runs.roles))
    inner = (places > runs.bounds[owners]) & (places < runs.bounds[owners + 1] - 1)
    is_optional = (runs.roles & (_MODIFIER | _ARTICLE | _LOOSE) != 0) | runs.compounded[1:]
    places = places[inner & is_optional]
    longer = owners[places]
    whole = runs.parts(runs.bounds[longer], runs.bounds[longer + 1])
    chosen = np.zeros(len(whole.roles), np.bool_)
    chosen[whole.bounds[:-1] + places - runs.bounds[longer]] = True
    is_weak = confidence[longer] < _UNSURE

    frames = lexicon.row_of(whole._replace(lemmas=np.where(chosen, _ANY, whole.lemmas)))
    share = lexicon.share(longer, frames)
    # *Under the hood* is *under * hood*, but *in the face* must not take in *in your face*.
    leads = lexicon.leader[frames] == frames
    usual = share >= np.where(leads, _MOSTLY, _NEARLY_ALWAYS)
    is_open = leads & ~np.isin(frames, frames[usual])
    filled = usual | is_open & is_weak & lexicon.is_worse(longer, frames)  # in a timely manner

    rest, role = whole.only(~chosen), runs.roles[places]
    bare = lexicon.leader_of(rest)
    is_rare = lexicon.is_rare(longer, bare)
    is_worse, is_sure = lexicon.is_worse(longer, bare), confidence[bare] >= _UNSURE
    verbless = rest.tally(_VERB) == 0
    is_framed = verbless & (rest.tally(_SLOT | _LINK) > 1)
    is_firm = (rest.tally(_CONTENT) > 1) & (rest.tally(_VERB | _LINK) > 0)
    modified = is_worse & is_weak | is_sure & (is_worse | is_rare & verbless) & (role != _CONTENT)
    modified &= is_firm | is_framed & is_rare  # make a big difference, in dire need of
    modified |= is_framed & (role == _ARTICLE) & ~lexicon.is_apart[bare]  # on a par with
    modified &= (bare >= 0) & (runs.roles[places + 1] != _SLOT)

    rows = np.append(longer[filled], longer[modified])
    closeness = (np.diff(runs.bounds) + runs.tally(_CONTENT) - 1)[rows]
    others = np.append(frames[filled], bare[modified])
    # A dictionary gives the usual article: *keep an eye on*, not *keep * eye on*.
    is_cited = (role == _ARTICLE) & (lexicon.groups[longer] == lexicon.groups[frames])
    padded = np.append(longer[modified & is_rare], frames[is_cited & (share >= _USUAL)])
    cut = frames[share >= _NEARLY_ALWAYS]
    return _Links(rows, others, closeness, cut, padded)


def _rewordings(winners: pa.Table, words: Words) -> _Links:
    """Phrases that the language's `rewordings` turn into another: *to a certain extent*."""
    phrases, rules = flat(winners["phrase"]), words.patterns.data.get("rewordings", [])
    wanted = "|".join(["^$", *(pattern for pattern, _ in rules)])
    rows = pc.indices_nonzero(pc.match_substring_regex(phrases, wanted)).to_numpy().astype(int)
    reworded = phrases.take(rows)
    for pattern, replacement in rules:
        reworded = pc.replace_substring_regex(reworded, pattern, replacement)
    held = np.flatnonzero(pc.is_in(phrases, reworded))
    others = _find(reworded, phrases.take(held), held)
    rows, others = rows[others >= 0], others[others >= 0]
    sizes = np.diff(words.starts)
    cut = rows[sizes[rows] < sizes[others]]
    return _Links(rows, others, np.full(len(rows), 2 * _LONGEST), cut, rows[rows != others])


def _blemishes(lexicon: _Lexicon, words: Words) -> Array:
    """How many of a phrase's words a dictionary would leave out, leave open or spell otherwise."""
    last, rows = words.starts[1:] - 1, np.arange(len(lexicon.frames))
    unusual = words.fit(" | ".join(["GENITIVE", *words.patterns.data.get("alike", ())]))
    particular = words.fit("SLOT") & ~words.fit("GAP")
    particular[last] = words.fit("CCONJ | SCONJ | AUX")[last]
    blemishes = np.diff(offsets(unusual | particular)[words.starts])
    # A slot that nearly always holds one pronoun is none: *thank you very much*. Nor is one that
    # mostly holds the speaker or hearer, if no opening verb governs it: *for me at least*.
    is_deictic = np.diff(offsets(words.fit("SPEAKER"))[words.starts]) > 0
    is_deictic &= ~words.fit("VERB | AUX")[words.starts[:-1]]
    is_fixed = lexicon.share(rows, lexicon.frames) >= np.where(is_deictic, _MOSTLY, _FIXED)
    is_fixed &= (np.diff(offsets(words.fit("GAP"))[words.starts]) > 0)[lexicon.frames]
    is_fixed &= lexicon.frames != rows
    blemishes[lexicon.frames[is_fixed]] += _FRAGMENT
    return blemishes
