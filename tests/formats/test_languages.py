import json
import re

import pytest

import lattice_graph as lg
from lattice_graph.corpus.reading import read_corpus
from lattice_graph.errors import InputError
from lattice_graph.languages.language import Language, _check, known_languages, load_language
from lattice_graph.statistics.occurrences import find_occurrences
from tests.formats.texts import spelled, write
from tests.support import ROOT, shared

TAGSET = """
gap = "D? N"
pronouns = ["P"]
[tags]
N = { from = 'n\\w*', class = "NOUN" }
V = { from = 'v\\w*', class = "VERB" }
D = { class = "DET" }
P = { class = "PRON" }
"""
SENTENCE = [
    ("gaf", "vpast", "geven"),
    ("het", "d", "het"),
    ("plan", "nsg", "plan"),
    ("op", "p", "op"),
]


def tokens(sentence):
    return [(word, tag, word) for word, tag in (token.split("/") for token in sentence.split())]


@pytest.mark.parametrize("language", known_languages(), ids=lambda language: language.code)
def test_our_own_files_pass_the_checks_and_survive_json(language):
    copy = _check(Language(language.code, json.loads(json.dumps(language.data))))
    assert copy.tagsets == language.tagsets
    assert list(copy.tagsets)[-1] == "universal"


@pytest.mark.parametrize("name", ["hr", "HR", "hrv", "Croatian", "hr-BA"])
def test_a_language_goes_by_several_names(name):
    assert load_language(name).code == "hr"


@pytest.mark.parametrize(
    ("language", "tagset", "given", "tag"),
    [
        ("en", "penn", "NNS", "NN"), ("en", "treetagger", "VHZ", "VH"),
        ("en", "claws5", "VVD-VVN", "VV"), ("en", "claws7", "II32", "II"),
        ("hr", "multext-east", "Ncfpg", "Nc"), ("hr", "multext-east", "Var3s", "Va"),
        ("de", "stts", "VV(FIN)", "VV"), ("fr", "treetagger-fr", "VER:pres", "VER"),
        ("ja", "unidic", "動詞-一般-五段-サ行", "動詞"),
        ("ja", "ipadic", "名詞-代名詞-一般", "代名詞"),
    ],
)  # fmt: skip
def test_tags_lose_their_inflection(language, tagset, given, tag):
    assert load_language(language).tagset(tagset).reduce(given, "x")[0] == tag


@pytest.mark.parametrize(
    ("language", "edge", "gap", "fits"),
    [
        ("en", "VB", "the/DT old/JJ man/NN 's/POS", True),
        ("en", "VB", "quickly/RB", False),
        ("hr", "Vmn", "se/Px--sa je/Var3s jako/Rgp", True),
        ("hr", "Vmn", "u/Sl kući/Ncfsl", False),
        ("ja", "動詞-一般", "本/名詞-普通名詞-一般 を/助詞-格助詞 良く/副詞", True),
        ("ja", "動詞-一般", "読む/動詞-一般", False),
        ("ja", "動詞-一般", "を/助詞-格助詞", True),
        ("ja", "動詞-一般", "の/助詞-格助詞", False),
        ("de", "VVFIN", "ihm/PPER das/ART Buch/NN nicht/PTKNEG", True),
        ("de", "VVFIN", "dem/ART", False),
        ("fr", "VERB", "une/DET idée/NOUN neuve/ADJ", True),
        ("fr", "VERB", "le/DET", False),
        ("pt", "VERB", "a/DET casa/NOUN velha/ADJ", True),
        ("pt", "VERB", "de/ADP", False),
    ],
)
def test_what_may_fill_a_gap(language, edge, gap, fits):
    corpus = read_corpus([tokens(f"first/{edge} {gap} last/{edge}")], language=language)
    assert len(find_occurrences(corpus, "first * last")) == fits


@pytest.mark.parametrize(
    ("language", "sentence", "pronouns"),
    [
        ("de", "er/PPER es/PPER sich/PRF", [True, False, False]),
        ("fr", "lui/PRON son/DET soi/PRON le/DET", [True, True, False, False]),
    ],
)
def test_pronouns_that_belong_to_a_phrase_escape_the_pronoun_rule(language, sentence, pronouns):
    corpus = read_corpus([tokens(sentence)], language=language)
    assert [tag in corpus.tagset.pronouns for tag in spelled(corpus, "tag").split()] == pronouns


def test_a_tagset_is_added_with_one_file(tmp_path):
    corpus = read_corpus([SENTENCE], language="nl", tagset=write(tmp_path, "Mine.toml", TAGSET))
    assert (corpus.tagset.name, spelled(corpus, "tag")) == ("mine", "V D N P")


def test_a_language_is_added_with_one_file_and_travels_with_its_lattice(tmp_path):
    text = '\ufeffname = "Dutch"\r\n[tagsets.mine]' + TAGSET.replace(
        "[tags]", "[tagsets.mine.tags]"
    )
    path = write(tmp_path, "nl.toml", text)
    lg.build(read_corpus([SENTENCE] * 5, language=path), tmp_path / "out")
    path.unlink()
    lattice = lg.load(tmp_path / "out")
    assert (lattice.origin.language.name, lattice["geven * op"]["count"]) == ("Dutch", 5)
    assert spelled(read_corpus([SENTENCE], language=lattice.origin.language), "tag") == "V D N P"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name = Dutch", "line 1"),
        ('nmae = "Dutch"', "no setting 'nmae'"),
        ('spaced = "no"', "'spaced' should be true or false"),
        ('[tagsets.universal]\ngaps = "NOUN"', "no setting 'gaps'"),
        ('[tagsets.universal]\npronouns = "PRON"', "'pronouns' should be a list"),
        ('[tagsets.universal.tags]\nN = { form = "N.*" }', "no setting 'form'"),
        ('[tagsets.universal.tags]\nN = "N.*"', "expected a table"),
        ('[tagsets.universal.tags]\nN = { class = "noun" }', "not a Universal tag"),
        ('attached = "("', "Invalid regular expression"),
        ('[tagsets.universal]\ngap = "NOUNS"', "NOUNS, which is not among its tags"),
        ('[tagsets.universal]\ngap = "(NOUN"', "not a regular expression"),
        ('[tagsets.mine]\ngap = "N"', "needs the setting 'tags'"),
        ('[tagsets.mine]\nextends = "susanne"', "no tagset 'susanne'"),
    ],
)
def test_a_mistake_in_a_language_file_is_named(text, message, tmp_path):
    with pytest.raises(InputError, match=message):
        load_language(write(tmp_path, "nl.toml", text))


@pytest.mark.parametrize(
    ("language", "tagset", "winner"),
    [
        ("hr", "multext-east", "u odnos na"),
        ("de", "stts", "immer wieder"),
        ("fr", "universal", "en effet"),
        ("ja", "unidic", "に 対する て"),
    ],
)
def test_a_real_treebank_gives_a_known_phrase(language, tagset, winner):
    [path] = shared("treebanks").glob(f"{language}_*")
    lattice = lg.build(path, language=language, model="paper", min_count=3)
    assert lattice.origin.tagset.name == tagset
    assert lattice[winner]["selected"]


def test_the_manuals_examples_load(tmp_path):
    page = (ROOT / "docs" / "languages.md").read_text("utf-8")
    tagset, language = re.findall(r"```toml\n(.*?)```", page, re.DOTALL)
    corpus = read_corpus(
        [[("is", "WW(pv,tgw)", "zijn"), ("het", "LID(bep)", "het"), ("plan", "N(soort)", "plan")]],
        language=write(tmp_path, "af.toml", language),
        tagset=write(tmp_path, "mine.toml", tagset),
    )
    assert (corpus.language.name, spelled(corpus, "tag")) == ("Afrikaans", "COP DET N")


@pytest.mark.parametrize("sentence", ["baviti/Vmn sebe/Px--sa", "baviti/VERB sebe/PRON"])
def test_croatian_se_is_a_pronoun_to_the_papers_model_alone(sentence):
    corpus = read_corpus([tokens(sentence)] * 5, language="hr")
    assert lg.build(corpus, model="paper")["baviti sebe"]["status"] == "pronoun"
    assert lg.build(corpus)["baviti sebe"]["status"] != "pronoun"


def test_treetaggers_undecided_french_lemmas_join_the_common_verb():
    words = [("suis", "suivre|être"), ("sommes", "être|sommer"), ("faut", "faillir|falloir")]
    corpus = read_corpus([[(form, "VER:pres", lemma) for form, lemma in words]], language="fr")
    assert spelled(corpus) == "être être falloir"


def test_spaced_german_abbreviations_end_no_sentence():
    corpus = read_corpus(lg.Text("Er mag u. a. Autos und z. B. das Rad."), language="de")
    assert spelled(corpus, "form") == "Er mag u. a. Autos und z. B. das Rad ."


def test_half_a_contraction_keeps_its_spacing(tmp_path):
    rows = [
        "1 jusqu' jusque ADP SpaceAfter=No", "2-3 au _ _ _", "2 à à ADP _", "3 le le DET _",
        "4 bout bout NOUN _",
    ]  # fmt: skip
    text = "".join("\t".join([*row.split()[:4], *"_____", row.split()[4]]) + "\n" for row in rows)
    lattice = lg.build(write(tmp_path, "a.conllu", f"{text}\n" * 5), language="fr")
    shown = [lattice[phrase]["display"] for phrase in ("jusque à", "jusque à le", "le bout")]
    assert shown == ["jusqu'à", "jusqu'au", "le bout"]


def words(text):
    return [tuple(word.split("/")) for word in text.split()]


@pytest.mark.parametrize(
    ("language", "sentences", "phrase", "citation"),
    [
        ("hr", ["rekao/VERB/reći je/AUX/biti", "rekla/VERB/reći je/AUX/biti"],
         "reći biti", "rek(ao|la) je"),
        ("ja", ["に/ADP/に なっ/VERB/成る た/AUX/た", "なる/VERB/成る"], "に 成る", "になる"),
        ("en", ["keep/VB/keep that/DT/that in/IN/in mind/NN/mind"],
         "keep * in mind", "keep something in mind"),
    ],
)  # fmt: skip
def test_a_citation_form_is_grammatical(language, sentences, phrase, citation):
    lattice = lg.build(list(map(words, sentences)) * 5, language=language)
    assert re.fullmatch(citation, lg.profile(lattice, phrase).citation)


@pytest.mark.parametrize(
    ("language", "entry", "sentence"),
    [
        ("de", "jdm. etw. zu Ende bringen", "zu/APPR/zu Ende/NN/Ende bringen/VVINF/bringen"),
        ("de", "bringen etw. zu Ende", "bringt/VVFIN/bringen es/PPER/es zu/APPR/zu Ende/NN/Ende"),
        ("fr", "mettre qqch en place", "met/VERB/mettre tout/PRON/tout en/ADP/en place/NOUN/place"),
        ("fr", "mettre quelque chose en place",
         "met/VERB/mettre tout/PRON/tout en/ADP/en place/NOUN/place"),
    ],
)  # fmt: skip
def test_a_list_may_name_gaps_as_the_languages_dictionaries_do(language, entry, sentence):
    marked = lg.annotate([entry], [words(sentence)], language=language)
    assert marked.shares["formulaic"].to_pylist() == [3]


@pytest.mark.parametrize(
    ("language", "token", "lemma"),
    [
        ("en", "12/CD/[number]", "_"), ("en", "www.a.org/NN/[url]", "_"), ("en", ",/,/PUNC", ","),
        ("en", "them/PRP/-PRON-", "they"), ("en", "Zork/NP/<unknown>", "zork"),
        ("en", "12/CD/@card@", "12"), ("en", "12/CD/NUM", "12"), ("en", "URLs/NNS/URL", "url"),
        ("de", "Naja/ITJ/--", "naja"), ("de", "sich/PRF/er|es|sie", "sich"),
        ("de", "Sie/PPER/Sie|sie|sie", "sie"), ("de", "fällt/VVFIN/|fallen|fällen|", "fallen"),
        ("en", "granted/VVD-VVN", "grant"), ("en", "granted/vvn_vvd@", "grant"),
        ("en", "dogs/nn2@", "dog"), ("en", "tired/AJ0-VVN", "tired"),
    ],
)  # fmt: skip
def test_a_lemma_is_a_word_and_no_placeholder_or_set(language, token, lemma):
    assert spelled(read_corpus([words(token)], language=language)) == lemma


def test_an_undecided_lemma_is_the_one_that_the_text_has_most():
    text = "gehört/VVPP/gehören|hören hörte/VVFIN/hören"
    assert spelled(read_corpus([words(text)], language="de")) == "hören hören"


@pytest.mark.parametrize(
    ("language", "tagset", "given", "lemma", "word_class"),
    [
        ("en", "treetagger", "NPZ", "john", "PROPN"), ("en", "treetagger", "NNSZ", "dog", "NOUN"),
        ("en", "treetagger", "CDZ", "one", "NUM"), ("en", "treetagger", "IN/that", "that", "SCONJ"),
        ("en", "penn", "IN", "if", "SCONJ"), ("en", "penn", "IN", "of", "ADP"),
        ("en", "penn", "JJ|NN", "chief", "ADJ"), ("en", "penn", "NN", "nothing", "PRON"),
        ("en", "claws7", "nn1@", "run", "NOUN"), ("en", "claws7", "vvd_vvn@", "run", "VERB"),
        ("en", "claws7", "jj%_nn1", "fit", "ADJ"), ("en", "claws5", "PRP-AVP", "up", "ADP"),
        ("fr", "treetagger-fr", "KON", "que", "SCONJ"),
        ("fr", "treetagger-fr", "KON", "et", "CCONJ"),
        ("hr", "multext-east", "Pd-msn", "taj", "DET"), ("de", "stts", "$LRB", "(", "PUNCT"),
    ],
)  # fmt: skip
def test_a_real_tag_has_its_class(language, tagset, given, lemma, word_class):
    assert load_language(language).tagset(tagset).reduce(given, lemma)[1] == word_class


@pytest.mark.parametrize(
    ("lemma", "tags"),
    [
        ("that", "IN CJT CST CS SCONJ"), ("have", "VBZ VHZ VHZ HVZ VERB"),
        ("not", "RB XX0 XX * PART"), ("of", "IN PRF IO IN SCONJ"), ("do", "VBP VDB VD0 DO AUX"),
    ],
)  # fmt: skip
def test_shapes_see_one_class_under_every_tagset(lemma, tags):
    tagsets = map(load_language("en").tagset, ["penn", "claws5", "claws7", "brown", "universal"])
    pairs = zip(tagsets, tags.split(), strict=True)
    assert len({own.shape_class(own.reduce(tag, lemma)[0], lemma) for own, tag in pairs}) == 1


@pytest.mark.parametrize(
    ("language", "texts", "shape"),
    [
        (
            "en",
            ["say/VBD/say that/IN/that", "say/VVB/say that/CJT/that", "say/VERB that/SCONJ"],
            "a verb and a subordinator",
        ),
        (
            "en",
            ["because/IN of/IN", "because/CJS of/PRF", "because/SCONJ of/ADP"],
            "a subordinator and a preposition or particle",
        ),
        (
            "fr",
            ["parce/KON/parce que/KON/que", "parce/ADV/parce que/SCONJ/que"],
            "a subordinator and a subordinator",
        ),
    ],
)
def test_a_conjunction_gives_one_shape_under_any_tagset(language, texts, shape):
    for text in texts:
        lattice = lg.build([words(text)] * 5, language=language, head_final=False)
        terms = lattice.explain(lattice.node(0)["phrase"]).terms
        assert shape in next(term.reason for term in terms if term.name == "shape")


def test_stranded_prepositions_do_not_make_spoken_english_head_final():
    text = "if/SCONJ so/ADV ,/PUNCT if/SCONJ not/PART ,/PUNCT what/PRON for/ADP ?/PUNCT"
    assert lg.build([words(text)] * 5).settings.head_final is False
