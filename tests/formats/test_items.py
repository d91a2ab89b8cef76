"""The table of test items that `compare` reads."""

import pytest

from lexground import InputError
from lexground.formats.items import read_items
from lexground.statistical.responses.items import Item

HEADER = "condition,trials,morpheme,sememe,choices,accuracy,subjects\n"


def items_of(text, folder):
    (folder / "t.tsv").write_text("a b\tX Y\n")
    (folder / "items.csv").write_text(text)
    return read_items(folder / "items.csv")


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "t.tsv,t.tsv,a,X,,0.25,",
        "Accuracy;Sememe;Morpheme;Trials\r\n0,25;X;a;t.tsv\r\n",
        "My study\n\ntrials\tmorpheme\tsememe\taccuracy\nt.tsv\ta\tX\t25%\n",
        '"","trials","morpheme","sememe","choices","accuracy","subjects"\n"1","t.tsv","a","X",NA,0.25,NA',
    ],
)
def test_one_table_as_different_programs_save_it(text, tmp_path):
    items = items_of(text, tmp_path)
    assert items.items == (Item("t.tsv", "a", "X", 0.25),) and items.trials["t.tsv"].scene


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("", "no test item"),
        ("c,t.tsv,a,X,,25,9", "line 2: the accuracy is 25"),
        ("c,t.tsv,a,X,,nan,9", "line 2: the accuracy is nan"),
        ("c,t.tsv,a,X,,,9", "line 2: accuracy is empty"),
        ("c,t.tsv,a,X,,0.5,9.5", "line 2: subjects is '9.5'"),
        ("c,t.tsv,a,X,Y Z,0.5,9", "not among the choices"),
        ("c,t.tsv,a,x,,0.5,9", "no trial shows"),
        ("c,t.tsv,A,X,,0.5,9", "tests no morpheme of its trials"),
        ("c,absent.tsv,a,X,,0.5,9", "line 2: cannot read"),
    ],
)
def test_a_bad_item_is_refused_with_its_cause(rows, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        items_of(HEADER + rows, tmp_path)


RESPONSES = "participant,condition,trials,morpheme,sememe,choices,response,group,after\n"


def test_responses_are_pooled_into_items(tmp_path):
    (tmp_path / "u.tsv").write_text("b a\tY X\n")
    rows = "1,c,t.tsv,a,X,X Y,X,g,1\n2,c,t.tsv,a,X,Y X,Y,g,1\n"
    rows += "3,c,u.tsv,a,X,,X,g,\n3,c,u.tsv,b,Y,,NA,g,"
    items = items_of(RESPONSES + rows, tmp_path)
    assert items.items == (
        Item("c", "a", "X", 0.5, ("X", "Y"), 2, "g", 1, "t.tsv"),
        Item("c", "a", "X", 1, (), 1, "g", None, "u.tsv"),
    )
    assert items.responses == (("1", 0, "X"), ("2", 0, "Y"), ("3", 1, "X"))


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,c,t.tsv,a,X,,1,g,", "line 2: the response '1' is not among the choices"),
        ("1,c,t.tsv,a,X,,X,g,2", "line 2: after is 2"),
        (",c,t.tsv,a,X,,X,g,", "line 2: participant is empty"),
    ],
)
def test_a_bad_response_is_refused_with_its_cause(row, cause, tmp_path):
    with pytest.raises(InputError, match=cause):
        items_of(RESPONSES + row, tmp_path)


def test_a_missing_column_is_named(tmp_path):
    with pytest.raises(InputError, match="no column 'accuracy'"):
        items_of("trials,morpheme,sememe,score\nt.tsv,a,X,0.5\n", tmp_path)


def test_a_data_frame_may_list_its_choices(tmp_path, monkeypatch):
    pandas = pytest.importorskip("pandas")
    monkeypatch.chdir(tmp_path)
    expected = items_of(HEADER + "c,t.tsv,a,X,X Y,0.5,9\nc,t.tsv,b,Y,,1,", tmp_path)
    frame = pandas.read_csv("items.csv").assign(choices=[["X", "Y"], None])
    assert read_items(frame).items == expected.items
