// Entries as cards in a grid, and one entry's details.
import { copyPath } from "./clipboard.js";
import { element, icon, tool } from "./dom.js";
import { folderOf, nameOf, rounded, visible } from "./format.js";
import { adjusted, go, link } from "./route.js";

const RETRY_MS = 2000;

// A busy server refuses pictures, so a missing one is asked for once more.
function picture(entry) {
  const address = `api/entries/${entry.id}/thumbnail`;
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

export function card(entry, labels = []) {
  const name = nameOf(entry.path);
  const inspect = () => go(adjusted({ view: entry.id }), { state: { inspecting: true } });
  return element("li.card", { "data-id": entry.id },
    element("a.open", { href: link(`entries/${entry.id}`), title: `${visible(entry.path)}\nFind more like this` },
      picture(entry),
      element("div.caption", {},
        element("p.name", {}, name.split(/(?<=_)|(?=\.)/).map((part) => [part, element("wbr")])),
        element("p.folder", {}, element("bdi", { dir: "ltr" }, visible(folderOf(entry.path)))),
        "score" in entry && scoreBar(entry.score),
        labels.length && element("p.chips", {}, labels.map((label) => element("span.chip", {}, label))))),
    element("div.tools", {},
      tool("cube", "Turn in 3D", inspect, `Turn ${name} in 3D`),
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

function facts(rows) {
  return element("dl", {}, rows.filter(Boolean).map(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]));
}

export function details(entry, ...actions) {
  return [
    element("h2", {}, nameOf(entry.path)),
    facts([
      ["Folder", visible(folderOf(entry.path))],
      entry.size && ["Size", `${rounded(entry.size)} mm across`],
    ]),
    element("div.actions", {}, actions,
      element("button.button", { onclick: () => copyPath(entry.path) }, icon("copy"), "Copy path"),
      element("a.button", { href: link("", { folder: folderOf(entry.path) }) }, "Show folder")),
  ];
}
