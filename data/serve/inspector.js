// The dialog that turns one entry in 3D. It is open while the address has view=ID; mark=N marks a part.
import { get, plyAt, withQuery } from "./api.js";
import { details } from "./cards.js";
import { byId, element, fill, icon, tool } from "./dom.js";
import { adjusted, current, go, link } from "./route.js";
import { failed } from "./states.js";
import { createViewer } from "./viewer.js";

const dialog = byId("inspector");
const about = element("div.details");
const steps = { "-1": tool("previous", "Previous shape", () => step(-1)), 1: tool("next", "Next shape", () => step(1)) };
const compare = element("a.button", {}, icon("compare"), "Compare");
let viewer, shown, marked, drawn;

// An entry may have a card under each of a scene's objects.
function neighbour(offset) {
  const key = ({ id, object }) => `${id} ${object}`;
  const cards = new Map([...document.querySelectorAll(".card")].map(({ dataset }) => [key(dataset), dataset]));
  const place = [...cards.keys()].indexOf(key({ id: shown, object: current().parameters.object }));
  return place < 0 ? undefined : [...cards.values()][place + offset];
}

function step(offset) {
  const next = neighbour(offset);
  if (next) go(adjusted({ view: next.id, mark: next.part, object: next.object }), { replace: true });
}

function leave() {
  if (history.state?.inspecting) history.back();
  else go(adjusted({ view: null, mark: null, object: null }), { replace: true });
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
  const changed = id !== shown;
  [shown, marked] = [id, part];
  if (!id) return dialog.close();
  if (!viewer) build();
  for (const offset of [-1, 1]) steps[offset].setAttribute("aria-disabled", !neighbour(offset));
  const { comparison, scanned, part: matched } = neighbour(0) ?? {};
  Object.assign(compare, { hidden: !comparison, href: comparison ?? "#/" });
  const address = (part === (Number(matched) || undefined) && scanned) || withQuery(`entries/${id}/mesh`, { part });
  if (changed || address !== drawn) viewer.show(plyAt((drawn = address)));
  if (!changed) return;
  if (!dialog.open) {
    fill(about);
    dialog.showModal();
  }
  viewer.reset();
  describe(id);
}
