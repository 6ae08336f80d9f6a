// The one box to search in: it takes words, a file or a photo. The shape or photo in view stands in it as a
// chip, and words then add to it.
import { index } from "./api.js";
import { byId, element, fill, tool } from "./dom.js";
import { adjusted, current, go, link } from "./route.js";

const form = byId("ask"), input = byId("words"), chip = byId("subject");
let shown = "";

// Words that were typed and not yet searched for go with the next file.
export const unsentWords = () => (input.value === shown ? "" : input.value.trim());

function search() {
  const text = input.value.trim(), { path, parameters } = current();
  if (!chip.hidden || (text && path === "search")) go(adjusted({ text, k: null }));
  else go(link(text ? "search" : "", { text, folder: parameters.folder }));
}

function dropSubject() {
  showSubject();
  if (input.value.trim()) search();
  input.focus();
}

export function showSubject(name) {
  const kinds = index.photos ? "Words, a file or a photo" : "Words or a file";
  chip.hidden = !name;
  input.placeholder = name ? "Add words" : kinds;
  fill(chip, name && [element("bdi", {}, name), tool("close", "Search without it", dropSubject, `Search without ${name}`)]);
}

export function showWords(text = "") {
  input.value = shown = text;
}

export function acceptWords() {
  form.onsubmit = (event) => {
    event.preventDefault();
    if (matchMedia("(pointer: coarse)").matches) input.blur(); // the keyboard would hide the results
    search();
  };
  input.onkeydown = (event) => {
    if (event.key === "Backspace" && !event.repeat && !input.value && !chip.hidden) dropSubject();
  };
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.closest("input, dialog")) return;
    event.preventDefault();
    input.focus();
    input.select();
  });
}
