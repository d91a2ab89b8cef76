"""The logs of jsPsych and PsychoPy, as `compare` reads them."""

import json
import shutil
import sys
from pathlib import Path
from random import Random

import pytest

import lexground
from lexground.verification.learning.lookup import find_learner

# The layout of PsychoPy's `saveAsWideText`, with a test between two trials of study.
PSYCHOPY = (
    "\ufeffphase,trial_number,word1,word2,object1,object2,answer,trials.thisN,"
    "key_resp.keys,ready.keys,participant,\n"
    ",,,,,,,,,space,07,\n"
    "study,1,a,b,B,A,None,0,,,07,\n"
    "test,1,a,None,B,A,A,1,1,,07,\n"
    "study,2,a,c,A,C,None,2,,,07,\n"
    "test,2,a,None,C,A,A,3,num_2,,07,\n"
    "test,3,b,None,B,A,B,4,None,,07,\n"
)


def choices(path):
    items = lexground.read_items(path)
    return [(items.items[place].after, choice) for _, place, choice in items.responses]


def jspsych(folder, plugin, response):
    """Save a study and a test, each between screens that share its variables."""
    study = {"phase": "study", "trial_number": 1, "words": ["a"], "objects": ["A"]}
    test = {
        "phase": "test",
        "trial_number": 1,
        "words": ["a"],
        "objects": ["B", "A"],
        "answer": "A",
    }
    rows = [{"trial_type": "survey", "response": {"age": "31"}}]
    for variables, given in (study, None), (study, None), (test, None), (test, response):
        rows.append({"trial_type": plugin, "response": given, **variables})
    (folder / "log.json").write_text(json.dumps(rows))
    return folder / "log.json"


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_log_of_psychopy(tmp_path, line_end):
    (path := tmp_path / "log.csv").write_bytes(PSYCHOPY.replace("\n", line_end).encode())
    assert choices(path) == [(1, "B"), (None, "A")]
    assert "1 test without a response skipped" in lexground.read_items(path).notes[0]
    assert [datum.sentence for datum in lexground.read(path)] == [("a", "b"), ("a", "c")]


@pytest.mark.parametrize(
    ("plugin", "response", "chosen"),
    [
        ("audio-button-response", 1, "A"),
        ("html-button-response", 0, "B"),
        ("html-keyboard-response", "1", "B"),
        ("html-keyboard-response", "2.0", "A"),
        ("my-own", "A", "A"),
    ],
)
def test_buttons_count_from_0_and_keys_from_1(tmp_path, plugin, response, chosen):
    assert choices(path := jspsych(tmp_path, plugin, response)) == [(None, chosen)]
    assert len(lexground.read(path)) == 1


@pytest.mark.parametrize(
    ("plugin", "response"),
    [("my-own", 1), ("html-keyboard-response", "f"), ("html-button-response", 2)],
)
def test_a_response_that_could_mean_anything_is_refused(tmp_path, plugin, response):
    with pytest.raises(lexground.InputError, match="line 4: cannot tell which of B, A"):
        choices(jspsych(tmp_path, plugin, response))


@pytest.mark.parametrize("subject", [{"subject": 1}, {}])
def test_two_people_who_ran_one_list_are_two_in_a_joined_file(tmp_path, subject):
    rows = []
    for button in 0, 1:
        screens = json.loads(jspsych(tmp_path, "html-button-response", button).read_text())
        rows += [screen | subject | {"trial_index": k} for k, screen in enumerate(screens)]
    (path := tmp_path / "joined.json").write_text(json.dumps(rows))
    items = lexground.read_items(path)
    assert choices(path) == [(None, "B"), (None, "A")]
    assert len({response.participant for response in items.responses}) == 2
    assert [len(trials) for trials in items.trials.values()] == [1, 1]


def test_a_test_under_another_name_is_not_taken_for_study(tmp_path):
    (path := tmp_path / "log.csv").write_text(PSYCHOPY.replace("test,1", "pretest,1"), "utf-8")
    with pytest.raises(lexground.InputError, match=r"line 4: .* phase 'pretest'"):
        choices(path)


def test_a_corpus_may_have_a_column_that_logs_have(tmp_path):
    (path := tmp_path / "c.csv").write_text("trial_type,sentence,meaning\nx,a b,A B\n")
    assert lexground.read(path).source.format == "csv"


@pytest.fixture
def page():
    api = pytest.importorskip("playwright.sync_api")
    modules = Path(sys.prefix, "node_modules")
    packages = "jspsych", "@jspsych/plugin-html-button-response"
    scripts = [modules / package / "dist" / "index.browser.js" for package in packages]
    if not all(map(Path.exists, scripts)):
        pytest.skip(f"no jsPsych: npm install --no-save --prefix {sys.prefix} {' '.join(packages)}")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("no chromium on the PATH")
    offline = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    with api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=offline)
        page = browser.new_page()
        for script in (*scripts, Path(__file__).parents[2] / "examples" / "jspsych_timeline.js"):
            page.add_script_tag(path=script)
        yield page
        browser.close()


START = """trials => {
    document.body.replaceChildren();
    window.jsPsych = initJsPsych();
    window.finished = false;
    jsPsych.run(wordLearningTimeline(jsPsych, trials)).then(() => { window.finished = true; });
}"""
# Press a button, if one is given, and return the stimuli and the buttons of the next screen.
PRESS = """async place => {
    const all = selector => [...document.querySelectorAll(selector)];
    const old = all("button")[place];
    old?.click();
    while (!finished && (old?.isConnected || !all("button").length))
        await new Promise(resolve => setTimeout(resolve));
    const texts = selector => all(selector).map(element => element.textContent);
    return finished ? null : [texts("#jspsych-html-button-response-stimulus p"), texts("button")];
}"""


@pytest.mark.figures
def test_compare_recovers_the_learner_that_sat_a_design_in_jspsych(page, cli, tmp_path):
    truth, rng = find_learner("kachergis:weight=1,uncertainty=3,retention=0.9"), Random(0)
    request = "--morphemes", 9, "--length", 3, "--trials", 12, "--subjects", 30, "--test", 9
    cli("design", *request, "--assume", "one-to-one", "--output", "list{subject}.json")
    saved, right = [], []
    for subject in range(1, 31):
        trials = json.loads((tmp_path / f"list{subject}.json").read_text())
        page.evaluate(START, trials)
        learner, place, chosen = truth(), -1, []
        while screen := page.evaluate(PRESS, place):
            stimuli, buttons = screen
            place = 0
            if len(stimuli) == 2:
                learner.observe(lexground.Corpus.from_pairs([stimuli])[0])
            elif stimuli:
                (place,) = rng.choices(range(9), learner.belief().choice(stimuli[0], buttons))
                chosen.append(buttons[place])
        right += [z == trial["answer"] for z, trial in zip(chosen, trials[12:], strict=True)]
        format = "csv" if subject % 2 else "json"
        saved.append(tmp_path / f"saved{subject}.{format}")
        saved[-1].write_text(page.evaluate(f"jsPsych.data.get().{format}()"), newline="")
    learners = "cooccurrence", "kachergis", "rescorla-wagner"
    found = cli("compare", *saved, "--learner", *learners, "--fit", "--json").json
    assert [item["accuracy"] for item in found["items"]] == right
    assert (found["winner"], found["units"]) == ("kachergis", 30)
    fitted = found["learners"][1]["parameters"]
    assert 0.3 < fitted["weight"] < 3 and 2 < fitted["uncertainty"] < 4.5
    assert cli("solve", saved[0], "--assume", "one-to-one", "--json").json["status"] == "unique"
