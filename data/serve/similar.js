// A query beside the entries that resemble it. `source` is "entries/ID" or "uploads/ID".
import { get, plyAt } from "./api.js";
import { card, details, grid } from "./cards.js";
import { comparing } from "./compare.js";
import { clearFilters, field, filters, folderField, suggestFolders } from "./controls.js";
import { element, fill, icon } from "./dom.js";
import { counted, nameOf } from "./format.js";
import { adjusted, go } from "./route.js";
import { empty } from "./states.js";
import { chooseFile } from "./upload.js";
import { createViewer } from "./viewer.js";

const STEP = 60, MOST = 960;

function uploadDetails(upload, name) {
  return [
    element("h2", {}, name),
    element("p.faint", {}, `Your ${upload.photo ? "photo" : "file"}. It has not been added to the index.`),
    element("div.actions", {}, element("button.button", { onclick: chooseFile }, icon("upload"), "Try another file")),
  ];
}

export function similarView(source, lifetime) {
  const numeric = { type: "number", step: "any", min: 0, placeholder: "Any" };
  const size = { ...numeric, placeholder: "mm", title: "The distance between a shape's farthest points. A file that names no unit counts as millimetres." };
  const form = filters(folderField(), field("Score from", "min_score", { ...numeric, min: -1, max: 1 }),
    field("Size from", "min_size", size), field("Size to", "max_size", size));
  const panel = element("aside.query", { "aria-label": "The query" }, element("div.viewer"));
  const summary = element("p.faint", { role: "status" });
  const content = element("div.content");

  function showQuery(query, name) {
    const viewer = !query.photo && createViewer(lifetime);
    const onMark = (part) => viewer.show(plyAt(`${source}/${query.path ? "mesh" : "preview"}`, { part }));
    fill(panel, viewer ? viewer.root : element("img.photo", { src: `api/${source}/preview`, alt: "" }),
      element("div.details", {}, query.path ? details(query, { onMark }) : uploadDetails(query, name)));
    if (viewer) onMark(null);
    document.title = `Like ${name} – Shapeseek`;
  }

  async function load(parameters, signal) {
    const { folder, min_score, min_size, max_size, file } = parameters, k = Number(parameters.k) || STEP;
    const fold = parameters.fold === "0" ? 0 : 1;
    const { query, results, alike } = await get(`${source}/similar`, { k, fold, folder, min_score, min_size, max_size }, signal)
      .catch((error) => {
        panel.hidden = !panel.querySelector(".details");
        throw error;
      });
    suggestFolders(results);
    panel.hidden = false;
    if (!panel.querySelector(".details")) showQuery(query, nameOf(query.path ?? file ?? "Your file"));
    const folded = results.reduce((sum, { copies }) => sum + (copies?.length ?? 0), 0);
    fill(summary, results.length && [`${counted(results.length, fold ? "shape" : "file")}, closest first. `,
      (folded || !fold) && element("a.switch", { href: adjusted({ fold: fold ? 0 : null }) },
        fold ? `Unfold ${counted(folded, "copy", "copies")}` : "Fold copies")]);
    if (!results.length)
      return folder || min_score || min_size || max_size
        ? empty("search", "Nothing passes these filters", "Loosen them to see more.", clearFilters(form))
        : empty("cube", "Nothing to compare with", "The index holds no other shape.");
    const more = () => go(adjusted({ k: k + STEP }), { replace: true });
    const resultCard = (entry) => card(entry, { comparison: !query.photo && comparing(source, entry, file) });
    return [
      alike === false && element("p.notice", {}, element("strong", {}, "Nothing is really like it. "), "These are only the least different."),
      grid(results.map(resultCard)),
      results.length === k && k < MOST &&
        element("div.pager", {}, element("button.button", { onclick: more }, "Show more"))];
  }

  return {
    title: "Similar shapes", form, content, load,
    root: element("div.similar", {}, panel,
      element("div", {},
        element("div.heading", {}, element("div", {}, element("h1", {}, "Similar shapes"), summary), form),
        content)),
  };
}
