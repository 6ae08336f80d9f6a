// The filters and the pager, which both work by changing the address.
import { byId, element, fill, icon } from "./dom.js";
import { folderOf } from "./format.js";
import { adjusted, current, go } from "./route.js";

const TYPING_MS = 250;

export function field(label, name, attributes = {}) {
  return element("label", {}, label,
    element("input", { name, type: "search", autocomplete: "off", autocapitalize: "off", spellcheck: "false", ...attributes }));
}

export function folderField() {
  return field("Folder", "folder",
    { placeholder: "Any folder", list: "folders", pattern: "/.*", title: "A folder's whole path, starting with /" });
}

const MOST_FOLDERS = 500;
const folders = new Set();

// The folder field suggests the folders that have been seen so far, and those around them.
export function suggestFolders(entries) {
  const known = folders.size;
  for (let { path } of entries)
    while (path.length > 1 && folders.size < MOST_FOLDERS) folders.add((path = folderOf(path)));
  if (folders.size > known) fill(byId("folders"), [...folders].sort().map((value) => element("option", { value })));
}

// A run of edits is one step in the history.
export function filters(...fields) {
  const form = element("form.filters", { role: "search" }, fields, element("button", { hidden: "" }));
  let timer;
  const apply = () => {
    clearTimeout(timer);
    const values = Object.fromEntries(new FormData(form)), { parameters } = current();
    const changed = Object.entries(values).some(([name, value]) => value !== (parameters[name] ?? ""));
    if (changed && form.isConnected && form.checkValidity())
      go(adjusted({ ...values, page: null, after: null }), { replace: history.state?.typed, state: { typed: true } });
  };
  form.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_MS);
  };
  form.onsubmit = (event) => {
    event.preventDefault();
    apply();
  };
  return form;
}

export function showFilters(form, parameters) {
  for (const input of form.querySelectorAll("input")) {
    const value = parameters[input.name] ?? "";
    if (input.value !== value) input.value = value; // else a half-typed "0." would lose its point
  }
}

export function clearFilters(form) {
  const cleared = Object.fromEntries([...new FormData(form).keys(), "page", "after", "same_size"].map((name) => [name, null]));
  return element("a.button", { href: adjusted(cleared) }, "Clear the filters");
}

export const pageOf = (parameters) => Math.max(parseInt(parameters.page, 10) || 1, 1);

// `previous` and `next` are the parameters that lead there, if anything does.
export function pager(label, previous, next) {
  const step = (changes, ...content) =>
    element("a.button", changes ? { href: adjusted({ ...changes, view: null, mark: null }) } : { "aria-disabled": "true" }, content);
  return (previous || next) && element("nav.pager", { "aria-label": "Pages" },
    step(previous, icon("previous"), previous?.page === null ? "First" : "Previous"),
    element("span.faint", {}, label),
    step(next, "Next", icon("next")));
}
