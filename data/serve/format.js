// Numbers and names as people read them.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });

export const brief = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export function byteCount(bytes) {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return power ? `${brief(bytes / 1000 ** power)} ${"kMGT"[power - 1]}B` : counted(bytes, "byte");
}

export const megabytes = (bytes) => `${rounded(bytes / 1e6)} MB`;
export const dimensions = (extent) => `${extent.map((side) => rounded(Number(side.toFixed(3)))).join(" × ")} mm`;
export const volume = (cubicMm) =>
  cubicMm < 1e3 ? `${rounded(cubicMm)} mm³` : cubicMm < 1e9 ? `${rounded(cubicMm / 1e3)} cm³` : `${rounded(cubicMm / 1e9)} m³`;
export const day = (seconds) => new Date(1000 * seconds).toLocaleDateString("en", { dateStyle: "medium" });

// A part has a name, or else only its number.
export const partName = (part) => (typeof part === "number" ? `Part ${part}` : visible(part));

// Spells out control characters, and the marks that would reorder a name.
export function visible(text) {
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escape);
}

export const nameOf = (path) => visible(path.slice(path.lastIndexOf("/") + 1));
export const folderOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 1));
export const sentence = (text) => `${text[0].toUpperCase()}${visible(text.slice(1))}.`;
