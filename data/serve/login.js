// Asks for the token. It travels in a header, once; the server answers with a cookie.
import { send } from "./api.js";
import { element } from "./dom.js";
import { sentence } from "./format.js";
import { empty } from "./states.js";

export function loginView(onEntered) {
  const token = element("input", { type: "password", required: "", placeholder: " ", autocomplete: "current-password" });
  const complaint = element("p.wrong", { role: "alert" });

  async function onsubmit(event) {
    event.preventDefault();
    try {
      const typed = token.value.trim().replace(/[^ -~]/g, " "); // a header takes ASCII only
      await send("session", { method: "POST", headers: { Authorization: `Bearer ${typed}` } });
      onEntered();
    } catch (error) {
      complaint.textContent = error.status === 401 ? "That is not the token." : sentence(error.message);
      token.select();
    }
  }

  return empty("lock", "This collection needs a token", "Whoever started the server has it.",
    element("form", { onsubmit }, element("label", {}, "Token", token), element("button.button.primary", {}, "Log in"),
      complaint));
}

export async function logOut() {
  await send("session", { method: "DELETE" }).catch(() => null);
  location.reload();
}
