// Two shapes overlaid, with their distances in colour. A file that "compare --html" writes shows this too.
import { element, facts, fill } from "./dom.js";
import { brief, rounded } from "./format.js";
import { RAMPS } from "./painter.js";
import { createViewer } from "./viewer.js";

const VERDICTS = { same: "The same shape", mirror: "Mirror images", variant: "Variants of one shape", different: "Different shapes" };
const LEAST_REACH = 0.004; // of the radius, so that rounding gets no colour

function legend(name, place) {
  const bar = element("i");
  bar.style.setProperty("--ramp", `linear-gradient(to right, ${RAMPS[place].map((colour) => `rgb(${colour})`)})`);
  return element("div.legend", {}, element("p", {}, element("strong", {}, `${"AB"[place]} `), element("bdi", {}, name)),
    bar, element("p.ticks"));
}

function layerChoices(viewer) {
  const buttons = [["Both", undefined], ["Only A", 0], ["Only B", 1]].map(([label, only], place) =>
    element("button.button", { "aria-pressed": String(!place), onclick: () => choose(place, only) }, label));
  function choose(chosen, only) {
    buttons.forEach((button, place) => (button.ariaPressed = String(place === chosen)));
    viewer.restyle({ only });
  }
  return element("div.choices", { role: "group", "aria-label": "Shapes to show" }, buttons);
}

function explain(about, viewer, notes, names) {
  const [relation, mirrored, scale] = notes.relation, [radius, most, mean] = notes.millimetres.map(Number);
  const length = (value) => `${brief(Number(value.toFixed(4)))} mm`;
  const slider = element("input", { type: "range", min: 0, max: 2, step: 0.05, value: 0, oninput: setReach });
  function setReach() {
    const reach = Math.max(most, LEAST_REACH * radius) / 10 ** slider.value;
    for (const ticks of about.querySelectorAll(".ticks"))
      fill(ticks, ["0", brief(reach / 2), `${reach < most ? "≥ " : ""}${brief(reach)} mm`].map((text) => element("span", {}, text)));
    viewer.restyle({ reach });
  }
  fill(about, element("h2", {}, VERDICTS[relation]),
    facts([["Largest distance", length(most)], ["Mean distance", length(mean)],
      Number(scale) !== 1 && ["B's size", `${rounded(Number(scale))} × A's; shown at A's`],
      Number(mirrored) && ["B is shown", "mirrored"]]),
    layerChoices(viewer), names.map(legend),
    element("p.faint", {}, "A colour is the distance to the other shape. Grey is where they coincide."),
    element("label", {}, "Bring out smaller differences", slider));
  setReach();
}

// `names` is those of A and B, or a promise of them.
export function createOverlay(fetchPly, names, lifetime) {
  const viewer = createViewer(lifetime), about = element("div.details");
  Promise.all([viewer.show(fetchPly), names]).then(([notes, known]) => notes && explain(about, viewer, notes, known));
  return element("div.overlay", {}, viewer.root, about);
}
