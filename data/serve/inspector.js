// The dialog that turns one entry in 3D. It is open while the address has view=ID.
import { get } from "./api.js";
import { details } from "./cards.js";
import { byId, element, fill, icon, tool } from "./dom.js";
import { adjusted, go, link } from "./route.js";
import { failed } from "./states.js";
import { createViewer } from "./viewer.js";

const dialog = byId("inspector");
const about = element("div.details");
const steps = { "-1": tool("previous", "Previous shape", () => step(-1)), 1: tool("next", "Next shape", () => step(1)) };
let viewer, shown;

function neighbour(offset) {
  const ids = [...new Set([...document.querySelectorAll(".card")].map((card) => card.dataset.id))];
  return ids.includes(shown) ? ids[ids.indexOf(shown) + offset] : undefined;
}

function step(offset) {
  if (neighbour(offset)) go(adjusted({ view: neighbour(offset) }), { replace: true });
}

function leave() {
  if (history.state?.inspecting) history.back();
  else go(adjusted({ view: null }), { replace: true });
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
  const parts = await get(`entries/${id}`, {}).then((entry) => details(entry, more), (error) => failed("No details", error));
  if (id === shown) fill(about, parts).querySelector("h2").id = "inspected";
}

// Without an id, closes the dialog.
export function inspect(id) {
  const changed = id !== shown;
  shown = id;
  if (!id) return dialog.close();
  if (!viewer) build();
  for (const offset of [-1, 1]) steps[offset].setAttribute("aria-disabled", !neighbour(offset));
  if (!changed) return;
  if (!dialog.open) {
    fill(about);
    dialog.showModal();
  }
  viewer.show(`entries/${id}/mesh`);
  describe(id);
}
