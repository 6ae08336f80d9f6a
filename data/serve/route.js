// Keeps what the page shows in the address, as #/PATH?PARAMETERS, so that back, forward and bookmarks work.
import { withQuery } from "./api.js";

let onChange;

export function current() {
  const [path, query] = location.hash.replace(/^#\/?/, "").split("?");
  return { path, parameters: Object.fromEntries(new URLSearchParams(query)) };
}

export const link = (path, parameters = {}) => `#/${withQuery(path, parameters)}`;

// The present address with some parameters changed.
export function adjusted(changes) {
  const { path, parameters } = current();
  return link(path, { ...parameters, ...changes });
}

// `state` stays with the step in the history.
export function go(address, { replace = false, state = {} } = {}) {
  if (replace) {
    history.replaceState({ ...history.state, ...state }, "", address);
  } else {
    history.replaceState({ ...history.state, scroll: scrollY }, "");
    history.pushState(state, "", address);
  }
  onChange(replace ? null : 0);
}

// `listener` gets the place to scroll to once it has drawn, or null to stay.
export function follow(listener) {
  onChange = listener;
  history.scrollRestoration = "manual";
  addEventListener("popstate", () => onChange(history.state?.scroll ?? 0));
  addEventListener("click", (event) => {
    const anchor = event.target.closest("a[href^='#/']");
    if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(anchor.getAttribute("href"));
  });
}
