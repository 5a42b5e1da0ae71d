"""Languages with no tagger: their words, lemmas, induced classes, and lattices."""

import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lattice_graph as lg
from lattice_graph import Text, read_corpus
from lattice_graph.corpus.taggers import exchange
from lattice_graph.corpus.tokenizer import Tokenizer
from lattice_graph.errors import InputError, LatticeGraphError
from lattice_graph.languages.language import known_languages, load_language
from lattice_graph.runtime.parallel import using_threads
from tests.formats.texts import read, spelled
from tests.support import shared

NOUNS = """casa mesa puerta calle ciudad noche carta mano ventana plaza iglesia torre silla cama
    flor piedra nube luna playa sierra fuente cocina escuela tienda lluvia sombra botella caja"""
VERBS = "mir busc encontr pint compr dej llev toc limpi guard olvid cant esper señal"


def spanish():
    rng = random.Random(0)

    def noun():
        return f"{rng.choice(['la', 'la', 'una', 'su', 'esta'])} {rng.choice(NOUNS.split())}"

    def sentence():
        verb = rng.choice(VERBS.split()) + rng.choice(["a", "aba", "ó", "aron", "ará"])
        place = f"{rng.choice(['de', 'en', 'con', 'por', 'para'])} {noun()}"
        usual = f"{rng.choice([noun(), 'Jacinta'])} {verb} {noun()} {place}"
        idiom = f"{noun()} {rng.choice(['tuvo', 'tiene', 'tenía'])} {noun()} en cuenta"
        return rng.choices(
            [usual, f"{usual} y {verb} Jacinta", idiom, f"sin embargo, {usual}"], [20, 4, 1, 1]
        )[0]

    texts = (
        " ".join(f"{s[0].upper()}{s[1:]}." for s in (sentence() for _ in range(150)))
        for _ in range(12)
    )
    return [Text(text, f"cuento {number}") for number, text in enumerate(texts)]


@pytest.fixture(scope="module")
def lattice(tmp_path_factory):
    folder = tmp_path_factory.mktemp("induced") / "es.lattice"
    lg.build(spanish(), folder, language="Spanish")
    return lg.load(folder)


def test_the_classes_and_what_they_are_like_are_found(lattice):
    corpus = lattice.corpus
    lemmas, tags, classes = (corpus.column(c).to_pylist() for c in ("lemma", "tag", "word_class"))
    tag, role = dict(zip(lemmas, tags, strict=True)), dict(zip(lemmas, classes, strict=True))
    words = ["casa", "el", "con", "mirar", "jacinta", "."]
    assert [role[word] for word in words] == ["NOUN", "DET", "ADP", "VERB", "PROPN", "PUNCT"]
    assert tag["el"].startswith("el/") and tag["el"] == tag["uno"]


def test_a_gapped_phrase_is_found_typed_explained_and_listed(lattice):
    assert lattice["sin embargo"]["selected"]
    uses = lattice["tener * en cuenta"]["count"]
    assert uses == sum(text.content.count("en cuenta") for text in spanish())
    # The corpus has no "tendremos".
    assert len(lg.concordance(lattice, "Tendremos algo en cuenta").lines) == uses
    assert "sin embargo" in str(lg.explain(lattice, "Sin embargo")).lower()
    assert "sin embargo" in lg.entries(lattice, headwords="embargo")["phrase"].to_pylist()


def test_new_text_gets_the_stored_classes(lattice, caplog):
    text = Text("Sin embargo, tendrá la quimera en cuenta. Tiene con mirar en cuenta.")
    marked = lg.annotate(lattice, text)
    assert marked.joined().lower().startswith("sin_embargo") and "induced" not in caplog.text
    corpus = read_corpus(text, language=lattice.origin.language)
    assert corpus.tagset == lattice.corpus.tagset
    assert lg.annotate(["tener * en cuenta"], corpus).joined().count("_en_cuenta") == 1
    again = read_corpus(spanish(), language=lattice.origin.language)
    assert np.array_equal(again.gaps, lattice.corpus.gaps)


def test_a_list_marks_a_text_too_short_for_classes(caplog):
    marked = lg.annotate(["tener algo en cuenta"], Text("Tuvo el coste en cuenta."), language="es")
    assert marked.joined() == "Tuvo_ el coste _en_cuenta .\n"
    assert "python -m spacy download es_core_news_sm" in caplog.text


def test_a_tagged_lattice_lends_its_lemmas_to_text_with_no_tagger():
    words = [("dio", "VERB", "dar"), ("al", "ADP", "a+el"), ("traste", "NOUN", "traste")]
    tagged = lg.build([words] * 5, language="es", keep_copies=True)
    tagged = lg.optimize(tagged, pins={"dar a+el traste": True})
    assert lg.annotate(tagged, Text("Dará al traste")).joined() == "Dará_al_traste\n"


def test_the_classes_do_not_depend_on_how_the_work_is_shared(lattice, monkeypatch):
    monkeypatch.setattr(exchange, "_PART", 1000)
    with using_threads(3):
        assert read_corpus(spanish(), language="es").tagset == lattice.corpus.tagset


def test_a_words_gain_is_the_rise_in_likelihood():
    def likelihood(cells):
        cell, row, column = (np.sum(x * np.log(x)) for x in (cells, cells.sum(0), cells.sum(1)))
        return cell - row - column

    rng = np.random.default_rng(0)
    cells, (right, left) = rng.integers(1, 50, (5, 5)) * 1.0, rng.integers(0, 4, (2, 5)) * 1.0
    rises = []
    for own in range(5):
        exchange._add(joined := cells.copy(), own, right, left, 1.0)
        rises.append(likelihood(joined) - exchange._gain(cells, own, right, left))
    assert rises == pytest.approx([rises[0]] * 5, abs=0.05)


@pytest.mark.parametrize(("name", "least"), [("fr_gsd_devtest", 0.7), ("en_ewt", 0.65)])
def test_most_words_of_a_treebank_get_their_part_of_speech(name, least):
    path = shared(f"treebanks/{name}.conllu.xz")
    right, guessed = (
        np.array(spelled(read_corpus(path, language=name[:2], tagset=tagset), "word_class").split())
        for tagset in ("universal", "induced")
    )
    words = ~np.isin(right, ["|", "PUNCT"])
    assert np.mean(right[words] == guessed[words]) > least


@pytest.mark.parametrize(
    ("language", "text", "lemmas"),
    [
        ("fr", "L’eau qu'il boit, dit-on.", "le eau que il boire , dire on ."),
        ("italiano", "Parla dell'acqua.", "parlare della acqua ."),
        ("es-MX", "¿Vienes? ¡Sí, Sr. Gil!", "¿ venir ? | ¡ sí , sr. gil !"),
        ("por", "Disse-lhe tudo.", "dizer lhe tudo ."),
        ("mr", "मी घरी जातो। तू कुठे?", "मी घरी जातो । | तू कुठे ?"),
        ("Ewondo", "Mbolo nnam. Mbolo!", "mbolo nnam . | mbolo !"),
        ("zh", "我们 喜欢 这 本 书 。", "我们 喜欢 这 本 书 。"),
    ],
)
def test_words_and_lemmas(language, text, lemmas):
    assert spelled(read_corpus(Text(text), language=language)) == lemmas


@pytest.mark.parametrize(
    "word",
    ["हिन्दी", "தமிழ்", "বাংলা", "සිංහල", "مُحَمَّد", "שָׁלוֹם", "col·legi", "ọ̀rọ̀", "မြန်မာ", "ខ្មែរ", "ދިވެހި"],
)
def test_marks_stay_in_their_word(word):
    assert Tokenizer({}).forms(f"({word})") == ["(", word, ")"]


def test_words_without_tags_take_the_same_path(tmp_path):
    words = read(tmp_path, "a.vrt", "<s>\nLos\ngatos\nduermen\n</s>\n", language="es")
    assert (spelled(words), words.tagset.name) == ("el gato dormir", "induced")
    given_lemmas = read(tmp_path, "b.vrt", "Los\tlo\n", language="es", columns="word,lemma")
    assert spelled(given_lemmas) == "lo"
    tagged = read_corpus([[("gatos", "NOUN"), ("duermen", "VERB")]], language="es")
    assert (spelled(tagged), tagged.tagset.name) == ("gato dormir", "universal")
    unknown = read_corpus([[("gatos", "NCMP000", "gato")]], language="es", tagset="induced")
    assert (spelled(unknown), list(unknown.language.tagsets)) == ("gato", ["universal", "induced"])


@pytest.mark.parametrize(
    ("language", "text", "advice"),
    [
        ("zh", "我们今天去图书馆看书。", "download zh_core_web_sm"),
        ("Thai", "วันนี้อากาศดีมากเราไปเที่ยวกัน", "Put spaces"),
    ],
)
def test_a_script_without_spaces_is_told_what_it_needs(language, text, advice):
    with pytest.raises(InputError, match=f"no spaces between its words.*{advice}"):
        read_corpus(Text(text), language=language)


@pytest.mark.parametrize(
    ("code", "text"),
    [
        ("es", "No quiso decir nada más, pero se quedó con la carta para leerla por la noche. "),
        ("pt", "Não quis dizer mais nada, e ficou com uma carta para a ler em casa do pai. "),
        ("it", "Non volle dire più nulla, ma tenne con sé la lettera che gli era arrivata. "),
        ("pl", "Nie chciał nic mówić, ale wiedział, że list jest w domu i że się znajdzie. "),
        ("ru", "Он не хотел ничего говорить, но знал, что письмо было у него в столе. "),
    ],
)
def test_a_forgotten_language_is_named(code, text):
    with pytest.raises(InputError, match=f"language='{code}'"):
        read_corpus(Text(text * 8))
    assert len(read_corpus(Text(text * 8), language=code))


def test_no_name_stands_for_two_languages():
    for language in known_languages():
        for name in (language.code, language.name, *language.data.get("aliases", ())):
            assert load_language(name).code == language.code
    for slip in ("Spansh", "Span"):
        with pytest.raises(LatticeGraphError, match="Did you mean Spanish"):
            load_language(slip)


def test_the_usual_pipeline_is_used_once_it_is_installed(tmp_path, monkeypatch):
    spacy = pytest.importorskip("spacy")
    nlp = spacy.blank("sv")
    nlp.add_pipe("attribute_ruler").add([[{}]], {"POS": "NOUN"})
    name = "sv_core_news_md"
    nlp.to_disk(tmp_path / name)
    (tmp_path / name / "__init__.py").write_text(
        "import pathlib, spacy\nload = lambda **_: spacy.load(pathlib.Path(__file__).parent)\n"
    )
    (info := tmp_path / f"{name}-1.dist-info").mkdir()
    (info / "METADATA").write_text(f"Name: {name}\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[spacy_models]\n{name} = {name}\n")
    before = read_corpus(Text("Hej då"), language="sv")
    monkeypatch.syspath_prepend(tmp_path)
    after = read_corpus(Text("Hej då"), language="sv")
    assert (spelled(after, "tag"), after.language.tagger["spacy"]) == ("NOUN NOUN", name)
    assert read_corpus(Text("Hej då"), language=before.language).tagset == before.tagset


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.lists(
        st.sampled_from(["a", "b", "Ab", "c", "x", "X", "7", ",", ".", "é'", "*"]),
        min_size=1,
        max_size=80,
    )
)
def test_any_text_gets_one_class_for_each_lemma(words):
    corpus = read_corpus([words], language="und")
    types = corpus.types.filter(corpus.column("is_word")).to_pylist()
    assert len({(one["lemma"], one["tag"]) for one in types}) == len({t["lemma"] for t in types})
    assert all(corpus.tagset.knows(one["tag"]) for one in types) and len(corpus) == len(words)
