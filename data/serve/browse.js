// The first view: every entry, a page at a time.
import { get } from "./api.js";
import { card, grid } from "./cards.js";
import { clearFilters, filters, folderField, pageOf, pager, suggestFolders } from "./controls.js";
import { element } from "./dom.js";
import { counted, number } from "./format.js";
import { empty } from "./states.js";
import { folderTree } from "./tree.js";

const PAGE_SIZE = 84; // fills the last row of 2, 3, 4, 6 or 7 columns

// A page starts after the last path of the one before. This leads from a page's start to the start before it.
const earlier = new Map();

export function browseView() {
  const summary = element("p.faint", { role: "status" });
  const form = filters(folderField());
  const content = element("div.content"), tree = folderTree();

  async function load(parameters, signal) {
    const page = pageOf(parameters), { folder, after } = parameters;
    tree.show(folder);
    const { entries, more } = await get("entries", { folder, after, limit: PAGE_SIZE }, signal);
    suggestFolders(entries);
    const key = (start) => JSON.stringify([folder, start]), last = entries.at(-1)?.path;
    earlier.set(key(last), { page, after });
    const first = (page - 1) * PAGE_SIZE + 1;
    const count = more || after ? `Showing ${number(first)} to ${number(first + entries.length - 1)}` : counted(entries.length, "shape");
    summary.textContent = entries.length ? `${count}. Pick one to find more like it, or drop a file anywhere.` : "";
    if (entries.length || after)
      return [grid(entries.map((entry) => card(entry))),
        pager(`Page ${number(page)}`, after && (earlier.get(key(after)) ?? { page: null, after: null }),
          more && { page: page + 1, after: last })];
    return folder
      ? empty("search", "No shape is in this folder", "Try another.", clearFilters(form))
      : empty("cube", "The index is empty", "Add a folder to it with “shapeseek index”.");
  }

  return {
    title: "Browse", form, content, load,
    root: element("div.browse", {}, tree.root,
      element("div", {},
        element("div.heading", {}, element("div", {}, element("h1", {}, "Shapes"), summary), form),
        content)),
  };
}
