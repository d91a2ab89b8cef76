"""The checker as a referee meets it: by itself, and through `lexground verify`."""

import ast
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lexground import Corpus, InputError, certify, read, solve, verify
from lexground.formats.columns import _ROLES
from lexground.verification.certificates import checker
from lexground.verification.certificates.data import data_of

STORED = Path(__file__).parent / "stored"
FORGED = Path(__file__).parent / "forged"
CORPUS = "é b\tX Y | Z\nb\tY\n"


def test_it_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(Path(checker.__file__).read_bytes())))
    modules = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    modules += [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    assert {module.partition(".")[0] for module in modules} <= sys.stdlib_module_names


@pytest.mark.parametrize(
    ("name", "files", "verdict"),
    [
        ("check", ["train.tsv"], "not identifiable"),
        ("solve", ["train.tsv"], "inconsistent"),
        ("predict", ["train.tsv", "test.txt"], "determined"),
        ("prior", ["scenes.tsv"], "unique"),
        ("candidates", ["candidates.tsv"], "unique"),
        ("twice", ["twice.tsv"], "unique"),
    ],
)
def test_stored_version_1_certificates_verify_with_no_package_in_reach(
    tmp_path, name, files, verdict
):
    alone = shutil.copy(checker.__file__, tmp_path)
    command = [sys.executable, "-I", "-S", alone, f"{name}.json", *files]
    done = subprocess.run(command, cwd=STORED, capture_output=True, check=True)
    assert json.loads(done.stdout)["verdict"] == verdict


@pytest.fixture
def proof(cli):
    Path("corpus.tsv").write_text(CORPUS, encoding="utf-8")
    assert cli("solve", "corpus.tsv", "--certificate", "proof.json").exit == 0
    return Path("proof.json")


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.tsv", CORPUS.replace("\n", "\r\n").encode("utf-8-sig")),
        ("a.tsv", CORPUS.replace("\n", "\r").encode("utf-16")),
        ("a.tsv", "b  e\u0301 \tZ | Y X\nb\tY\n\n".encode()),
        ("a.tsv", f"sentence\tmeaning\n{CORPUS}".encode()),
        (
            "a.jsonl",
            '{"sentence": {"é": 1, "b": 1}, "meanings": [["Z"], "X Y"]}\n'
            '{"sentence": "b", "meaning": {"Y": 1}}'.encode(),
        ),
    ],
)
def test_a_certificate_is_bound_to_the_data_and_not_to_the_bytes(cli, proof, name, content):
    Path(name).write_bytes(content)
    assert cli("verify", proof, name, "--json").json["verdict"] == "unique"
    assert checker.main([str(proof), name]) == 0


def test_verify_reads_other_formats(cli, proof):
    Path("a.csv").write_text("meaning,sentence\nX Y | Z,É b\nY,b\n", encoding="utf-8")
    assert cli("verify", proof, "a.csv", "--lowercase").exit == 0
    assert cli("verify", proof, "a.csv").exit == 1


def test_other_data_are_rejected(cli, proof):
    Path("other.tsv").write_text(CORPUS.replace("Z", "Y"), encoding="utf-8")
    run = cli("verify", proof, "other.tsv", "--json")
    assert (run.exit, run.json["verified"], run.json["verdict"]) == (1, False, None)
    assert checker.main([str(proof), "other.tsv"]) == 1
    assert cli("verify", proof, "corpus.tsv", "corpus.tsv").exit == 1
    assert cli("verify", proof, "corpus.tsv", "--scene").exit == 1


@pytest.mark.parametrize(
    ("old", "new", "exit", "words"),
    [
        ('"version":1', '"version":3', 2, "its version is 3"),
        ('"X":1', '"X":1.0', 2, "not a whole number"),
        ("{", "[" * 100_000, 2, "not a certificate"),
        ('"unique"', '"ambiguous"', 1, "its evidence says unique"),
        ('"X":1', '"X":2', 1, "does not fit datum 1"),
        ('"proof":[', '"proof":[],"was":[', 1, "room for another map"),
        ('"proof":[', '"proof":[["suppose",0,">=",1],', 1, "supposition open"),
        ('"maps"', '"lost"', 1, "malformed"),
    ],
    ids=range(8),
)
def test_a_damaged_certificate_is_refused_with_the_cause(cli, proof, old, new, exit, words):
    proof.write_text(proof.read_text().replace(old, new, 1))
    run = cli("verify", proof, "corpus.tsv")
    assert run.exit == exit and words in run.out + run.err
    assert checker.main([str(proof), "corpus.tsv"]) == exit


def test_running_out_of_time_is_neither_yes_nor_no(cli, proof):
    assert cli("verify", proof, "corpus.tsv", "--timeout", 0).exit == 3
    run = cli("solve", "corpus.tsv", "--certificate", "late.json", "--timeout", 0)
    assert run.exit == 3 and "No certificate" in run.out and not Path("late.json").exists()


def test_the_reading_options_that_are_premises_need_no_repeating(cli):
    Path("scenes.tsv").write_text("a\tX N\na\tY N\n")
    cli("solve", "scenes.tsv", "--scene", "--ignore", "N", "--certificate", "proof.json")
    found = verify("proof.json", read("scenes.tsv"))
    assert found.verdict == "unique" and len(found.premises) == 2


def test_a_sentence_set_does_not_pass_for_empty_meanings():
    corpus = Corpus.from_pairs([("a", "")])
    assert not verify(certify(solve(corpus), corpus), Corpus.from_sentences(["a"])).verified


def both(cli, capsys, name):
    """Return the run of `verify`, and the exit code and output of the checker alone."""
    files = [str(FORGED / f"{name}.{suffix}") for suffix in ("json", "tsv")]
    return cli("verify", *files), checker.main(files), "".join(capsys.readouterr())


def test_a_premise_cannot_hide_behind_others(cli, capsys):
    run, _, printed = both(cli, capsys, "hidden-premise")
    assert "given the premises" in run.out.splitlines()[0]
    assert run.out.splitlines()[1] == "  Given: these sememes of the data are ignored: Y."
    assert json.loads(printed)["premises"][0].endswith("ignored: Y") and "…" not in run.out


@pytest.mark.parametrize(
    ("name", "exit", "words"),
    [
        ("invented-name", 1, "no sememe"),
        ("nonempty-ignored", 1, "nonempty cannot be assumed"),
        ("title", 2, "line 1, is not plain"),
    ],
)
def test_a_forgery_is_refused_by_both(cli, capsys, name, exit, words):
    run, code, printed = both(cli, capsys, name)
    assert (run.exit, code) == (1, exit) and words in printed


def test_a_count_too_large_for_floating_point_gets_a_certificate(cli):
    corpus = FORGED / "large-count.jsonl"
    assert cli("solve", corpus, "--certificate", "c.json").exit == 0
    assert cli("verify", "c.json", corpus).exit == 0


def test_every_known_entry_that_bears_on_the_data_is_shown(cli):
    Path("c.tsv").write_text("".join(f"w{i} v{i}\tX{i}\n" for i in range(40)))
    Path("known.tsv").write_text("".join(f"w{i}\tX{i}\n" for i in range(50)))
    cli("solve", "c.tsv", "--known", "known.tsv", "--certificate", "c.json")
    given = [line for line in cli("verify", "c.json", "c.tsv").out.splitlines() if "Given" in line]
    assert given == [f"  Given: w{i} is known to mean 1 of X{i}." for i in range(40)]


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        ("c.tsv", "# a title\n\na\tX\nb\tY N\n", ["--ignore", "N"]),
        ("c.tsv", "A b\tX\na\tX\n", ["--lowercase"]),
        ("c.csv", "meaning,sentence\nX,a\n", []),
        ("c.txt", "\\m toka-mi vel\n\\g stone-PL fall\n\n\\m toka\n\\g stone\n", []),
    ],
)
def test_the_referee_gets_a_plain_copy_of_any_other_file(cli, capsys, name, content, options):
    Path(name).write_text(content)
    made = cli("predict", name, name, "--certificate", "p.json", "--json", *options).json
    assert made["certificate"]["data"] == ["p.corpus.jsonl", "p.test.jsonl"]
    assert checker.main(["p.json", "p.corpus.jsonl", "p.test.jsonl"]) == 0
    assert json.loads(capsys.readouterr().out)["premises"] == made["certificate"]["premises"]
    run = cli("verify", "p.json", name, name, *options)
    assert run.out.startswith("Verified: determined for ")


def test_the_first_line_counts_the_sememes_left_out_if_they_are_many(cli):
    names = [f"a_long_sememe_{n}" for n in range(12)]
    Path("c.tsv").write_text(f"a\tX {' '.join(names)}\na\tX\n")
    Path("t.tsv").write_text("a a\tX X\nb\tX\n")
    cli("predict", "c.tsv", "t.tsv", "--certificate", "p.json", "--ignore", names[0])
    first, second, *_ = cli("verify", "p.json", "c.tsv", "t.tsv").out.splitlines()
    assert first == (
        "Verified: determined for 1 of 2 test sentences, on 14.2% of sememe tokens "
        "(leaving out 12 sememes), given the premises below."
    )
    assert second.startswith("  Left out: a_long_sememe_0, ")


def test_a_plain_file_needs_no_copy_and_no_copy_replaces_an_input(cli, proof):
    assert sorted(path.name for path in Path().iterdir()) == ["corpus.tsv", "proof.json"]
    Path("p.corpus.jsonl").write_text(content := '{"sentence": "A", "meaning": "X"}\n')
    assert cli("solve", "p.corpus.jsonl", "--lowercase", "--certificate", "p.json").exit == 2
    assert Path("p.corpus.jsonl").read_text() == content


def test_a_version_1_certificate_of_interlinear_text_verifies(cli):
    run = cli("verify", STORED / "glossed.json", STORED / "glossed.txt")
    assert run.exit == 0 and "read with --unit line" in run.out


def test_check_gives_no_certificate_for_what_it_assumed(cli):
    Path("s.txt").write_text("a b\na c\n")
    run = cli("check", "s.txt", "--assume", "one-to-one", "--certificate", "c.json")
    assert run.exit == 2 and not Path("c.json").exists()


def test_the_checker_knows_every_heading():
    assert {heading.replace("_", "") for heading in _ROLES} <= {*checker.HEADINGS}


@pytest.mark.parametrize(
    "content",
    ["word gloss\na X\n", "Sentence\tParse\na\tX\n", "1.0\t2.0\n2.0\t3.0\n1.0\t3.0\n"],
    ids=["spaced header", "half a header", "trials"],
)
def test_the_checker_refuses_what_may_be_a_header_or_trials(tmp_path, content):
    (path := tmp_path / "data.txt").write_text(content)
    with pytest.raises(ValueError, match="line 1, is not plain"):
        checker.read(str(path))


WORDS = ["a", "b", "X", "1", "2", "|", "word", "Gloss", "sentence", "meaning", "id", "é", "'a'"]
MARKS = [*'"#,;()[]{}\\<=-:\t\r\xa0\ufeff\x85', "|||", "IN:", "OUT:", "sep=", "\\m", "\\g", "***"]
CELLS = st.lists(st.sampled_from(WORDS * 6 + MARKS), max_size=3).map(" ".join)
BAGS = st.one_of(
    CELLS,
    st.lists(CELLS | st.integers(0, 2), max_size=2),
    st.dictionaries(CELLS, st.integers(0, 2) | st.none(), max_size=2),
)
ROWS = st.fixed_dictionaries(
    {"sentence": BAGS},
    optional={"meaning": BAGS, "meanings": st.lists(BAGS, max_size=2) | BAGS, "lf": BAGS},
)
FILES = st.one_of(
    st.tuples(st.sampled_from([".tsv", ".txt", ".csv"]), st.lists(CELLS, max_size=4)),
    st.tuples(st.just(".tsv"), st.lists(st.tuples(CELLS, CELLS).map("\t".join), max_size=4)),
    st.tuples(st.just(".jsonl"), st.lists(ROWS.map(json.dumps), max_size=2)),
)


@pytest.mark.parametrize("examples", [300, pytest.param(8000, marks=pytest.mark.slow)])
def test_the_checker_never_reads_a_file_otherwise_than_lexground_does(tmp_path, examples):
    agreed = []

    @settings(max_examples=examples, derandomize=True, deadline=None, database=None)
    @given(FILES)
    def compare(file):
        suffix, lines = file
        (path := tmp_path / f"data{suffix}").write_bytes("\n".join(lines).encode())
        try:
            theirs, ours = checker.read(str(path)), data_of(read(path))
        except (InputError, ValueError):
            return
        assert checker.restrict(theirs, lambda _: True) == checker.restrict(ours, lambda _: True)
        agreed.append(file)

    compare()
    assert len(agreed) > examples / 30


def test_no_sememe_hides_in_the_conflict_of_another(cli):
    forged = Path(__file__).parent / "forged"
    run = cli("verify", *(forged / f"padded{end}" for end in (".json", "-train.tsv", "-test.tsv")))
    assert (run.exit, "nothing ties them together" in run.out) == (1, True)
