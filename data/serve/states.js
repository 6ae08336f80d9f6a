// What the page shows while there is nothing else to show, and its passing messages.
import { byId, element, icon } from "./dom.js";
import { sentence } from "./format.js";

export function empty(symbol, title, text, ...rest) {
  return element("div.state", {}, element("span.badge", {}, icon(symbol)), element("h2", {}, title),
    element("p", {}, text), rest);
}

export function busy(title, ...rest) {
  return element("div.state.busy", { role: "status" }, element("span.spinner"), element("h2", {}, title), rest);
}

export function failed(title, error, ...rest) {
  const state = empty("warning", title, sentence(error.message), rest);
  state.classList.add("failed");
  state.setAttribute("role", "alert");
  return state;
}

let toastTimer;

export function toast(text) {
  const box = byId("toast");
  (document.querySelector("dialog[open]") ?? document.body).append(box); // a dialog covers all else
  box.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), 2500);
}
