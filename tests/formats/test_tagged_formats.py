from itertools import permutations

import pytest

from lattice_graph.corpus.formats.objects import Text
from lattice_graph.corpus.reading import read_corpus
from lattice_graph.errors import InputError
from tests.formats.texts import documents, read, running, spelled, write
from tests.support import shared, vertical


def conllu(*rows):
    """Rows of ID, FORM, LEMMA, UPOS and perhaps MISC, or else comments and blank lines."""

    def full(cells):
        return "\t".join([*cells[:4], *"_____", *(cells[4:] or "_")])

    return "\n".join(full(row.split()) if row[:1].isdigit() else row for row in rows)


def test_conllu_keeps_spacing_documents_and_their_metadata(tmp_path):
    text = conllu(
        "# newdoc id = one", "# meta::genre = blog", "# sent_id = 1", "# mood = glad",
        "1-2 Don't _ _ SpaceAfter=No", "1 Do do AUX", "2 n't not PART", "3 ! ! PUNCT SpaceAfter=No",
        "", "# newdoc", "# text = # 1", "1 # # SYM SpaceAfter=No", "2 1 1 NUM",
    )  # fmt: skip
    corpus = read(tmp_path, "a.conllu", text)
    assert running(corpus) == "Don't! #1"
    assert documents(corpus) == {"one": {"id": "one", "genre": "blog"}, "a": {}}


def test_conllu_is_recognised_under_any_name_and_with_extra_columns(tmp_path):
    text = conllu("1 Cats cat NOUN _ B-N", "2 purr purr VERB _ O")
    assert spelled(read(tmp_path, "a.txt", text)) == "cat purr"


def test_joined_files_may_each_start_with_a_byte_order_mark(tmp_path):
    text = "\ufeff" + conllu("1 Cats cat NOUN", "", "")
    assert spelled(read(tmp_path, "a.conllu", text * 2)) == "cat | cat"


def test_conllu_without_lemmas_is_lemmatised(tmp_path):
    text = conllu("1 Children _ NOUN", "2 were _ AUX", "3 singing _ VERB")
    assert spelled(read(tmp_path, "a.conllu", text)) == "child be sing"


def test_vertical_keeps_metadata_and_decodes_whole_entities(tmp_path):
    text = (
        '<doc id=\'a&amp;b\' year=1999>\n<text genre="news">\n<s id="1">\n'
        "R&amp;D\tNN\tR&amp;D\n<g/>\nthis&nothing\tNN\t<unknown>\n<\tSYM\t<\n</s>\n</text>\n</doc>\n"
    )
    corpus = read(tmp_path, "a.vrt", text)
    assert spelled(corpus) == "r&d this&nothing <"
    assert documents(corpus) == {"a&b": {"id": "a&b", "year": "1999", "genre": "news"}}


def test_vertical_survives_a_spreadsheet(tmp_path):
    text = '"<doc id=""a"">"\t\t\n""""\t``\t""""\nHi\tUH\thi\n","\t","\t","\n\t\t\nho\tUH\tho\n'
    corpus = read(tmp_path, "a.txt", text)
    assert (spelled(corpus), list(documents(corpus))) == ('" hi , | ho', ["a"])


@pytest.mark.parametrize(("name", "separator"), [("a.csv", ","), ("a.tsv", "\t")])
def test_a_table_of_tokens_keeps_its_documents_and_sentences(name, separator, tmp_path):
    rows = [
        "doc_id,sentence_id,sentence,token,lemma,upos", "a,1,Cats ran far away,Cats,cat,NOUN",
        "a,1,Cats ran far away,ran,run,VERB", "a,2,Oh,Oh,oh,INTJ", "b,2,Dogs,Dogs,dog,NOUN",
    ]  # fmt: skip
    corpus = read(tmp_path, name, "\n".join(rows).replace(",", separator))
    assert (spelled(corpus), list(documents(corpus))) == ("cat run | oh | dog", ["a", "b"])


def test_a_column_of_chunks_is_not_taken_for_lemmas(tmp_path):
    text = "He PRP B-NP\nreckons VBZ B-VP\nthe DT B-NP\naccounts NNS I-NP\n"
    assert spelled(read(tmp_path, "a.txt", text)) == "he reckon the account"


_SHORT = {
    "capitals in both": ("en", "I/PRP/I kept/VBD/keep it/PRP/it under/IN/under wraps/NNS/wrap"),
    "no capitals": ("en", "the/DT/the children/NNS/child kept/VBD/keep secrets/NNS/secret"),
    "a capital in the lemmas": ("en", "i/PRP/I went/VBD/go to/TO/to shops/NNS/shop"),
    "a capital alone": ("en", "By/IN/by and/CC/and large/JJ/large"),
    "a spelling of two lemmas": ("en", "he/PRP/he saw/VBD/see a/DT/a saw/NN/saw cuts/NNS/cut"),
    "longer lemmas": ("es", "yo/PRON/yo hablo/VERB/hablar y/CCONJ/y canto/VERB/cantar"),
    "no dictionary": ("eu", "Etxeak/NOUN/etxe hemen/ADV/hemen daude/VERB/egon"),
}


@pytest.mark.parametrize("case", _SHORT)
def test_a_short_file_s_words_are_told_from_its_lemmas_in_any_order(case, tmp_path):
    language, sentence = _SHORT[case]
    tokens = [token.split("/") for token in sentence.split()] * 3
    for order in permutations(range(3)):
        text = "".join("\t".join(token[at] for at in order) + "\n" for token in tokens)
        corpus = read(tmp_path, "a.vrt", text, language=language)
        assert spelled(corpus, "form").split() == [token[0] for token in tokens], order


_WIDE = "1\tRed\tJJ\tred\t2\n2\ttape\tNN\ttape\t0\n" * 3


def test_one_odd_number_does_not_make_the_numbers_words(tmp_path):
    corpus = read(tmp_path, "a.vrt", f"{_WIDE}2a\tcuts\tNNS\tcut\t2\n")
    assert spelled(corpus) == "red tape red tape red tape cut"


@pytest.mark.parametrize("row", ["3 was VBD be 0", "stray", "stray\t\t\t\t", "\t\t\t\tstray"])
def test_a_row_with_text_only_in_unused_columns_is_refused(row, tmp_path):
    with pytest.raises(InputError, match="line 7: expected 5 tab-separated columns"):
        read(tmp_path, "a.vrt", f"{_WIDE}{row}\n{_WIDE}")


@pytest.mark.parametrize(
    ("row", "names"),
    [
        ("# sent_id = 2", ["a"]),
        ("# text = Red tape\t\t\t\t", ["a"]),
        ('  <doc id="b">', ["a", "b"]),
        ("##1234", ["a", "1234"]),
    ],
)
def test_comments_and_marks_stand_between_wide_rows(row, names, tmp_path):
    corpus = read(tmp_path, "a.vrt", f"{_WIDE}{row}\n{_WIDE}")
    assert spelled(corpus) == " | ".join(["red tape red tape red tape"] * 2)
    assert list(documents(corpus)) == names


def test_named_columns_overrule_what_would_be_recognised(tmp_path):
    corpus = read(tmp_path, "a.vrt", "go\tx\twent\tVBD\n", columns="lemma, -, word, tag")
    assert (spelled(corpus), spelled(corpus, "form")) == ("go", "went")


@pytest.mark.parametrize(
    "text",
    [
        "The_DT children_NNS were_VBD n't_RB keeping_VBG 1/2_CD ._.",
        "The/DT children/NNS  were/VBD n't/RB keeping/VBG 1\\/2/CD ./. \n",
        "The_AT children_NN2 were_VBDR n't_XX keeping_VVG 1/2_MF ._.",
        "\tThe/at children/nns were/bed n't/* keeping/vbg 1/2/cd ./.",
        "The_DET children_NOUN were_AUX n't_PART keeping_VERB 1/2_NUM ._PUNCT",
        "The\tDT\nchildren\tNNS\nwere\tVBD\nn't\tRB\nkeeping\tVBG\n1/2\tCD\n.\t.\n",
    ],
)
def test_words_with_tags_alone_are_lemmatised(text, tmp_path):
    assert spelled(read(tmp_path, "a.txt", text)) == "the child be not keep 1/2 ."


def test_the_given_tag_decides_the_lemma(tmp_path):
    text = "saw_VBD saw_NN found_VB found_VBN 's_POS 's_VBZ leaves_NNS leaves_VBZ"
    assert spelled(read(tmp_path, "a.txt", text)) == "see saw found find 's be leaf leave"


def test_words_stand_for_lemmas_where_no_lemmatiser_exists(tmp_path, caplog):
    corpus = read(tmp_path, "a.txt", "Etxeak_NOUN daude_VERB", language="eu")
    assert spelled(corpus) == "etxeak daude"
    assert "no lemmas" in caplog.text


@pytest.mark.parametrize(
    ("tagset", "rows"),
    [
        ("ipadic", ["本\t名詞,一般,*,*,*,*,本,ホン,ホン",
                    "読ん\t動詞,自立,*,*,五段,連用タ接続,読む,ヨン,ヨン"]),
        ("ipadic", ["本\tホン\t本\t名詞-一般\t\t",
                    "読ん\tヨン\t読む\t動詞-自立\t五段\t連用タ接続"]),
        ("unidic", ["本\tホン\tホン\t本-book\t名詞-普通名詞-一般",
                    "読ん\tヨン\tヨム\t読む\t動詞-一般\t五段"]),
        ("unidic", ["* 0 1D 0/1 0.4", "本\t名詞,普通名詞,一般,*,*,*",
                    "読ん\t動詞,一般,*,*,五段,連用形,ヨム,読む" + ",*" * 9]),
    ],
)  # fmt: skip
def test_mecab_chasen_and_cabocha_agree(tagset, rows, tmp_path):
    corpus = read(tmp_path, "a.txt", "\n".join([*rows, "EOS"] * 2), language="ja")
    assert (corpus.tagset.name, spelled(corpus)) == (tagset, "本 読む | 本 読む")
    assert (spelled(corpus, "tag"), running(corpus)) == ("名詞 動詞 | 名詞 動詞", "本読ん本読ん")


def test_bnc_xml_keeps_its_spacing_and_reads_into_groups(tmp_path):
    text = """<bncDoc xml:id="A00"><teiHeader><title>A  leaflet</title></teiHeader>
    <wtext type="NONAC"><s n="1"><c c5="PUQ">‘</c>
    <mw c5="AV0"><w c5="PRF" hw="of" pos="PREP">Of </w>
    <w c5="NN1-VVB" hw="course" pos="SUBST">course</w></mw><c c5="PUN">, </c><gap desc="name"/>
    <w c5="NN2" hw="figure" pos="SUBST">figures </w></s></wtext></bncDoc>"""
    corpus = read(tmp_path, "A00.xml", text)
    assert (corpus.tagset.name, spelled(corpus)) == ("claws5", "‘ of course , | figure")
    assert running(corpus) == "‘Of course, figures"
    assert documents(corpus) == {"A00": {"id": "A00", "title": "A leaflet", "type": "NONAC"}}


def test_tei_reads_contractions_and_corrections_but_not_notes(tmp_path):
    text = """<t:TEI xmlns:t="http://www.tei-c.org/ns/1.0"><t:text><t:s>
    <t:choice><t:sic><t:w lemma="x" pos="X">vamoss</t:w></t:sic>
    <t:corr><t:w lemma="ir" msd="UPosTag=VERB|Mood=Ind">va<t:hi>mos</t:hi></t:w></t:corr></t:choice>
    <t:w>al<t:w norm="a" lemma="a" pos="ADP"/><t:w norm="el" lemma="el" pos="DET"/></t:w>
    <t:note><t:w lemma="nota" pos="NOUN">nota</t:w></t:note>
    <t:w lemma="mar" pos="NOUN" join="right">mar</t:w><t:pc pos="PUNCT">-</t:pc>
    </t:s></t:text></t:TEI>"""
    corpus = read(tmp_path, "a.xml", text, language="es")
    assert (spelled(corpus), running(corpus)) == ("ir a el mar -", "vamos al mar-")


@pytest.mark.parametrize(
    ("language", "tokens", "text"),
    [
        ("en", 'He said , " No ( not yet ) . "', 'He said, "No (not yet)."'),
        ("en", "`` It 's $ 5 '' or “ so ” -LRB- net -RRB-", "``It's $5'' or “so” (net)"),
        ("en", 'so it ends . "', 'so it ends."'),
        ("de", "Er sagt „ ja “ und “ nein ” .", "Er sagt „ja“ und “nein”."),
        ("fr", "L' a -t-il dit ?", "L'a-t-il dit ?"),
    ],
)
def test_quotes_and_brackets_are_spaced_where_the_file_does_not_say(language, tokens, text):
    sentence = [(token, "X", token) for token in tokens.split()]
    assert running(read_corpus([sentence], language=language)) == text


def test_a_possessive_apostrophe_opens_no_quote():
    tokens = [("the", "DT"), ("cats", "NNS", "cat"), ("'", "POS"), ("toy", "NN")]
    assert running(read_corpus([tokens])) == "the cats' toy"


def test_a_short_file_follows_the_tagset_of_the_others(tmp_path):
    write(tmp_path, "1.vrt", vertical(["is/VBZ/be it/PP"]))
    write(tmp_path, "2.vrt", vertical(["it/PP has/VHZ/have gone/VVN/go"]))
    assert read_corpus(tmp_path).tagset.name == "treetagger"


def test_files_with_different_tagsets_meet_in_universal_tags(tmp_path, caplog):
    write(tmp_path, "1.vrt", vertical(["a/DT cat/NN"]))
    write(tmp_path, "2.vrt", vertical(["a/AT0 cat/NN1"]))
    assert spelled(read_corpus(tmp_path), "tag") == "DET NOUN | DET NOUN"
    assert "differ in tagset" in caplog.text


def test_token_lists_are_tagged_as_far_as_they_need():
    words, pairs = [["Cats", "were", "here"]], [[("Dogs", "NN2"), ("ran", "VVD")]]
    corpus = read_corpus([Text(words, "words", {"year": 1999}), Text(pairs, "pairs")])
    assert spelled(corpus) == "cat be here | dog run"
    assert documents(corpus) == {"words": {"year": "1999"}, "pairs": {}}
    with pytest.raises(InputError, match="not a word"):
        read_corpus([[("a", "b", "c", "d")]])


@pytest.mark.parametrize(
    ("name", "tagset", "size", "opening"),
    [
        ("de_empirist.vrt", "stts", 2467, "… der hören sich ja nach ein"),
        ("en_ewt_mwt_empty.conllu", "penn", 1359, "i be do a project"),
        ("en_gum_vertical.xml", "treetagger", 1021, "athens ( greek : αθήνα"),
        ("en_parseme.cupt", "universal", 2539, "when he join the group"),
        ("en_treetagger.txt", "penn", 617, "defense mechanism phasmatodea"),
        ("fr_gsd.conllu", "universal", 1834, "aviator , un film sur le vie"),
        ("hr_parlamint.ana.xml", "multext-east", 213, "gospođa i gospodo zastupnik"),
        ("ja_gsd_unidic.cabocha", "unidic", 649, "此れ に 不快 感 を 示す"),
        ("ja_jeita.chasen", "ipadic", 2896, "_ 新潟 の 停車場 を 出る"),
        ("masc_word_TAG.txt", "penn", 1241, "jet lag : pathophysiology and cures the long"),
    ],
)
def test_real_tagged_files(name, tagset, size, opening):
    corpus = read_corpus(shared(f"formats/{name}"), language=name[:2] if name[2] == "_" else "en")
    assert (corpus.tagset.name, len(corpus)) == (tagset, size)
    assert spelled(corpus).startswith(opening)
