from importlib.util import find_spec

import pytest

import lattice_graph as lg
from lattice_graph.output.files import FORMATS
from tests.lexicon.texts import corpus_of, nouns
from tests.support import require, vertical

TEXT = [
    "I/PRP made/VBD/make up/RP my/PRP$ mind/NN",
    "they/PRP take/VBP it/PRP for/IN granted/VBN/grant",
    "I/PRP do/VBP n't/RB/not know/VB",
    "Red/JJ tape/NN for/IN a/DT thing/NN",
]


def entries(lexicon):
    return lg.annotate(lexicon, corpus_of(TEXT)).phrases["entry"].to_pylist()


def test_a_list_may_be_written_as_a_dictionary_would():
    listed = ["make up one's mind", "Took sth for granted", "don’t know", "“red tape”"]
    assert entries([*listed, "for one thing"]) == listed


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "red tape\ntake … for granted"),
        ("a.txt", "\ufeff# my list\r\n\r\n red  tape \r\ntake … for granted\r\n"),
        ("a.tsv", "red tape\t12\ntake … for granted\t3\n"),
        ("a.csv", 'Idioms;\n;\nNo;Phrase\n1;"red tape"\n2;take … for granted\n'),
        ("a.csv", "red tape,12\ntake … for granted,3\n"),
        ("a.jsonl", '{"phrase": "red tape"}\n\n{"phrase": "take … for granted"}\n'),
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, name, content):
    (tmp_path / name).write_bytes(content.encode())
    assert entries(tmp_path / name) == ["take … for granted", "red tape"]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"\n", "no phrases"),
        ("a.txt", b"tape\n", "two or more words"),
        (
            "a.txt",
            b"red tape\nd\xe9j\xe0 vu\n",
            "line 2: this is not UTF-8 text. Save the file as UTF-8.$",
        ),
        ("a.csv", b'phrase,n\n"red tape,1\nblue sky,2\n', "line 2: a quoted text does not close"),
        ("a.tsv", b"phrase\tselected\nred tape\tperhaps\n", "true or false"),
        ("a.jsonl", b'{"phrase": "a b"}\n[1]\n', "line 2"),
        ("a.xlsx", b"nonsense", "damaged"),
        ("a.docx", b"PK\3\4\0", "this is a Word file. Instead, give a plain text file"),
        ("a", b"PK\3\4\0\n\xffword/document.xml", "this is a Word file"),
        ("a.txt", b"%PDF-1.4\n\xe2\xe3", "this is a PDF. Instead, give a plain text file"),
        ("a.rtf", rb"{\rtf1\ansi red tape\par}", "this is a word processor's file"),
        ("a.xls", b"\xd0\xcf\x11\xe0\0", "Save it as .xlsx"),
        ("a.parquet", b"nonsense", "not a Parquet"),
    ],
)
def test_a_bad_list_is_refused_with_its_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(lg.LatticeGraphError, match=cause):
        entries(tmp_path / name)


def test_phrases_that_can_never_match_are_reported(caplog):
    assert entries(["red tape", "tape", "a * b * c", "first come, first served"]) == ["red tape"]
    assert "Skipped 3 in the list" in caplog.text


@pytest.mark.parametrize("format", FORMATS)
def test_an_export_marks_what_its_lattice_marks(lattice, tmp_path, format):
    lg.export(lattice, path := tmp_path / f"all.{format}", all=True)
    assert lg.annotate(path, lattice.corpus).phrases == lg.annotate(lattice, lattice.corpus).phrases


@pytest.mark.parametrize("format", FORMATS)
def test_odd_lemmas_survive_export_and_import(tmp_path, format):
    odd = ["ice_cream van", "ice cream", "NY state", "=a b", "'-a b", '"c d', "e,f g;h", "#i j"]
    text = vertical([*map(nouns, odd), "k/NN */SYM l/NN"] * 2)
    (path := tmp_path / "odd.vrt").write_text(text.replace("\tny", "\tNew York"), "utf-8")
    lattice = lg.build(path, model="paper", min_count=2)
    phrases = sorted(phrase.replace("NY", "new␣york") for phrase in odd)
    assert lattice.nodes["phrase"].to_pylist() == phrases
    nodes = lattice.nodes.select(["phrase", "display"])
    lg.export(lattice, tmp_path / f"odd.{format}", nodes=nodes)
    assert sorted(lg.annotate(tmp_path / f"odd.{format}", path).lemmas.to_pylist()) == phrases


def test_the_spacy_component_marks_documents(built):
    require(find_spec("spacy"), "spaCy")
    import spacy
    from spacy.tokens import Doc

    import lattice_graph.annotation.spacy_component  # noqa: F401

    nlp = spacy.blank("en")
    nlp.add_pipe("lattice_graph", config={"lexicon": str(built)})
    kept = Doc(
        nlp.vocab,
        words=["\n", "She", "kept", "it", "under", "wraps"],
        lemmas=["\n", "she", "keep", "it", "under", "wrap"],
        tags=["_SP", "PRP", "VBD", "PRP", "IN", "NNS"],
        pos=["SPACE", "PRON", "VERB", "PRON", "ADP", "NOUN"],
    )
    empty, first, second = nlp.pipe([Doc(nlp.vocab), kept, kept.copy()])
    assert not empty.spans["phrases"]
    for doc in (first, second):
        [span] = doc.spans["phrases"]
        assert (span.text, span.label_) == ("kept it under wraps", "keep * under wrap")
        assert span._.words == [2, 4, 5]
        assert doc._.formulaic_share == 3 / 5


def test_brackets_are_optional_and_a_slash_offers_a_choice():
    listed = ["make up (all of) one's mind", "take sb/sth for granted", "blue/red tape"]
    assert entries([*listed, "for a (good) reason/cause"]) == listed
