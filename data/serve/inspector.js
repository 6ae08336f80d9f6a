// The dialog that turns one entry in 3D. It is open while the address has view=ID; mark=N marks a part.
import { get, plyAt } from "./api.js";
import { details } from "./cards.js";
import { byId, element, fill, icon, tool } from "./dom.js";
import { adjusted, go, link } from "./route.js";
import { failed } from "./states.js";
import { createViewer } from "./viewer.js";

const dialog = byId("inspector");
const about = element("div.details");
const steps = { "-1": tool("previous", "Previous shape", () => step(-1)), 1: tool("next", "Next shape", () => step(1)) };
const compare = element("a.button", {}, icon("compare"), "Compare");
let viewer, shown, marked;

// An entry may have several cards, as when a scene's objects are alike; its first counts.
function cards() {
  const all = [...document.querySelectorAll(".card")].map((card) => card.dataset);
  return all.filter(({ id }, place) => all.findIndex((other) => other.id === id) === place);
}

function neighbour(offset) {
  const listed = cards(), place = listed.findIndex(({ id }) => id === shown);
  return place < 0 ? undefined : listed[place + offset];
}

function step(offset) {
  const next = neighbour(offset);
  if (next) go(adjusted({ view: next.id, mark: next.part }), { replace: true });
}

function leave() {
  if (history.state?.inspecting) history.back();
  else go(adjusted({ view: null, mark: null }), { replace: true });
}

function build() {
  viewer = createViewer();
  viewer.root.querySelector("canvas").autofocus = true;
  fill(dialog, viewer.root,
    element("div", {}, element("div.steps", {}, steps[-1], steps[1], tool("close", "Close", leave)), about));
  dialog.onclose = () => shown && !dialog.open && leave();
  let pressedOutside; // a drag that only ends outside is not a click there
  dialog.onpointerdown = (event) => (pressedOutside = event.target === dialog);
  dialog.onclick = (event) => pressedOutside && event.target === dialog && leave();
}

async function describe(id) {
  const more = element("a.button.primary", { href: link(`entries/${id}`) }, icon("search"), "More like this");
  const onMark = (mark) => go(adjusted({ mark }), { replace: true });
  const parts = await get(`entries/${id}`, {}).then(
    (entry) => details(entry, { actions: [more, compare], marked, onMark }), (error) => failed("No details", error));
  if (id === shown) fill(about, parts).querySelector("h2").id = "inspected";
}

// Without an id, closes the dialog.
export function inspect(id, part) {
  const changed = id !== shown, remarked = part !== marked;
  [shown, marked] = [id, part];
  if (!id) return dialog.close();
  if (!viewer) build();
  for (const offset of [-1, 1]) steps[offset].setAttribute("aria-disabled", !neighbour(offset));
  const comparison = cards().find((card) => card.id === id)?.comparison;
  Object.assign(compare, { hidden: !comparison, href: comparison ?? "#/" });
  if (changed || remarked) viewer.show(plyAt(`entries/${id}/mesh`, { part }));
  if (!changed) return;
  if (!dialog.open) {
    fill(about);
    dialog.showModal();
  }
  viewer.reset();
  describe(id);
}
