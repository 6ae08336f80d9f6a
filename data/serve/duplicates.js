// The groups of files that hold the same shape. The server finds them in the background.
import { get } from "./api.js";
import { card, grid } from "./cards.js";
import { comparing } from "./compare.js";
import { pageOf, pager } from "./controls.js";
import { element, fill } from "./dom.js";
import { byteCount, counted, day, number, rounded, sentence } from "./format.js";
import { adjusted } from "./route.js";
import { busy, empty } from "./states.js";

const PAGE_SIZE = 24, FIRST_CARDS = 24, POLL_MS = 500;

function labels(entry, place, group) {
  if (group.kind === "mirrors") return place ? ["mirrored"] : [];
  if (group.kind === "contained") return [place ? "holds it" : "contained"];
  if (!place) return ["reference"];
  return entry.relations.map((word) => (word === "scaled" ? `scaled × ${rounded(entry.scale)}` : word));
}

function tally({ total, mirrors, contained, wasted }) {
  const page = Math.floor((total - contained) / PAGE_SIZE) + 1;
  return [`${counted(total - mirrors - contained, "group")} of copies, ${counted(mirrors, "mirror pair")}`,
    contained && [", ", element(page > 1 ? "a.jump" : "span", { href: page > 1 && adjusted({ page }) },
      `${counted(contained, "file")} contained in others`)],
    ".", wasted && ` Copies take up ${byteCount(wasted)}.`, " Nothing is ever deleted."];
}

function title({ kind, count, wasted }) {
  if (kind === "mirrors") return "Mirror images";
  if (kind === "contained") return `Contained in ${counted(count - 1, "other file")}`;
  return [`${number(count)} files, one shape`, wasted && element("span.faint", {}, `${byteCount(wasted)} wasted`)];
}

function section(group) {
  const memberCard = (entry, place) => card(entry, {
    labels: labels(entry, place, group),
    note: [entry.modified && day(entry.modified), entry.bytes && byteCount(entry.bytes)].filter(Boolean).join(" · "),
    comparison: place > 0 && group.kind !== "contained" && comparing(`entries/${group.entries[0].id}`, entry),
  });
  const cards = (count) => group.entries.slice(0, count).map(memberCard);
  const list = grid(cards(FIRST_CARDS));
  const showAll = (event) => {
    event.target.parentNode.remove();
    fill(list, cards(Infinity)).children[FIRST_CARDS].querySelector("a").focus();
  };
  return element("section.group", {},
    element("h2", {}, title(group)), list,
    group.entries.length > FIRST_CARDS &&
      element("div.pager", {}, element("button.button", { onclick: showAll }, `Show ${number(group.entries.length)}`)));
}

export function duplicatesView() {
  const summary = element("p.faint", { role: "status" });
  const content = element("div.content");
  const bar = element("progress", { "aria-label": "Progress" }), step = element("p", { "aria-live": "off" });
  const waiting = busy("Looking for duplicates", bar, step, element("p.faint", {}, "This goes on if you leave the page."));

  async function load(parameters, signal) {
    const page = pageOf(parameters);
    const ask = () => get("duplicates", { offset: (page - 1) * PAGE_SIZE, limit: PAGE_SIZE }, signal);
    let found;
    while ((found = await ask()).state === "running") {
      if (found.total) Object.assign(bar, { max: found.total, value: found.done });
      else bar.removeAttribute("value");
      step.textContent = found.total ? sentence(`${found.task}: ${number(found.done)} of ${number(found.total)}`) : "";
      if (!waiting.isConnected) fill(content, waiting);
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
    fill(summary, found.total && tally(found));
    return [
      found.stale && element("p.notice", {}, "The index changed during this search, so the newest files may be missing."),
      found.skipped && element("p.notice", {},
        `${counted(found.skipped, "file")} could not be compared: gone, changed or unreadable since indexing.`),
      found.total ? element("div.groups", {}, found.groups.map(section))
        : empty("check", "No duplicates", "No two files were found to hold the same shape."),
      pager(`Page ${number(page)}`, page > 1 && { page: page - 1 }, page * PAGE_SIZE < found.total && { page: page + 1 }),
    ];
  }

  return {
    title: "Duplicates", content, load,
    root: element("div", {},
      element("div.heading", {}, element("div", {}, element("h1", {}, "Duplicates"), summary)), content),
  };
}
