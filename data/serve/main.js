// Starts the page, and shows the view that the address names.
//
// A view is {title, root}, and may have a `form` of filters and a `content` box that load(parameters, signal)
// gives the children of. It lasts while the address keeps its path.
import { get, index } from "./api.js";
import { acceptWords, showSubject, showWords } from "./box.js";
import { browseView } from "./browse.js";
import { compareView } from "./compare.js";
import { showFilters } from "./controls.js";
import { byId, element, fill } from "./dom.js";
import { duplicatesView } from "./duplicates.js";
import { counted, visible } from "./format.js";
import { inspect } from "./inspector.js";
import { logOut, loginView } from "./login.js";
import { current, follow, go, link } from "./route.js";
import { similarView } from "./similar.js";
import { busy, empty, failed } from "./states.js";
import { acceptFiles, sendingView } from "./upload.js";

const CHECK_MS = 5000;
const VIEWS = [
  [/^$/, browseView],
  [/^duplicates$/, duplicatesView],
  [/^(search|(entries|uploads)\/\w+)$/, similarView],
  [/^(entries|uploads)\/\w+\/compare\/\w+(\/\d+){0,2}$/, compareView],
  [/^sending\/\d+$/, sendingView],
  [/^/, () => ({ title: "Not found", root: empty("search", "No such page", "The address may be cut short.") })],
];

const main = document.querySelector("main");
let entered = false, view, lifetime, loading;

function open(path) {
  const first = !view;
  showSubject();
  lifetime?.abort();
  lifetime = new AbortController();
  view = { path, ...VIEWS.find(([pattern]) => pattern.test(path))[1](path, lifetime.signal) };
  document.title = `${view.title} – Shapeseek`;
  byId("tab-browse").ariaCurrent = path === "" ? "page" : null;
  byId("tab-duplicates").ariaCurrent = path === "duplicates" ? "page" : null;
  fill(main, view.root);
  if (!first && document.activeElement !== byId("words")) focusOn(view.root);
}

// The keyboard goes on from here.
function focusOn(box) {
  box.tabIndex = -1;
  box.focus({ preventScroll: true });
}

async function load(parameters) {
  const { content } = view, { signal } = loading;
  content.ariaBusy = "true";
  if (!content.firstChild) fill(content, busy("Loading"));
  const children = await view.load(parameters, signal).catch((error) =>
    failed(error.status === 404 ? "Not found" : "That did not work", error,
      error.status === 404 ? element("a.button", { href: "#/" }, "Browse all shapes")
        : element("button.button", { onclick: reload }, "Try again")));
  if (signal.aborted) return;
  const focused = content.contains(document.activeElement);
  fill(content, children).ariaBusy = "false";
  if (focused) focusOn(content);
}

function inspectByAddress() {
  const { view: id, mark } = current().parameters;
  inspect(entered && /^\w+$/.test(id ?? "") ? id : undefined, Number(mark) || undefined);
}

async function show(scroll) {
  if (!entered) return;
  const { path, parameters } = current(), asked = JSON.stringify({ ...parameters, view: undefined, mark: undefined, object: undefined });
  if (path === "" && parameters.name) // a bookmark of release 0.1.0
    return go(link("search", { text: parameters.name, folder: parameters.folder }), { replace: true });
  inspectByAddress();
  if (view?.path !== path) open(path);
  if (view.asked === asked) return;
  view.asked = asked;
  loading?.abort();
  const { signal } = (loading = new AbortController());
  byId("refresh").hidden = true;
  showWords(parameters.text);
  if (view.form) showFilters(view.form, parameters);
  if (view.load) await load(parameters);
  if (signal.aborted) return;
  if (scroll !== null) scrollTo(0, scroll);
  inspectByAddress(); // its neighbours are known now
}

function reload() {
  view.asked = null;
  show(null);
}

// Results do not move under the reader's hand: a button offers the new ones.
async function checkIndex() {
  const before = index.revision;
  Object.assign(index, await get("index", {}));
  fill(byId("census"), element("bdi", {}, visible(index.name)), ` · ${counted(index.entries, "shape")}`);
  byId("shoot").hidden = !index.photos;
  if (entered && before !== index.revision && view.load) byId("refresh").hidden = false;
}

function setEntered(value) {
  entered = value;
  byId("ask").hidden = !entered;
  byId("leave").hidden = !(entered && index.token);
  inspectByAddress();
}

async function enter() {
  try {
    await checkIndex();
  } catch (error) {
    if (error.status !== 401)
      fill(main, failed("That did not work", error, element("button.button", { onclick: enter }, "Try again")));
    return;
  }
  setEntered(true);
  show(history.state?.scroll ?? null);
}

addEventListener("locked", () => {
  if (main.querySelector("[type=password]")) return;
  for (const work of [lifetime, loading]) work?.abort();
  view = null;
  setEntered(false);
  fill(byId("census"));
  byId("refresh").hidden = true;
  fill(main, loginView(enter)).querySelector("input").focus();
});
setInterval(() => entered && !document.hidden && checkIndex().catch(() => null), CHECK_MS);
byId("refresh").onclick = reload;
byId("leave").onclick = logOut;
acceptFiles();
acceptWords();
follow(show);
enter();
