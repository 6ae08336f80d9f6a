// Numbers and names as people read them.

export const number = (value) => value.toLocaleString("en");
export const counted = (count, one, many = `${one}s`) => `${number(count)} ${count === 1 ? one : many}`;
export const rounded = (value) => value.toLocaleString("en", { maximumSignificantDigits: 4 });

export const megabytes = (bytes) => `${rounded(bytes / 1e6)} MB`;

// Spells out control characters, and the marks that would reorder a name.
export function visible(text) {
  const escape = (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cc}\u2028-\u202e\u2066-\u2069]/gu, escape);
}

export const nameOf = (path) => visible(path.slice(path.lastIndexOf("/") + 1));
export const folderOf = (path) => path.slice(0, Math.max(path.lastIndexOf("/"), 1));
export const sentence = (text) => `${text[0].toUpperCase()}${visible(text.slice(1))}.`;
