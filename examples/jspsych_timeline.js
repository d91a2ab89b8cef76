// A jsPsych 8 timeline for one subject's trial list, as `lexground design` writes it in JSON.
// Words and objects are shown as text: put your own sounds and pictures in their place.
function wordLearningTimeline(jsPsych, trials) {
  const variable = (name) => jsPsych.evaluateTimelineVariable(name);
  const text = (names) => Object.assign(document.createElement("p"), { textContent: names.join(" ") }).outerHTML;
  const fixation = { type: jsPsychHtmlButtonResponse, stimulus: "+", choices: ["Ready"] };
  const trial = {
    type: jsPsychHtmlButtonResponse,
    stimulus: () => text(variable("words")) + (variable("phase") === "study" ? text(variable("objects")) : ""),
    // In a test, button n is object n, so the saved `response` says which was chosen.
    choices: () => (variable("phase") === "study" ? ["Next"] : variable("objects").map((name) => text([name]))),
    save_timeline_variables: true,
  };
  return [fixation, { timeline: [trial], timeline_variables: trials }];
}
