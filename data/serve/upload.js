// Takes a file that is chosen, dropped or pasted, and sends it. Its results are then a view like any other.
import { index, upload } from "./api.js";
import { byId, element } from "./dom.js";
import { megabytes, visible } from "./format.js";
import { go, link } from "./route.js";
import { busy, empty, failed } from "./states.js";

let pending;

export const chooseFile = () => byId("file").click();

function take(file) {
  if (!file || byId("choose").hidden) return;
  pending = file;
  go(link(`sending/${Date.now()}`), { replace: location.hash.startsWith("#/sending/") });
}

export function acceptFiles() {
  const input = byId("file"), veil = byId("veil");
  byId("choose").onclick = chooseFile;
  input.onchange = () => {
    take(input.files[0]);
    input.value = "";
  };
  addEventListener("paste", (event) => take(event.clipboardData.files[0]));
  let depth = 0; // a drag enters and leaves each element that it crosses
  for (const [type, change] of Object.entries({ dragenter: 1, dragover: 0, dragleave: -1, drop: -Infinity }))
    addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      veil.hidden = !(depth = Math.max(depth + change, 0)) || byId("choose").hidden;
      if (type === "drop") take(event.dataTransfer.files[0]);
    });
}

async function send(file, root, signal) {
  const name = visible(file.name), bar = element("progress", { "aria-label": "Sent" });
  const state = busy(`Sending ${name}`, bar, element("button.button", { onclick: () => history.back() }, "Cancel"));
  root.append(state);
  try {
    if (file.size > index.upload_limit)
      throw new Error(`it has ${megabytes(file.size)}, and the limit is ${megabytes(index.upload_limit)}`);
    const { id } = await upload(file, signal, (share) => {
      bar.value = share;
      bar.hidden = share === 1;
      if (share === 1) state.querySelector("h2").textContent = `Reading ${name}`;
    });
    go(link(`uploads/${id}`, { file: file.name }), { replace: true });
  } catch (error) {
    state.replaceWith(failed(`Cannot search with ${name}`, error,
      element("button.button.primary", { onclick: chooseFile }, "Choose another file")));
  }
}

export function sendingView(_path, lifetime) {
  const root = element("div");
  if (pending) send(pending, root, lifetime);
  else root.append(empty("upload", "Search with a file", "Drop a file anywhere on this page, or choose one.",
    element("button.button.primary", { onclick: chooseFile }, "Choose a file")));
  pending = null;
  return { title: "Search with a file", root };
}
