import os
import signal
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.util import find_spec
from itertools import groupby
from types import SimpleNamespace

import pytest
from HanTa.HanoverTagger import HanoverTagger
from hypothesis import given, settings
from hypothesis import strategies as st

import lattice_graph as lg
from lattice_graph.corpus import cache, tagging, workers
from lattice_graph.corpus.formats.objects import Text
from lattice_graph.corpus.reading import read_corpus
from lattice_graph.corpus.taggers import built_in_tagger, hanta, load_tagger
from lattice_graph.corpus.tokenizer import PieceTable, Tokenizer
from lattice_graph.corpus.typography import normalize
from lattice_graph.errors import InputError, LatticeGraphError
from lattice_graph.languages.language import load_language
from lattice_graph.runtime.parallel import using_cluster, using_threads
from tests.formats.texts import documents, read, running, spelled, write
from tests.support import require, shared

ENGLISH = "They kept it under wraps, and the children didn't know that it was there. "
GERMAN = "Er geht am 3. Mai mit den Kindern zum Arzt, und das ist auch nicht zu früh. "


@pytest.fixture
def japanese():
    require(find_spec("fugashi") and find_spec("unidic_lite"), "the japanese extra")


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    """A real spaCy pipeline for Spanish that knows four words."""
    require(find_spec("spacy"), "the spacy extra")
    import spacy

    nlp = spacy.blank("es")
    ruler = nlp.add_pipe("attribute_ruler")
    ruler.add([[{}]], {"POS": "PUNCT"})
    for word, lemma, pos in [
        ("los", "el", "DET"),
        ("gatos", "gato", "NOUN"),
        ("duermen", "dormir", "VERB"),
    ]:
        ruler.add([[{"LOWER": word}]], {"LEMMA": lemma, "POS": pos})
    nlp.to_disk(folder := tmp_path_factory.mktemp("pipeline") / "es_tiny")
    return nlp, folder


@pytest.fixture
def calls(monkeypatch, tmp_path):
    """The passages that reach a tagger, with the cache on in a folder of the test's own."""
    monkeypatch.setenv(cache.SETTING, str(tmp_path / "cache"))
    seen = []

    def counted(passage, *others):
        seen.append(passage)
        return tagging.tag_passage(passage, *others)

    monkeypatch.setattr(workers, "tag_passage", counted)
    return seen


def test_english_is_tagged_and_keeps_its_spacing():
    corpus = read_corpus(Text(ENGLISH + "Mr. Li (aged 3.5) left."))
    assert spelled(corpus).startswith("they keep it under wrap , and the child do not know")
    assert running(corpus) == ENGLISH + "Mr. Li (aged 3.5) left."
    assert spelled(corpus).count("|") == 1


def test_the_taggers_habitual_mistakes_are_repaired():
    corpus = read_corpus(Text("They preserved the businesses and were restoring the fisheries"))
    assert spelled(corpus) == "they preserve the business and be restore the fishery"


def test_german_is_tagged():
    corpus = read_corpus(Text(GERMAN), language="de")
    assert spelled(corpus).startswith("er gehen an 3. mai mit der kind zu arzt")
    assert corpus.tagset.name == "stts"


def test_japanese_is_tagged(japanese):
    text = "私はゲームを続けた。ＮＴＴ Japan に行く"
    corpus = read_corpus(Text(text), language="ja")
    assert spelled(corpus) == "私 は ゲーム を 続ける た 。 | ntt japan に 行く"
    assert running(corpus) == text
    assert spelled(read_corpus([["本", "を", "読ん", "だ"]], language="ja")) == "本 を 読む た"


def test_a_japanese_table_is_not_taken_for_a_vertical_file(japanese, tmp_path):
    text = "番号\t本文\n1\t私は毎日図書館で本を読んでいます。\n2\t猫が庭で静かに寝ていました。\n"
    assert len(read(tmp_path, "a.tsv", text, language="ja").documents) == 2


def test_real_aozora_text_loses_its_readings_and_notes(japanese):
    path = shared("formats/ja_aozora_sjis.txt")
    text = running(read_corpus(path, language="ja", encoding="shift-jis"))
    assert "一人の下人が、羅生門の下で" in text
    assert not any(mark in text for mark in ("《", "［＃", "底本"))


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        (GERMAN * 9, "`language='de'`"),
        ("これは私の本で、机の上にあったものを読んでいた。" * 20, "`language='ja'`"),
        ("Talon katolla istui myöhään illalla suuri musta lintu. " * 9, "Name its language"),
    ],
)
def test_text_in_another_language_is_refused(text, advice):
    with pytest.raises(InputError, match=f"does not seem to be English.*{advice}"):
        read_corpus(Text(text))


def test_a_few_words_over_and_over_are_not_taken_for_another_language():
    assert len(read_corpus(Text("Add salt, pepper helps. " * 50))) == 300


def test_one_long_line_without_punctuation_is_tagged_whole(monkeypatch):
    monkeypatch.setattr("lattice_graph.corpus.formats.prose.PASSAGE", 2000)
    text = "the cats ran " * 1000
    assert running(read_corpus(Text(text))) == text.strip()


def test_a_foreign_file_in_a_folder_is_skipped(tmp_path, caplog):
    write(tmp_path, "de.txt", GERMAN * 9)
    write(tmp_path, "en.txt", ENGLISH * 9)
    assert list(documents(read_corpus(tmp_path))) == ["en"]
    assert "de.txt: the text does not seem to be English" in caplog.text


def test_tagged_text_in_another_language_gets_a_notice(caplog):
    read_corpus([[(word, "X", word) for word in GERMAN.split() * 9]])
    assert "language='de'" in caplog.text


def test_a_named_pipeline_tags_any_language(pipeline):
    corpus = read_corpus(
        Text("Los gatos  duermen. Los gatos"), language="es", spacy_model=pipeline[1]
    )
    assert spelled(corpus) == "el gato dormir . | el gato"
    with pytest.raises(InputError, match="If it is English, set `language='en'`"):
        read_corpus(Text(ENGLISH * 9), language="es", spacy_model=pipeline[1])
    spanish = Text("Los gatos duermen en la casa de mi hermana. " * 20)
    assert len(read_corpus(spanish, language="es", spacy_model=pipeline[1])) == 200
    with pytest.raises(LatticeGraphError, match="`language='es'`"):
        read_corpus(Text("Los gatos"), spacy_model=pipeline[1])
    with pytest.raises(LatticeGraphError, match="no spaCy pipeline 'es_typo'"):
        read_corpus(Text("Los gatos"), language="es", spacy_model="es_typo")


def test_spacy_documents_keep_their_own_analysis(pipeline):
    docs = pipeline[0].pipe(["Los gatos\nduermen.", "gatos"])
    corpus = read_corpus(docs, language="es")
    assert (spelled(corpus), len(corpus.documents)) == ("el gato dormir . | gato", 2)


def test_a_lattice_never_has_us_load_from_a_path(pipeline, tmp_path):
    text = Text("Los gatos duermen. " * 5)
    lg.build(read_corpus(text, language="es", spacy_model=pipeline[1]), tmp_path / "out")
    language = lg.load(tmp_path / "out").origin.language
    assert language.tagger["spacy"] == "es_tiny"
    for name in (str(pipeline[1]), "this"):
        with pytest.raises(LatticeGraphError, match="not installed"):
            read_corpus(text, language=language.with_data(tagger={"spacy": name}))
    model = write(tmp_path, "morphmodel_en.pgz", "")
    named = load_language("en").with_data(tagger={"model": str(model), "dictionary": str(model)})
    assert read_corpus(text, language=named).tagset.name == "induced"


def same_corpus(one, other):
    tables = one.types.equals(other.types) and one.documents.equals(other.documents)
    return tables and (one.tokens == other.tokens).all()


def test_the_corpus_is_the_same_however_its_text_is_shared_out(monkeypatch):
    texts = [Text(f"{ENGLISH}Number {n}.", f"t{n}") for n in range(12)]
    texts.insert(5, Text([["New York", "sleeps"], ["it", "was"]], "tokens"))
    whole = read_corpus(texts)
    assert "new␣york sleep | it be |" in spelled(whole)
    monkeypatch.setattr(tagging, "LONG_PASSAGE", 100)
    monkeypatch.setattr(hanta, "_MOST_REMEMBERED", 45)
    with using_threads(3):
        assert same_corpus(read_corpus(texts), whole)


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("en", ENGLISH + "The unblinkered zorbifiers were quaffing 17 flimsiest grogs in Vexford."),
        ("de", GERMAN + "Die Quarzuhrenfabriken haben gestern verknorzte Häuschen abgerissen."),
    ],
)
def test_the_kernels_find_what_hanta_itself_does(language, text):
    language = load_language(language)
    plain = language.with_data(tagger={**language.tagger, "repairs": []})
    slow = HanoverTagger(language.tagger["model"])
    sentences = list(load_tagger(built_in_tagger(plain), plain).sentences(text))
    assert len(sentences) == 2
    for sentence in sentences:
        expected = slow.tag_sent([token.form for token in sentence])
        found = [(token.lemma, token.tag) for token in sentence]
        assert found == [(lemma.lower(), tag) for _, lemma, tag in expected]


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*"aB3.!\"')…`-\n\0\u2003", " ", " ", "n't", "Mr.", "www."])))
def test_numbering_chunks_cuts_text_as_the_tokeniser_does(parts):
    text, tokenizer = "".join(parts), Tokenizer(load_language("en").tagger)
    table = PieceTable(tokenizer)
    runs = groupby(table.numbers([normalize(text)]), bool)
    found = [[table.written[piece] for piece in run] for is_text, run in runs if is_text]
    assert found == [[piece.written for piece in line] for line in tokenizer.sentences(text)]


def test_a_capital_is_an_initial_unless_it_ends_the_line():
    corpus = read_corpus(Text("Ask J. Smith for vitamin C.\nThe U.S.\n"))
    assert spelled(corpus, "form") == "Ask J. Smith for vitamin C . | The U.S."


def test_modals_and_pronouns_have_the_lemmas_that_treebanks_give_them():
    assert spelled(read_corpus(Text("We would if we could"))) == "we would if we could"
    assert spelled(read_corpus(Text("Er hilft mir"), language="de")) == "er helfen ich"


def test_dutch_is_tagged():
    text = "'s Morgens hebben de kinderen het plan opgegeven."
    corpus = read_corpus(Text(text), language="nl")
    assert spelled(corpus).endswith("morgen hebben de kind het plan opgeven .")
    assert (corpus.tagset.name, running(corpus)) == ("cgn", text)


@pytest.fixture
def spanish(pipeline):
    return partial(read_corpus, language="es", spacy_model=pipeline[1])


class EarlyCtrlC:
    """An initialiser that a process never gets to call, as it hears Ctrl-C while reading it."""

    def __call__(self):
        raise AssertionError

    def __reduce__(self):
        return signal.raise_signal, (signal.SIGINT,)


def test_processes_and_a_cluster_tag_as_one_thread_does(spanish, monkeypatch):
    if os.name != "nt":
        monkeypatch.setattr(workers, "_ignore_interrupts", EarlyCtrlC())
    texts = [Text(f"Los gatos duermen {n}.", f"t{n}") for n in range(12)]
    monkeypatch.setattr(tagging, "PASSAGE", 30)
    monkeypatch.setattr(workers, "_WORTH_A_POOL", 0)
    with using_threads(1):
        alone = spanish(texts)
    with using_threads(2):
        assert same_corpus(spanish(texts), alone)
    with ThreadPoolExecutor(1) as executor, using_cluster(executor):
        executor.workers = 1
        assert same_corpus(spanish(texts), alone)


def test_a_pipeline_tags_text_once_until_it_changes(spanish, calls):
    first, second = (spanish(Text("Los gatos", metadata={"year": 1999})) for _ in range(2))
    assert len(calls) == 1
    assert same_corpus(first, second)
    assert spelled(spanish(Text("Los gatos duermen"))) == "el gato dormir"


def test_a_new_file_leaves_most_passages_cached(spanish, calls, monkeypatch):
    monkeypatch.setattr(tagging, "PASSAGE", 40)
    texts = [Text(f"Los gatos {n}.", f"t{n}") for n in range(100)]
    spanish(texts[1:])
    before = len(calls)
    spanish(texts)
    assert len(calls) - before <= 2 < before


def test_the_cache_is_private_bounded_and_may_be_damaged(spanish, calls, tmp_path, monkeypatch):
    spanish(Text("Los gatos duermen. Los gatos duermen."))
    [stored] = (tmp_path / "cache").iterdir()
    assert os.name == "nt" or not (stored.stat().st_mode | stored.parent.stat().st_mode) & 0o077
    stored.write_bytes(b"damaged")
    assert spelled(spanish(Text("Los gatos duermen. Los gatos duermen."))).startswith("el gato")
    os.utime(stored, (0, 0))
    monkeypatch.setattr(cache, "MAX_SIZE", stored.stat().st_size + 10)
    spanish(Text("gatos"))
    [kept] = (tmp_path / "cache").iterdir()
    assert kept != stored


class Suffixing:
    """Its lemmas are like no other tagger's."""

    def tag(self, words):
        tags = {"red": "ADJ", ",": "PUNCT", ".": "PUNCT"}
        return [(word, tags.get(word.lower(), "NOUN"), f"{word.lower()}x") for word in words]


def test_a_users_tagger_builds_and_annotates_and_is_not_needed_later(tmp_path, caplog):
    path = write(tmp_path, "a.txt", "Red tape, again. " * 5)
    lg.build(path, tmp_path / "out", tagger=Suffixing())
    lattice = lg.load(tmp_path / "out")
    assert lattice.origin.language.tagger["own"] == "Suffixing"
    assert lg.explain(lattice, "red tape").node["phrase"] == "redx tapex"
    lattice = lg.optimize(lattice, pins={"redx tapex": True})
    text = Text("More red tape")
    assert "red_tape" in lg.annotate(lattice, text, tagger=Suffixing()).joined()
    assert "tagged by" not in caplog.text
    assert "red_tape" in lg.annotate(lattice, text).joined()
    assert "tagged by Suffixing, and this text by HanTa" in caplog.text


def test_a_users_tagger_may_cut_the_text_and_leave_the_lemmas_to_us():
    tagger = SimpleNamespace(
        tokenize=lambda text: [line.split("+") for line in text.split("/")],
        tag=lambda words: [(word, "NNS") for word in words],
    )
    assert spelled(read_corpus(Text("cats+dogs/mice"), tagger=tagger)) == "cat dog | mouse"


def test_a_loaded_pipeline_is_a_tagger_and_is_left_as_it_was(pipeline):
    corpus = read_corpus(Text("Los gatos. Los gatos"), language="es", tagger=pipeline[0])
    assert (spelled(corpus), pipeline[0].pipe_names) == ("el gato . | el gato", ["attribute_ruler"])
    assert read_corpus(Text("Los gatos"), language=corpus.language).tagset.name == "induced"


@pytest.mark.parametrize(
    ("tagger", "message"),
    [
        ("en_core_web_sm", "needs a method tag"),
        (SimpleNamespace(tag=lambda words: [("a", "DT")]), "each of the 2 words of “red tape”"),
        (SimpleNamespace(tag=lambda words: ["JJ", "NN"]), r"expected \(word, tag\)"),
    ],
)
def test_a_tagger_that_breaks_the_protocol_is_told_how(tagger, message):
    with pytest.raises(LatticeGraphError, match=message):
        read_corpus(Text("red tape"), tagger=tagger)
