// A query beside the entries that it finds. `source` is "entries/ID", "uploads/ID" or, for words alone, "search".
import { get, plyAt, withQuery } from "./api.js";
import { showSubject } from "./box.js";
import { card, details, grid } from "./cards.js";
import { comparing } from "./compare.js";
import { clearFilters, field, filters, folderField, suggestFolders } from "./controls.js";
import { createCropper } from "./cropper.js";
import { element, fill, icon } from "./dom.js";
import { brief, counted, nameOf, visible } from "./format.js";
import { notice, spaceNotices } from "./notices.js";
import { adjusted, go } from "./route.js";
import { empty } from "./states.js";
import { chooseFile } from "./upload.js";
import { createViewer } from "./viewer.js";

const STEP = 60, MOST = 960;
const SCAN_STEP = 5; // each result of a scan is aligned, and a scene has this many for each object

const switchTo = (changes, label) => element("a.switch", { href: adjusted(changes) }, label);

// Only a photo has a `cropper`.
function uploadDetails(name, cropper) {
  return [
    element("h2", {}, name),
    element("p.faint", {}, cropper ? "If the photo shows more, drag a box round the part." : "Your file. It has not been added to the index."),
    element("div.actions", {}, cropper?.button, element("button.button", { onclick: chooseFile }, icon("upload"), "Try another file")),
  ];
}

export function similarView(source, lifetime) {
  const numeric = { type: "number", step: "any", min: 0, placeholder: "Any" };
  const size = { ...numeric, placeholder: "mm", title: "The distance between a shape's farthest points. A file that names no unit counts as millimetres." };
  const form = filters(folderField(), field("Score from", "min_score", { ...numeric, min: -1, max: 1 }),
    field("Size from", "min_size", size), field("Size to", "max_size", size));
  const isWords = source === "search", heading = element("h1", {}, isWords ? "Search" : "Similar shapes");
  const panel = element("aside.query", { "aria-label": "The query" }, element("div.viewer"));
  const summary = element("p.faint", { role: "status" });
  const content = element("div.content");

  let showInPanel, cropper;

  function showQuery(query, name, camera, objects) {
    const viewer = !query.photo && createViewer(lifetime);
    showInPanel = (marks) => viewer.show(plyAt(`${source}/${query.path ? "mesh" : "preview"}`, { camera, ...marks }));
    cropper = viewer ? null : createCropper(`api/${source}/photo`, (box) => go(adjusted({ box }), { replace: true }));
    fill(panel, (viewer || cropper).root,
      element("div.details", {},
        query.path ? details(query, { onMark: (part) => showInPanel({ part }) }) : uploadDetails(name, cropper)));
    if (viewer) showInPanel({ object: objects && !query.path ? 0 : null });
    document.title = `Like ${name} – Shapeseek`;
  }

  function showText(text) {
    fill(heading, element("q", {}, element("bdi", {}, visible(text))));
    document.title = `${visible(text)} – Shapeseek`;
  }

  function resultCard(entry, { query, objects }, { file, camera }) {
    const posed = entry.pose && !query.path && { with: entry.id, part: entry.part_number, matrix: entry.pose.flat().join(), object: entry.object, camera };
    return card(entry, {
      labels: entry.pose ? [`fit ${Math.round(100 * entry.fit)}%`] : [],
      note: entry.query_part && `For the query's part ${entry.query_part}`,
      comparison: !isWords && !query.photo && !objects && !camera && comparing(source, entry, file),
      scanned: posed ? (what) => withQuery(`${source}/${what}`, posed) : undefined,
    });
  }

  function objectSection({ extent, points }, object, cards, isUpload, camera) {
    const point = () => {
      showInPanel({ object });
      panel.scrollIntoView({ block: "nearest" });
    };
    return element("section.object", {},
      element("div", {}, element("h2", {}, `Object ${object + 1}`),
        element("p.faint", {}, `${extent.map(brief).join(" × ")}${camera ? " mm" : ""} · ${counted(points, "point")}`),
        isUpload && element("button.button", { onclick: point }, "Show in the scan")),
      cards.length ? grid(cards) : element("p.faint", {}, "Nothing was found for it."));
  }

  function summarise({ query, results, objects }, fold, sameSize) {
    const folded = results.reduce((sum, { copies }) => sum + (copies?.length ?? 0), 0);
    fill(summary,
      results.length && (objects ? `${counted(objects.length, "object")}, largest first. `
        : `${counted(results.length, fold ? "shape" : "file")}, ${isWords ? "best" : "closest"} first. `),
      fold ? folded && switchTo({ fold: 0 }, `Unfold ${counted(folded, "copy", "copies")}`) : switchTo({ fold: null }, "Fold copies"),
      " ", !isWords && !query.photo && switchTo({ same_size: sameSize ? null : 1 }, sameSize ? "Any size" : "Same size only"));
  }

  async function load(parameters, signal) {
    const { text, box, folder, min_score, min_size, max_size, same_size, pose, camera } = parameters;
    if (isWords && !text) return empty("search", "Search by words", "Type them in the box above.");
    if (isWords) showText(text);
    const step = pose ? SCAN_STEP : STEP, k = Number(parameters.k) || step, fold = parameters.fold === "0" ? 0 : 1;
    const found = await get(isWords ? source : `${source}/similar`, { text, box, k, fold, folder, min_score, min_size, max_size, same_size, pose, camera }, signal)
      .catch((error) => {
        panel.hidden = !panel.querySelector(".details");
        throw error;
      });
    const { query, results, objects } = found;
    suggestFolders(results);
    panel.hidden = false;
    const name = !isWords && nameOf(query.path ?? parameters.file ?? "Your file");
    if (name && !panel.querySelector(".details")) showQuery(query, name, camera, objects);
    showSubject(name);
    cropper?.show(box);
    summarise(found, fold, same_size);
    if (!results.length)
      return [spaceNotices(found), folder || min_score || min_size || max_size || same_size
        ? empty("search", "Nothing passes these filters", "Loosen them to see more.", clearFilters(form))
        : isWords ? empty("search", "No name has these words", "Try fewer words, and spell them out.")
          : empty("cube", "Nothing to compare with", "The index holds no other shape.")];
    const more = () => go(adjusted({ k: k + step }), { replace: true });
    const cardsOf = (object) => results.filter((entry) => entry.object === object).map((entry) => resultCard(entry, found, parameters));
    return [
      spaceNotices(found),
      found.nothing_alike && notice("Nothing is really like it.", "These are only the least different."),
      objects ? objects.map((each, object) => objectSection(each, object, cardsOf(object), !query.path, camera)) : grid(cardsOf(undefined)),
      results.length >= k && k < MOST &&
        element("div.pager", {}, element("button.button", { onclick: more }, "Show more"))];
  }

  return {
    title: "Similar shapes", form, content, load,
    root: element("div.similar", {}, !isWords && panel,
      element("div", {},
        element("div.heading", {}, element("div", {}, heading, summary), form),
        content)),
  };
}
