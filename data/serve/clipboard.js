// Copies a path.
import { element } from "./dom.js";
import { toast } from "./states.js";

// Browsers offer navigator.clipboard only on loopback and over TLS.
function copyBySelecting(text) {
  const focused = document.activeElement;
  const field = element("textarea.offstage", { readonly: "" }, text);
  (document.querySelector("dialog[open]") ?? document.body).append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  focused?.focus();
  if (!copied) throw new Error("not copied");
}

export async function copyPath(path) {
  try {
    await (navigator.clipboard ? navigator.clipboard.writeText(path) : copyBySelecting(path));
    toast("Path copied");
  } catch {
    toast("The browser did not allow copying");
  }
}
