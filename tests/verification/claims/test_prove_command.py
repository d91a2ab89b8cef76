"""`lexground prove` on users' scripts."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import lexground

EXAMPLE = Path(__file__).resolve().parents[3] / "examples" / "claim_pairs.py"
HEAD = "from lexground.claims import *\n"
SHORT = "@claim({})\ndef short(S: SentenceSet):\n    return len(S) < {}\n"


def script(*parts):
    Path("script.py").write_text(HEAD + "".join(parts))
    return "script.py"


@pytest.mark.parametrize(
    ("options", "limit", "flags", "outcome", "code"),
    [
        ("", 9, [], "holds", 0),
        ("", 2, [], "refuted", 1),
        ("expect='refuted'", 2, [], "refuted", 0),
        ("expect='refuted'", 9, [], "holds", 1),
        ("morphemes=1, sentences=exactly(2)", 9, [], "vacuous", 1),
        ("morphemes=6, sentences=8, length=3", 9, ["--timeout", 0.1], "undecided", 3),
        ("", "1 // 0", [], "undecided", 3),
    ],
)
def test_exit_0_means_as_expected(cli, options, limit, flags, outcome, code):
    run = cli("prove", script("print('hello')\n", SHORT.format(options, limit)), "--json", *flags)
    assert [(c["name"], c["outcome"]) for c in run.json["claims"]] == [("short", outcome)]
    assert run.exit == code


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("", "has no claims"),
        ("def f(:\n", "SyntaxError"),
        ("\nraise SystemExit(0)\n", "script.py, line 3: SystemExit"),
        (SHORT.format("morphemes=-1", 1), "script.py, line 2: InputError: morphemes is -1"),
        (SHORT.format("3", 1), "give bounds by keyword"),
    ],
)
def test_a_bad_script_is_bad_input(cli, source, message):
    run = cli("prove", script(source))
    assert run.exit == 2 and message in run.err and not run.out


def test_a_claim_whose_name_is_used_again_still_runs(cli):
    run = cli("prove", script(SHORT.format("", 2), SHORT.format("", 9)), "--json")
    outcomes = {claim["name"]: claim["outcome"] for claim in run.json["claims"]}
    assert outcomes == {"short-1": "refuted", "short-2": "holds"}
    assert cli("prove", "script.py", "--only", "short-2").exit == 0
    assert cli("prove", "script.py", "--only", "long").exit == 2


def test_each_argument_of_a_counterexample_is_saved(cli):
    source = "@claim\ndef same(s: Sentence, mu: MeaningMap, nu: MeaningMap):\n"
    source += "    return s.size < 2 or mu(s) <= nu(s)\n"
    run = cli("prove", script(source), "--output", "found", "--csv", "table.csv")
    assert run.exit == 1 and f"Saved as {Path('found/same.tsv')}" in run.out
    assert {path.name: path.read_text() for path in Path("found").iterdir()} == {
        "same.tsv": "w1 w1\ts1 s1\n",
        "same.s.tsv": "w1 w1\n",
        "same.mu.tsv": "w1\ts1\n",
        "same.nu.tsv": "w1\t\n",
    }
    assert "same,refuted,holds" in Path("table.csv").read_text()


def test_a_counterexample_is_saved_by_default(cli):
    assert cli("prove", script(SHORT.format("", 9))).exit == 0
    assert not Path("counterexamples").exists()
    saved = cli("prove", script(SHORT.format("", 2)), "--json").json["saved"]
    assert saved == {"short": str(Path("counterexamples/script/short.tsv"))}
    assert Path(saved["short"]).read_text() == "w1\nw1 w1\n"


def test_a_result_outlives_a_folder_that_cannot_be_made(cli):
    Path("counterexamples").touch()
    run = cli("prove", script(SHORT.format("", 2)))
    assert run.exit == 1 and "S = {w1, w1 w1}" in run.out and "Not saved" in run.out


def test_the_timeout_stops_a_script_that_never_loads(cli):
    run = cli("prove", script("while True: pass\n"), "--timeout", 0)
    assert run.exit == 2 and "still loading" in run.err


def test_a_script_that_a_worker_loads_is_still_read_for_what_z3_cannot_follow(cli):
    source = "@claim(morphemes=1, multiplicity=UNBOUNDED)\ndef same(mu: MeaningMap):\n"
    source += "    return mu['w1'] is not mu['w1'] + mu['w1']\n"
    run = cli("prove", script(source), "--timeout", 600)
    assert run.exit == 3 and "its use of `is`" in run.out


def test_a_counterexample_too_long_to_spell_out_is_saved_as_counts(cli):
    source = "@claim(multiplicity=UNBOUNDED)\ndef small(mu: MeaningMap):\n"
    run = cli("prove", script(source, "    return mu['w1'].size < 10**12\n"), "--output", ".")
    assert run.exit == 1 and lexground.read("small.jsonl")[0].meaning == {"s1": 10**12}


def test_claims_run_under_pytest(cli):
    path = script(SHORT.format("", 9), SHORT.format("", 2).replace("short", "shorter"))
    environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    command = [sys.executable, "-m", "pytest", "-q", path]
    out = subprocess.run(command, capture_output=True, text=True, env=environment).stdout
    assert "1 failed, 1 passed" in out and "S = {w1, w1 w1}" in out


def test_an_interrupted_search_resumes_to_the_same_result(cli):
    judging = "(print('judged', file=open('log', 'a')) or {})"
    path, log = script(SHORT.format("symmetry=True", judging.format(9))), Path("log")
    whole, all_cases = cli("prove", path, "--json"), log.read_text()

    def interrupt(cases, total):
        if cases > 100:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        lexground.prove(path, checkpoint="work", progress=interrupt)
    log.unlink()
    assert cli("prove", path, "--json", "--checkpoint", "work").json == whole.json
    assert 0 < len(log.read_text()) < len(all_cases) / 2
    script(SHORT.format("symmetry=True", judging.format(3)))
    assert cli("prove", path, "--checkpoint", "work").exit == 1


def test_threads_give_the_same_result():
    with ThreadPoolExecutor(3) as threads:
        assert lexground.prove(EXAMPLE, executor=threads) == lexground.prove(EXAMPLE)


def test_a_local_dask_cluster_gives_the_same_result(cli):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=1,
        threads_per_worker=2,
        processes=False,
        protocol="tcp",
        host="127.0.0.1",
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
        dashboard_address=None,
        worker_dashboard_address="127.0.0.1:0",
    ) as cluster:
        run = cli("prove", EXAMPLE, "--json", "--scheduler", cluster.scheduler_address)
        assert cluster.workers[0].state.executed_count > 0
    assert run.json == cli("prove", EXAMPLE, "--json").json


@pytest.mark.slow
def test_ctrl_c_stops_the_workers_and_gives_no_result(cli):
    source = "import os\nPARENT = os.getpid()\n" + SHORT.format(
        "morphemes=6, sentences=8, length=3", "(os.getpid() == PARENT or os.utime('mark') or 1) + 9"
    )
    Path("mark").touch()
    os.utime("mark", (0, 0))
    with subprocess.Popen(
        [sys.executable, "-m", "lexground", "prove", script(source), "--timeout", "60"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "LOKY_MAX_CPU_COUNT": "2"},
        start_new_session=True,
    ) as process:
        while not Path("mark").stat().st_mtime and process.poll() is None:
            time.sleep(0.1)
        os.killpg(process.pid, signal.SIGINT)
        assert process.communicate() == ("", "lexground: interrupted; no result\n")
    assert process.returncode == 130


REMEMBERING = {
    "cache": "from functools import cache\n@cache\ndef every(W):\n    return list(maps(W))\n",
    "dict": "SEEN = {}\ndef every(W):\n    return SEEN.get(W) or SEEN.setdefault(W, [*maps(W)])\n",
}
SMALL = """
@claim(morphemes=1, sentences=1, sememes=1, multiplicity=1)
def small(S: SentenceSet):
    return all(mu("w1").size < 2 for mu in every(S.morphemes))
again, wider = small.within(), small.within(multiplicity=2)
"""


@pytest.mark.parametrize("helper", REMEMBERING)
@pytest.mark.parametrize("options", [{}, {"checkpoint": "saved"}, {"timeout": 600}], ids=str)
def test_a_helper_does_not_carry_one_claims_search_into_the_next(cli, helper, options):
    module = f"remembering_{helper}"
    Path(f"{module}.py").write_text(HEAD + REMEMBERING[helper])
    found = lexground.prove(script(f"from {module} import every", SMALL), **options).claims
    assert [claim.outcome for claim in found] == ["holds", "holds", "refuted"]
    assert found[1].inner_scopes == ({"sememes": 1, "multiplicity": 1},)


def test_the_scope_has_the_bounds_of_what_a_script_listed_beforehand(cli):
    body = "@claim(multiplicity=3)\ndef small(s: Sentence):\n    return len(ALL) == 2\n"
    out = cli("prove", script("ALL = meanings()\n", body)).out
    assert "inner search over 1 sememe, multiplicity at most 1" in out


@pytest.mark.parametrize("kind", ["SentenceSet", "SentenceList"])
def test_a_claim_does_not_hold_by_the_order_of_a_set(cli, kind):
    body = f"@claim\ndef rising(S: {kind}):\n    return [*S][0].size <= [*S][-1].size\n"
    [found] = lexground.prove(script(body)).claims
    assert found.outcome == "refuted"


def test_every_text_says_which_bound_it_lacks(cli):
    body = "@claim(length=UNBOUNDED)\ndef sound():\n    return on_every_text('algorithm1')\n"
    assert "needs a bound on length" in lexground.prove(script(body)).claims[0].reason
