// Takes a file that is chosen, dropped or pasted, and sends it. Its results are then a view like any other.
import { index, upload } from "./api.js";
import { unsentWords } from "./box.js";
import { field } from "./controls.js";
import { byId, element } from "./dom.js";
import { megabytes, visible } from "./format.js";
import { go, link } from "./route.js";
import { busy, empty, failed } from "./states.js";

let pending;

export const chooseFile = () => byId("file").click();

function take(file) {
  if (!file || byId("ask").hidden) return;
  pending = { file, text: unsentWords() };
  go(link(`sending/${Date.now()}`), { replace: location.hash.startsWith("#/sending/") });
}

export function acceptFiles() {
  const veil = byId("veil");
  byId("choose").onclick = chooseFile;
  byId("shoot").onclick = () => byId("shot").click();
  for (const input of [byId("file"), byId("shot")])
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
      veil.hidden = !(depth = Math.max(depth + change, 0)) || byId("ask").hidden;
      if (type === "drop") take(event.dataTransfer.files[0]);
    });
}

// A PNG's header tells whether it has one channel of 16 bits.
async function isDepthImage(file) {
  const start = new Uint8Array(await file.slice(0, 26).arrayBuffer().catch(() => 0));
  return String.fromCharCode(...start.slice(1, 4)) === "PNG" && start[24] === 16 && start[25] === 0;
}

let lastCamera = "";

function askForCamera(root) {
  return new Promise((resolve) => {
    const onsubmit = (event) => {
      event.preventDefault();
      state.remove();
      resolve((lastCamera = new FormData(event.target).get("camera").replaceAll(" ", "")));
    };
    const state = empty("cube", "Is this a depth image?",
      "Give its camera's focal lengths and centre, in pixels. Leave this empty if it is a photo.",
      element("form", { onsubmit },
        field("fx, fy, cx, cy", "camera", { value: lastCamera, placeholder: "525, 525, 319.5, 239.5", pattern: "[^,]+(,[^,]+){3}" }),
        element("button.button.primary", {}, "Search")));
    root.append(state);
    state.querySelector("input").focus();
  });
}

async function send({ file, text }, root, signal) {
  const camera = (await isDepthImage(file)) ? await askForCamera(root) : null;
  const name = visible(file.name), bar = element("progress", { "aria-label": "Sent" });
  const state = busy(`Sending ${name}`, bar, element("button.button", { onclick: () => history.back() }, "Cancel"));
  root.append(state);
  try {
    if (file.size > index.upload_limit)
      throw new Error(`it has ${megabytes(file.size)}, and the limit is ${megabytes(index.upload_limit)}`);
    const { id, cloud } = await upload(file, camera, signal, (share) => {
      bar.value = share;
      bar.hidden = share === 1;
      if (share === 1) state.querySelector("h2").textContent = `Reading ${name}`;
    });
    go(link(`uploads/${id}`, { file: file.name, text, camera, pose: cloud ? 1 : null }), { replace: true });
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
