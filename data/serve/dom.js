// Builds elements. Strings only ever become text nodes or attribute values, so a file's name cannot be markup.

// element("a.button", {href, onclick}, ...children) leaves out attributes and children that are false or null.
export function element(selector, attributes = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = document.createElement(tag);
  made.classList.add(...classes);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") made[name] = value;
    else if (value !== false && value != null) made.setAttribute(name, value);
  }
  return fill(made, ...children);
}

export function fill(parent, ...children) {
  parent.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return parent;
}

export function icon(name) {
  const [svg, use] = ["svg", "use"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.classList.add("icon");
  svg.setAttribute("aria-hidden", "true");
  use.setAttribute("href", `#icon-${name}`);
  return fill(svg, use);
}

// A button that shows only an icon.
export function tool(name, label, onclick, spoken = label) {
  return element("button.tool", { type: "button", title: label, "aria-label": spoken, onclick }, icon(name));
}

// Rows of [term, text]. Those that are false are left out.
export function facts(rows) {
  return element("dl", {}, rows.filter(Boolean).map(([term, text]) => [element("dt", {}, term), element("dd", {}, text)]));
}

export const byId = (id) => document.getElementById(id);
