// Entries as cards in a grid, and one entry's details.
import { get, withQuery } from "./api.js";
import { copyPath } from "./clipboard.js";
import { element, facts, fill, icon, tool } from "./dom.js";
import { byteCount, counted, day, dimensions, folderOf, nameOf, number, partName, rounded, visible, volume } from "./format.js";
import { adjusted, go, link } from "./route.js";

const RETRY_MS = 2000;
const RELATIONS = { same: "same shape", mirror: "mirror image", variant: "variant" };

// A busy server refuses pictures, so a missing one is asked for once more.
function picture(address) {
  const image = element("img", { loading: "lazy", alt: "", draggable: "false", src: address });
  image.onerror = () => {
    const note = element("span", {}, "No picture");
    image.replaceWith(note);
    setTimeout(() => {
      if (!note.isConnected) return;
      Object.assign(image, { onerror: null, onload: () => note.replaceWith(image), loading: "eager", src: address });
    }, RETRY_MS);
  };
  return element("div.picture", {}, image);
}

function scoreBar(score) {
  const bar = element("i");
  bar.style.setProperty("--share", `${100 * Math.max(score, 0)}%`);
  return element("p.score", {}, bar, score.toFixed(3));
}

const breakable = (name) => name.split(/(?<=[_/])|(?=\.)/).map((piece) => [piece, element("wbr")]);
// Long names often differ only near their ends.
function shortened(name) {
  const letters = [...name];
  return letters.length > 44 ? `${letters.slice(0, 14).join("")}…${letters.slice(-26).join("")}` : name;
}

const inspector = (view, mark, object) => () => go(adjusted({ view, mark, object }), { state: { inspecting: true } });

function foldedCopies({ copies, copy_ids }) {
  return element("details.copies", {}, element("summary", {}, counted(copies.length, "copy", "copies")),
    element("ul", {}, copies.map((path, place) => element("li", {},
      element("button", { title: visible(path), onclick: inspector(copy_ids[place]) }, nameOf(path))))));
}

// `comparison` is the address that compares the entry with something; `note` is a line below its folder.
// `scanned(what)` is the address of a thumbnail or a preview of the query on the entry.
export function card(entry, { labels = [], comparison, note, scanned } = {}) {
  const name = nameOf(entry.path), relation = RELATIONS[entry.relation];
  return element("li.card", { "data-id": entry.id, "data-part": entry.part_number, "data-object": entry.object,
    "data-comparison": comparison, "data-scanned": scanned?.("preview") },
    element("a.open", { href: link(`entries/${entry.id}`), title: `${visible(entry.path)}\nFind more like this` },
      picture(`api/${scanned?.("thumbnail") ?? withQuery(`entries/${entry.id}/thumbnail`, { part: entry.part_number })}`),
      element("div.caption", {},
        element("p.name", {}, breakable(shortened(name))),
        element("p.folder", {}, element("bdi", { dir: "ltr" }, visible(folderOf(entry.path)))),
        note && element("p.note", {}, note),
        entry.part && element("p.part", { title: `The part that matches: ${partName(entry.part)}` },
          element("span", {}, element("bdi", { dir: "ltr" }, partName(entry.part)))),
        (relation || labels.length) && element("p.chips", {},
          relation && element(`span.chip.${entry.relation}`, {}, relation),
          labels.map((label) => element("span.chip", {}, label))),
        "score" in entry && scoreBar(entry.score))),
    entry.copies?.length && foldedCopies(entry),
    element("div.tools", {},
      tool("cube", "Turn in 3D", inspector(entry.id, entry.part_number, entry.object), `Turn ${name} in 3D`),
      comparison && tool("compare", "Compare", () => go(comparison), `Compare ${name}`),
      tool("copy", "Copy path", () => copyPath(entry.path), `Copy the path of ${name}`)));
}

// The arrow keys go from card to card, which spares tabbing through each one's buttons.
function moveFocus(event) {
  const list = event.currentTarget, cards = [...list.children];
  const columns = getComputedStyle(list).gridTemplateColumns.split(" ").length;
  const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
  const next = cards[cards.indexOf(event.target.closest(".card")) + step];
  if (!next || event.altKey || event.metaKey) return;
  event.preventDefault();
  next.querySelector("a").focus();
}

export const grid = (cards) => element("ul.cards", { onkeydown: moveFocus }, cards);

// A button for each part. `onMark` gets the number of the part to mark, or null.
function partList(entry, marked, onMark) {
  const list = element("ul");
  const row = (part) => element("li", {},
    element("button", { "aria-pressed": String(part.number === marked), onclick: (event) => mark(event.currentTarget, part) },
      element("span", {}, partName(part.name ?? part.number), part.count > 1 && ` × ${number(part.count)}`),
      element("span.faint", {}, dimensions(part.extent))));
  function mark(button, part) {
    const marks = button.ariaPressed !== "true";
    for (const each of list.querySelectorAll("button")) each.ariaPressed = String(marks && each === button);
    onMark(marks ? part.number : null);
  }
  get(`entries/${entry.id}/parts`, {}).then(({ parts }) => {
    const pressed = fill(list, parts.map(row)).querySelector("[aria-pressed=true]");
    if (pressed) list.scrollTop = pressed.offsetTop - pressed.offsetHeight;
  }, (error) => fill(list, element("li.wrong", {}, error.message)));
  return element("div.parts", {}, element("h3", {}, counted(entry.part_count, "part")), list);
}

export function details(entry, { actions, marked, onMark }) {
  return [
    element("h2", {}, breakable(nameOf(entry.path))),
    facts([
      ["Folder", element("a", { href: link("", { folder: folderOf(entry.path) }), title: "Show this folder" },
        breakable(visible(folderOf(entry.path))))],
      entry.extent ? ["L × W × H", dimensions(entry.extent)] : entry.size && ["Size", `${rounded(entry.size)} mm across`],
      entry.volume && ["Volume", volume(entry.volume)],
      entry.modified && ["Changed", day(entry.modified)],
      entry.bytes && ["File", byteCount(entry.bytes)],
    ]),
    element("div.actions", {}, actions,
      element("a.button", { href: `api/entries/${entry.id}/file`, download: "" }, icon("download"), "Download"),
      element("button.button", { onclick: () => copyPath(entry.path) }, icon("copy"), "Copy path")),
    entry.part_count && partList(entry, marked, onMark),
  ];
}
