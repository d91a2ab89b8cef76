import json
from pathlib import Path

import numpy as np
import pytest

from lexground import InputError, srn
from lexground.runtime.workers import Lost
from lexground.srn import Command, Episode

HEADER = "speaker\tepisode\tstep\tavailable\tcommand\ttarget\n"
ROWS = ["1\t2\t1\tA B\tthe café\tA\n", "1\t2\t2\t\tNA\tB\n", "1\t10\t1\tB\tit\t\n"]
TABLE = HEADER + "".join(ROWS)
EPISODES = [
    Episode("1", (Command(("the", "café"), ("A", "B"), "A"), Command(("NA",), (), "B"))),
    Episode("1", (Command(("it",), ("B",)),)),
]
TWO_SPEAKERS = [EPISODES[0], Episode("2", EPISODES[0].commands)]
STORED = Path(__file__).parent / "stored"


def read(folder, content):
    (folder / "table.tsv").write_bytes(content if isinstance(content, bytes) else content.encode())
    return srn.read(folder / "table.tsv")


@pytest.mark.parametrize(
    "content",
    [
        TABLE,
        HEADER + "".join(reversed(ROWS)),
        TABLE.replace("\t", ";").replace("\n", "\r\n").encode("utf-16"),
        TABLE.replace("é", "e\u0301").replace("1\t2\t2", "01\t２\t2.0"),
        "Study 1\n\n" + HEADER.title() + "\n".join(ROWS),
    ],
    ids=["clean", "reversed", "spreadsheet", "spellings", "titled"],
)
def test_tables_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == EPISODES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no full header"),
        ("speaker\tcommand\n1\tthe café\n", "no full header"),
        (HEADER, "no commands"),
        (TABLE.replace("step", "turn"), "no column named step"),
        (TABLE + ROWS[0], "line 5: line 2 is already step 1"),
        (TABLE.replace("the café", ""), "line 2: the command has 0 words"),
        (TABLE.replace("A B", "A, B"), "line 2: .* use only spaces"),
        (TABLE.replace("café\tA", "café\tA B"), "line 2: .* name one piece"),
        (TABLE.replace("10\t1", "10\tone"), "line 4: the step is 'one'"),
        (TABLE.replace("1\t10", "\t10"), "line 4: the speaker or the episode is empty"),
    ],
)
def test_bad_tables(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


@pytest.mark.parametrize("regime", ["paper", "modern"])
@pytest.mark.parametrize("speakers", [1, 2])
def test_weights_come_back_exactly(tmp_path, regime, speakers):
    network = srn.train(TWO_SPEAKERS[:speakers], regime=regime, epochs=1).network
    srn.save(network, tmp_path / "weights")
    loaded = srn.load(tmp_path / "weights")
    assert all(map(np.array_equal, loaded.weights, network.weights))
    assert srn.predict(loaded, EPISODES) == srn.predict(network, EPISODES)


@pytest.mark.parametrize("regime", ["paper", "modern"])
def test_version_1_weights_answer_as_they_did_when_released(tmp_path, regime):
    with np.load(STORED / f"{regime}.npz") as stored:
        assert json.loads(stored["header"].item())["version"] == 1
    srn.save(srn.load(STORED / f"{regime}.npz"), tmp_path / "again.npz")
    answers = json.loads((STORED / "answers.json").read_text())[regime]
    for path in STORED / f"{regime}.npz", tmp_path / "again.npz":
        for name, adapt in ("alone", False), ("adapting", True):
            items = srn.predict(srn.load(path), srn.read(STORED / "said.tsv"), adapt=adapt).items
            choices, beliefs = zip(*answers[name], strict=True)
            assert tuple(item.choice for item in items) == choices
            assert [item.belief for item in items] == pytest.approx(beliefs, abs=0.01)


@pytest.mark.parametrize(
    ("header", "arrays", "message"),
    [
        ({"version": 3}, {}, "format version 3"),
        ({"pieces": ["A"]}, {}, "do not match"),
        ({"regime": "other"}, {}, "not a whole"),
        ({}, {"bias": np.full((5, 4), np.nan, np.float32)}, "finite"),
        ({"terms": ["x"]}, {}, "do not match"),
        ({}, {"gates": np.zeros((2, 3), np.float32)}, "do not match"),
        ({}, {"bias": np.array([{}])}, "allow_pickle"),
    ],
)
def test_altered_weights_are_refused(tmp_path, header, arrays, message):
    path = tmp_path / "network.npz"
    srn.save(srn.train(TWO_SPEAKERS, epochs=1).network, path)
    with np.load(path) as saved:
        text = json.dumps(json.loads(saved["header"].item()) | header)
        altered = {**saved, "header": np.bytes_(text), **arrays}
    np.savez(path, **altered)
    with pytest.raises(InputError, match=message):
        srn.load(path)


@pytest.fixture
def trained(cli):
    assert cli("srn", "corpus", "--speakers", 3, "--output", "said.tsv").exit == 0
    assert (
        cli("srn", "train", "said.tsv", "--seeds", 1, "--epochs", 2, "--output", "n.npz").exit == 0
    )


def test_the_commands_fit_together(cli, trained):
    items = cli("srn", "predict", "n.npz", "said.tsv", "--json", "--csv", "out.csv").json["items"]
    assert [item["line"] for item in items] == list(range(2, len(items) + 2))
    assert len(Path("out.csv").read_text().splitlines()) == len(items) + 1
    scores = cli("srn", "evaluate", "said.tsv", "--seeds", 1, "--epochs", 2, "--json").json
    assert scores["accuracy"] > scores["chance"] == pytest.approx(1 / 6)


def test_the_trace_is_drawn(cli, trained):
    pytest.importorskip("matplotlib")
    run = cli("srn", "trace", "n.npz", "the $x_$ block", "--plot", "trace.svg")
    assert "Words not met in training: $x_$." in run.out
    assert "<!-- $x_$ -->" in Path("trace.svg").read_text().replace("\\", "")


@pytest.mark.parametrize(
    "call",
    [
        "reproduce",
        "train said.tsv --output new.npz",
        "evaluate said.tsv",
        "predict n.npz said.tsv",
        "trace n.npz the",
    ],
)
def test_no_time_is_undecided(cli, trained, call):
    run = cli("srn", *call.split(), "--timeout", 0)
    assert (run.exit, run.out[:10]) == (3, "Undecided:")
    assert not Path("new.npz").exists()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        ("predict said.tsv said.tsv", "not a whole lexground network"),
        ("predict absent.npz said.tsv", "cannot read"),
        ("predict n.npz other.tsv", "line 2: the network has no piece 'A'"),
        ("train other.tsv --output new.npz", "line 4 has no target"),
        ("train said.tsv --output said.tsv", "will not write"),
        ("train said.tsv --output new.npz --seeds 101", "give 1 to 100"),
        ("reproduce --order 2", "from 0 to 1"),
    ],
)
def test_bad_calls(cli, trained, call, message):
    Path("other.tsv").write_text(TABLE, encoding="utf-8")
    run = cli("srn", *call.split())
    assert run.exit == 2
    assert message in run.err


def test_a_dead_worker_is_not_called_a_lack_of_time(cli, monkeypatch):
    def dies(*arguments):
        raise Lost

    monkeypatch.setattr("lexground.nets.evaluation.completed", dies)
    srn.write(srn.corpus(speakers=5), "said.tsv")
    run = cli("srn", "evaluate", "said.tsv")
    assert run.exit == 3 and run.out.startswith("Undecided: a worker process died")


@pytest.mark.parametrize(
    "call", ["train said.tsv --regime paper --output new.npz", "reproduce --simulation 1"]
)
def test_nor_is_the_death_of_the_worker_that_fills_numbas_cache(cli, monkeypatch, call):
    def dies(*arguments):
        raise Lost

    monkeypatch.setattr("lexground.nets.paper.find_spec", lambda name: True)
    monkeypatch.setattr("lexground.nets.paper.completed", dies)
    srn.write(srn.corpus(), "said.tsv")
    run = cli("srn", *call.split(), "--timeout", 50)
    assert run.exit == 3 and run.out.startswith("Undecided: a worker process died")
    assert not Path("new.npz").exists()
