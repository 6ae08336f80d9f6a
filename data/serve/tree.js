// The indexed folders and archives. A folder's children are fetched when it is first opened.
import { get, index } from "./api.js";
import { element, fill, tool } from "./dom.js";
import { nameOf, number, visible } from "./format.js";
import { link } from "./route.js";

const childrenOf = (folder) => get("folders", { folder });

// The tree starts below the folder that holds everything.
async function topFolders() {
  const [top] = (await childrenOf()).folders;
  return top ? childrenOf(top.path) : { folders: [] };
}

// show(folder) marks that folder, and opens the way to it.
function branch({ path, entries }) {
  const list = element("ul", { hidden: "" }), anchor = element("a", { href: link("", { folder: path }), title: visible(path) },
    element("bdi", {}, nameOf(path)), element("span.faint", {}, number(entries)));
  const toggle = tool("next", "Show its folders", () => open(list.hidden), `Folders in ${nameOf(path)}`);
  let children;
  toggle.ariaExpanded = "false";

  async function open(opens) {
    [list.hidden, toggle.ariaExpanded] = [!opens, String(opens)];
    if (!opens) return;
    children ??= childrenOf(path).then((found) => plant(list, found), () => (children = undefined));
    toggle.disabled = (await children)?.length === 0;
  }

  async function show(folder) {
    anchor.ariaCurrent = folder === path ? "true" : null;
    if (`${folder}/`.startsWith(`${path}/`)) await open(true);
    for (const child of (await children) ?? []) child.show(folder);
  }

  return { show, root: element("li", {}, element("div.branch", {}, toggle, anchor), list) };
}

function plant(list, { folders, more }) {
  const branches = folders.map(branch);
  fill(list, branches.map(({ root }) => root), more && element("li.faint", {}, "Type the path of any further folder."));
  return branches;
}

export function folderTree() {
  const list = element("ul"), all = element("a", { href: link("") }, element("bdi", {}, "All"), element("span.faint", {}, number(index.entries)));
  const root = element("details.tree", { open: !matchMedia("(max-width: 52rem)").matches && "" },
    element("summary", {}, "Folders"), element("div.branch", {}, all), list);
  const branches = topFolders().then((found) => plant(list, found), () => []);

  async function show(folder = "") {
    all.ariaCurrent = folder ? null : "true";
    root.hidden = !(await branches).length;
    for (const each of await branches) each.show(folder.replace(/\/+$/, ""));
  }

  return { root, show };
}
