import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lattice_graph as lg
from lattice_graph.lookup import patterns
from tests.lexicon.texts import corpus_of, lattice_of, two_genres
from tests.support import run

TOKENS = {
    "a/DT/a": "DET",
    "ab/NN/ab": "NOUN",
    "Ab/NNS/ab": "NOUN",
    "b/VBD/be": "VERB",
    ",/,/,": "PUNCT",
}
VALUES = {
    "word": ["a", "a.*", "A?b", ","], "lemma": ["ab", "be|a"], "tag": ["NN", "NN.?", "V.*"],
    "class": ["NOUN", "DET|PUNCT"],
}  # fmt: skip


def plain_test(name, value):
    def test(token):
        word, tag, lemma = token.split("/")
        own = {"word": word, "tag": tag, "lemma": lemma, "class": TOKENS[token]}[name]
        return bool(re.fullmatch(value, own))

    return f'{name}="{value}"', test


def combined(parts):
    sign, (left, one), (right, other) = parts
    return {
        "&": (f"({left} & {right})", lambda token: one(token) and other(token)),
        "|": (f"({left} | {right})", lambda token: one(token) or other(token)),
        "!": (f"!{left}", lambda token: not one(token)),
    }[sign]


conditions = st.just(("", lambda token: True)) | st.recursive(
    st.sampled_from([plain_test(name, one) for name in VALUES for one in VALUES[name]]),
    lambda inner: st.tuples(st.sampled_from("&|!"), inner, inner).map(combined),
    max_leaves=3,
)
REPEATS = {"": (1, 1), "?": (0, 1), "{2}": (2, 2), "{0,2}": (0, 2), "{1,3}": (1, 3)}
queries = st.lists(st.tuples(conditions, st.sampled_from(list(REPEATS))), min_size=1, max_size=4)
texts = st.lists(st.lists(st.sampled_from(list(TOKENS)), min_size=1, max_size=12), max_size=6)


def plain_ends(sentence, start, steps):
    if not steps:
        return {start}
    ((_, fits), repeat), *rest = steps
    least, most = REPEATS[repeat]
    sizes = [n for n in range(least, most + 1) if start + n <= len(sentence)]
    sizes = [n for n in sizes if all(map(fits, sentence[start : start + n]))]
    return {end for n in sizes for end in plain_ends(sentence, start + n, rest)}


@settings(max_examples=150)
@given(texts, queries.filter(lambda steps: any(REPEATS[repeat][0] for _, repeat in steps)))
def test_a_query_finds_what_a_plain_search_finds(sentences, steps):
    sentences, expected, first = [list(TOKENS), *sentences], [], 1
    for sentence in sentences:
        spans = [
            (at, end) for at in range(len(sentence)) for end in plain_ends(sentence, at, steps)
        ]
        held = {
            (a, b) for a, b in spans for c, d in spans if c <= a and b <= d and (a, b) != (c, d)
        }
        expected += sorted((first + a, first + b) for a, b in set(spans) - held)
        first += len(sentence) + 1
    corpus = corpus_of(list(map(" ".join, sentences)))
    query = " ".join(f"[{text}]{repeat}" for (text, _), repeat in steps)
    for price in (0, len(corpus.tokens) + 1):  # through the index, and without it
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(patterns, "_LOOK_UP", price)
            found = patterns.find_pattern(corpus, patterns.parse_cql(corpus, query))
        assert list(zip(*found, strict=True)) == expected


@pytest.fixture(scope="module")
def going():
    return lattice_of(
        ["Going/VBG/go to/TO run/VB out/RP", "we/PRP went/VBD/go to/TO it/PRP"] * 2,
        ["going/VBG/go to/TO runners/NNS/runner out/RP", "ran/VBD/run it/PRP out/RP élan/NN"],
    )


def matches(lattice, typed, **options):
    return lg.concordance(lattice, typed, **options).lines["match"].to_pylist()


def test_exact_words_keep_their_inflection_and_any_capitals(going):
    assert len(matches(going, "Going to")) == 5
    assert matches(going, "going to", exact=True) == ["Going to", "Going to", "going to"]
    assert lg.concordance(going, "Going to", exact=True, limit=1).total == 2
    assert matches(going, "ran * out", exact=True) == ["ran it out"]


def test_a_star_in_a_word_is_any_letters_and_one_apart_is_a_gap(going):
    assert matches(going, "run* out") == ["run out", "run out", "runners out"]
    assert matches(going, "run * out") == ["ran it out"]
    assert matches(going, "ra* * out") == ["ran it out"]
    assert len(matches(going, "went t*")) == 5 and len(matches(going, "went t*", exact=True)) == 2


@pytest.mark.parametrize(
    ("query", "total"),
    [
        ('"going"', 1),
        ("'going' %c", 3),
        ("“went” within s;", 2),
        (r'"\w{4}" within <s/>', 3),
        ('[tag="VBD" | tag="XX"]', 3),
        ('[tag!="TO|PRP|RP|V.*"]', 2),
    ],
)
def test_queries_are_taken_as_other_tools_spell_them(going, query, total):
    assert lg.concordance(going, query, cql=True).total == total


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ('"a" []* "b"', "unbounded"), ('"a"{2,}', "unbounded"), ('("a" "b")?', "groups"),
        ('(meet "a" "b" -1 1)', "meet"), ('"a" | "b"', "choice between"), ('1:"a"', "labels"),
        ('"a" within <doc/>', "within or"), ('<s> "a"', "structures"), ('"a" %d', "flags"),
        ('[word=="a"]', "=="), ('[pos="N"]', "no attribute “pos”"), ('[word="a"', "ends too soon"),
        ("run out", "from “run out” on"), ('"("', "not a regular expression"), ("", "too soon"),
        (r'"(a)\1"', "back-references"), ("[]{0,3}", "optional"), ("[]{3,1}", "smaller number"),
        ("[]{1,99999999999}", "at most 60"), ("[" + "!" * 999 + 'word="a"]', "too many"),
        ('[tag="VV"]', "tag “VV”. Try one of: NN, NNS, PRP"), ('[class="VE"]', "one of: VERB$"),
        ('"((a{1000}){1000}){1000}"', "not a regular expression"),
    ],
)  # fmt: skip
def test_the_rest_of_cql_is_refused_by_name(going, query, cause):
    with pytest.raises(lg.LatticeGraphError, match=cause):
        lg.concordance(going, query, cql=True)


def test_cql_is_not_taken_for_a_phrase(going):
    with pytest.raises(lg.LatticeGraphError, match="a query in CQL"):
        lg.concordance(going, "[lemma='go'] [tag='T.*']")


def test_no_pattern_runs_away(going, monkeypatch):
    long_word = lattice_of([f"{'a' * 80}/NN b/NN"] * 2)
    assert lg.concordance(long_word, '"(a+)+b"', cql=True).total == 0
    monkeypatch.setattr(patterns, "MOST_MATCHES", 10)
    with pytest.raises(lg.LatticeGraphError, match="over 10 places"):
        lg.concordance(going, "[]", cql=True)


def test_the_frequency_list_counts_every_match_and_gives_its_place_in_the_lattice(going):
    listed = lg.concordance(going, '[lemma="go|run"] []', cql=True, limit=1).frequencies
    assert [tuple(row.values())[:4] for row in listed.to_pylist()] == [
        ("going to", 3, "go to", going["go to"]["status"]),
        ("run out", 2, "run out", going["run out"]["status"]),
        ("went to", 2, "go to", going["go to"]["status"]),
        ("ran it", 1, "run it", None),
    ]
    assert len(lg.concordance(going, '"none"', cql=True).frequencies) == 0


def test_a_sample_is_seeded_and_a_part_is_chosen_by_metadata(tmp_path):
    folder = two_genres(tmp_path)
    drawn = [lg.concordance(folder, "red tape", sample=7, seed=seed) for seed in (1, 1, 2)]
    assert drawn[0] == drawn[1] != drawn[2] and (drawn[0].total, len(drawn[0].lines)) == (50, 7)
    assert lg.concordance(folder, "hot potato", part="genre=news", limit=3).total == 30
    done = run("concordance", folder, "red tape", "--sample", "7", "--frequencies")
    assert "7 sampled lines in 50" in done.stderr
    done = run("concordance", folder, "--cql", "'hot' []", "--part", "year>2000", "--frequencies")
    assert done.stdout.splitlines()[1].startswith("hot potato\t1\thot potato\t")
