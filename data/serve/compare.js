// The view that compares a query with an entry, at SOURCE/compare/ID/PART/QUERY_PART. Part 0 is the whole.
import { get, plyAt } from "./api.js";
import { element, icon } from "./dom.js";
import { nameOf } from "./format.js";
import { createOverlay } from "./overlay.js";
import { current, link } from "./route.js";

// `source` is "entries/ID" or "uploads/ID", and `file` an upload's name.
export const comparing = (source, { id, part_number, query_part }, file) =>
  link([source, "compare", id, part_number ?? 0, query_part ?? 0].join("/"), { file });

export function compareView(path, lifetime) {
  const [kind, first, , second, part, query_part] = path.split("/"), { file } = current().parameters;
  const named = (id) => get(`entries/${id}`, {}, lifetime).then((entry) => nameOf(entry.path), () => "");
  const names = Promise.all([kind === "entries" ? named(first) : nameOf(file ?? "Your file"), named(second)])
    .then((files) => [query_part, part].map((number, side) => files[side] + (Number(number) ? `, part ${number}` : "")));
  const back = element("a.button", { href: link(`${kind}/${first}`, { file }) }, icon("search"), "Shapes like A");
  return {
    title: "Compare",
    root: element("div", {}, element("div.heading", {}, element("h1", {}, "Compare"), back),
      createOverlay(plyAt(`${kind}/${first}/overlay`, { with: second, part, query_part }), names, lifetime)),
  };
}
