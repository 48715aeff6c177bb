import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from feedback_model.cues.own.dictionary import load_dictionary
from feedback_model.cues.text.prepare import written_words
from feedback_model.errors import InputError

DIC = "%\n1\tSad\n2\tHedge\n%\ncry*\t1\nblue\t1\t2\nsort of\t2\ncafé\t2\n"
SAME = {
    "spaces.dic": DIC.replace("\t", "   "),
    "some_tabs.dic": DIC.replace("blue\t1\t2", "blue 1\t2").replace("cry*\t", "cry* \t\t"),
    "from_excel.txt": "%\t\t\n1\tSad\t\n2\tHedge\t\n%\t\t\ncry*\t1\t\nblue\t1\t2\nsort of\t2\t\ncafé\t2\t\n\t\t\n",
    "comments.dic": "My lists\n%\n01 Sad # low\n\t02 Hedge\n%\n// a\nCry* 01\n\nblue 1\nblue 2 // b\nsort of 2\ncafé 2",
    "grid.dicx": 'DicTerm,Sad,Hedge\ncry*,X,\nblue,x,X\n"sort of",,X\ncafé,,X\n',
    "ones.csv": "word;Sad;Hedge\ncry*;1;0\nblue;1;1\nsort of;0;1\ncafé;0;1,0\n",
    "pairs.csv": "Term,Category\ncry*,Sad\nblue,sad\nblue,Hedge\nsort of,Hedge\ncafé,Hedge\n",
    "bare.csv": "cry* ,Sad\nblue, Sad\nblue,Hedge\nsort of,Hedge\ncafé,Hedge\n,\n",
    "other_header.csv": "word,topic\ncry*,Sad\nblue,Sad\nblue,Hedge\nsort of,Hedge\ncafé,Hedge\n",
    "reversed.csv": "sep=;\ncategory;words\nSad;cry*\nSad;blue\nHedge;blue\nHedge;sort of\nHedge;café\n",
    "tabs.tsv": "cry*\tSad\nblue\tSad\nblue\tHedge\nsort of\tHedge\ncafé\tHedge\n",
}


@pytest.fixture
def load(tmp_path):
    def write_and_load(content, name="lists.dic"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_dictionary(tmp_path / name)

    return write_and_load


def found(dictionary, text):
    words = text.split()
    return [(" ".join(words[start:stop]), category) for start, stop, category in dictionary.matches(words)]


def test_counts_words_wildcards_and_each_word_of_a_phrase(load):
    dictionary = load(DIC)
    assert (dictionary.name, dictionary.categories, dictionary.labels) == (
        "lists.dic",
        ("sad", "hedge"),
        ("Sad", "Hedge"),
    )
    words = ["crying", "sort", "of", "blue", "outcry", "blues", "sort"]
    assert dictionary.count(words) == [2, 3]
    assert dictionary.matches(words) == [(0, 1, "sad"), (1, 3, "hedge"), (3, 4, "sad"), (3, 4, "hedge")]
    assert dictionary.count([]) == [0, 0]
    assert pickle.loads(pickle.dumps(dictionary)).count(words) == [2, 3]


@pytest.mark.parametrize("name", SAME)
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_every_way_of_saving_gives_the_same_dictionary(load, name, encoding, newline):
    dictionary = load(SAME[name].replace("\n", newline).encode(encoding), name)
    assert dictionary.categories == ("sad", "hedge")
    assert dictionary.sha256 == load(DIC).sha256


def test_checksum_is_stable_and_follows_the_terms(load):
    assert load(DIC).sha256 == "07ac81ed6a8287c24a829b13d7359dd4b6ccebe35d3bf628232e2b4f510391a3"
    assert load(DIC.replace("cry*", "cry")).sha256 != load(DIC).sha256
    assert load(DIC.replace("cry*\t1", "cry*\t2")).sha256 != load(DIC).sha256


def test_the_most_specific_entry_takes_a_word(load):
    dictionary = load("%\n1 a\n2 b\n3 c\n4 d\n%\ncar* 1\ncare* 2\ncareer 3\ncare* for 4\nfor 1\n*ish 3\n")
    assert found(dictionary, "cars careful career cared for for bluish") == [
        ("cars", "a"),
        ("careful", "b"),
        ("career", "c"),
        ("cared for", "d"),
        ("for", "a"),
        ("bluish", "c"),
    ]


def test_phrases_that_start_alike_are_tried_longest_first(load):
    dictionary = load("i,a\ni feel,b\ni fe*,c\ni fe* so low,d\ni feel so,e\n", "lists.csv")
    text = "i feel so low i feel so i feel i felt i"
    assert [category for _, category in found(dictionary, text)] == ["d", "e", "b", "c", "a"]


def test_terms_are_cut_as_text_is_and_symbols_are_reported(load, caplog):
    dictionary = load("%\n1\ta\n%\nself-esteem\t1\ndon’t\t1\ncatch 22\t1\n911\t1\n:p\t1\n(:\t1\n")
    assert dictionary.count(written_words("Self-esteem, DON'T! Catch 22, 911 :p")) == [6]
    assert load(DIC).count(written_words("Café cafe")) == [0, 2]
    assert "2 of 6 terms are not words" in caplog.text


def test_indented_and_described_categories(load):
    dictionary = load("%\n1\tmood (All Moods)\n\t2\tlow (Low Mood)\n3\tLow\n4\tWork & [pay]\n5\t?\n%\nglum\t1\t2\n")
    assert dictionary.categories == ("mood", "low", "low_2", "work_pay", "category")
    assert dictionary.labels[1] == "low (Low Mood)"


@pytest.mark.parametrize("gap", ["\t", " "])
def test_conditional_entries(load, gap):
    lines = "%\n1|who\n2|yes\n3|no\n%\nwe|1\npretty|<much>2/3\nmind|(01 3)2\n(do not) fret|2\n(1) hope*|2\nhope*|3"
    dictionary = load(lines.replace("|", gap))
    assert found(dictionary, "pretty much pretty") == [("pretty", "yes"), ("pretty", "no")]
    assert found(dictionary, "mind we mind we x mind") == [("we", "who"), ("mind", "yes"), ("we", "who")]
    assert found(dictionary, "fret not fret do not fret") == [("fret", "yes")]
    assert found(dictionary, "hoped we hoped") == [("hoped", "no"), ("we", "who"), ("hoped", "yes")]


def test_weights(load):
    assert load("DicTerm,tone\ngood,X\ngreat,2.5\nbad,-1\n", "a.dicx").count(["good", "great", "bad"]) == [2.5]
    assert load("word,tone\ngreat,3\nbad,-1\n", "a.csv").count(["great", "bad"]) == [2]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.dic", "\n", "is empty"),
        ("a.dic", "%\n1 a\ncry 1\n", "line 1: the categories are not between"),
        ("a.dic", "%\nsad\n%\n", "line 2: 'sad' is not a category"),
        ("a.dic", "%\n1 a\n01 b\n%\n", "line 3: category 01 is defined twice"),
        ("a.dic", "%\n1 a\n%\n\ncry 7\n", "line 5: '7' is not a category's number"),
        ("a.dic", "%\n1 a\n%\ncry\n", "line 4: the term 'cry' has no category"),
        ("a.dic", "%\n1 a\n%\n", "no term in any category"),
        ("a.dicx", "DicTerm,a\ncry,yes\n", "line 2: 'yes' under 'a' is neither X nor a number"),
        ("a.dicx", "DicTerm,a\ncry,X,X\n", "line 2: the row of 'cry' has more cells"),
        ("a.dicx", "DicTerm,,b\ncry,X,X\n", "line 1: a column has no name"),
        ("a.csv", "cry,sad\nblue\n", "line 2: 'blue' is not a term and a category"),
        ("a.csv", 'cry,sad\n"blue,sad\nlow,sad\n', "line 2: a cell runs over several lines"),
        ("a.csv", "term,category\n" + "".join(f"a,c{i}\n" for i in range(2001)), "2,001 categories"),
        ("a.xlsx", b"PK\x03\x04\x00\x00", "not text"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_name_the_line(load, name, content, message):
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load(content, name)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        load_dictionary(tmp_path / "absent.dic")


PIECES = [*'%\n\t ,;"*()<>/#12²X\x0c', "a", "%\n1 a\n%\n", "DicTerm,a\n", "term", "category", "sep="]


@settings(max_examples=300, deadline=None, derandomize=True, database=None)
@given(st.lists(st.sampled_from(PIECES), max_size=14))
def test_any_text_loads_or_is_refused_with_our_error(tmp_path_factory, pieces):
    path = tmp_path_factory.getbasetemp() / "fuzzed.txt"
    path.write_text("".join(pieces), encoding="utf-8")
    try:
        dictionary = load_dictionary(path)
    except InputError as error:
        assert "fuzzed.txt" in str(error)
    else:
        assert len(dictionary.count(["a", "1", "x"])) == len(dictionary.categories)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("gloomy\t-2\ncheerful\t2\nrest\t1\nfret\t-1\n", "holds numbers.*term,valence"),
        ("gloomy;-0,5\ncheerful;1,5\n", "holds numbers"),
        ("Filename,Segment,WC,Analytic,i\na.txt,1,20,40.1,5\nb.txt,1,30,41.1,3.3\n", "LIWC's output.*--measures"),
        ("text,WC,Dic,you\nHello,1,100,0\nThanks,1,100,0\n", "LIWC's output"),
        ("speaker,text,Segment,WC\nseeker,Hello,1,1\n", "LIWC's output"),
        ("name,warmth\nc1,3\nc2,4\n", "rows are cases or texts"),
        ("participant,age\nada,31\nbo,44\n", "first column is 'participant'"),
        ("text,label\nI feel so low today.,sad\nWhat a day!,happy\n", "rows are cases or texts"),
        ("speaker,text\nseeker,I lost my job.\ncounselor,What happened then?\n", "holds sentences"),
        ("word,count\nthe,310\nsad,12\n", "counts words"),
        ("anxiety,sadness\n" + "".join(f"worr{c},cr{c}\n" for c in "abcdefghij"), "category of its own"),
        ("sad,cry\nsad,blue\nsad,low\nfear,dread\nfear,panic\n", "category of its own"),
        ("sadness,joy\ncry,happy\ntear,smile\ngrief,glad\n", "category of its own"),
        ("word,negative\nsad,TRUE\nhappy,FALSE\ncry,TRUE\n", "holds marks"),
        ("sad,X\ncry,X\n", "holds marks"),
        ("speaker,text\nclient,hi\ntherapist,hello\n", "first column is 'speaker'"),
        ("name,gender\nAnn,f\nBo,m\nCy,f\n", "first column is 'name'"),
        ("Word,Seq_num,Word Count,Negative\nSAD,1,300,2009\n", "'Seq_num' is no category"),
        ('{"sad": ["cry", "blue"]}', "JSON or markup"),
        (":(,sad\n:),glad\n", "none of its terms is a word"),
    ],
    ids=lambda value: value[:20],
)
def test_a_file_of_another_kind_is_refused(load, content, message):
    with pytest.raises(InputError, match=message):
        load(content, "a.csv")


def test_following_the_advice_about_numbers_gives_either_reading(load):
    assert load("term\tvalence\ngloomy\t-2\nrest\t1\n", "a.tsv").count(["gloomy", "rest"]) == [-1]
    assert load("term\tcategory\ngloomy\t2\nrest\t1\n", "a.tsv").categories == ("2", "1")


def test_a_short_list_with_a_category_per_term_is_read_with_a_warning(load, caplog):
    assert len(load("cry*,sad\nyell,anger\nfret,fear\ngrin,joy\n", "a.csv").categories) == 4
    assert "a category of its own" in caplog.text
