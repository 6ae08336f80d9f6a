// Says what an index lacks for a search, with the command that adds it.
import { index } from "./api.js";
import { element } from "./dom.js";
import { counted, number, visible } from "./format.js";

const LACKING = {
  scans: ["This index was not made for scans.", "It finds them better after"],
  words: ["Only names were searched.", "Shapes are also found by their looks after"],
  photos: ["This index was not made to find the very part in a photo.", "It can after"],
};

export const notice = (strong, ...rest) => element("p.notice", {}, element("strong", {}, `${strong} `), rest);

const forShell = (word) => (/^[\p{L}\p{N}_.,+@:-]+$/u.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

// Sides are made only for the folders that a run names.
const commandFor = (space) => element("code", {},
  `shapeseek index ${space === "scans" ? "FOLDER " : ""}--with ${space} -o ${forShell(visible(index.name))}`);

function unfinished(space) {
  const missing = index.missing[space];
  return notice(`The search by ${space} is incomplete.`,
    `It has yet to see ${missing ? `${counted(missing, "shape")} of ${number(index.entries)}` : "some shapes"}. `,
    "Unless indexing is under way, go on with ", commandFor(space));
}

export function spaceNotices({ lacks = [], incomplete = [], query }) {
  const wording = (space) => (space === "words" && query.photo ? ["This index was not made to tell kinds of things in a photo.", "It can after"] : LACKING[space]);
  return [lacks.map((space) => notice(wording(space)[0], `${wording(space)[1]} `, commandFor(space))), incomplete.map(unfinished)];
}
