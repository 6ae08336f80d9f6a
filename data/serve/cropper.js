// A photo with a box round the part. The box is [left, top, right, bottom], in shares of the photo. The server
// draws the photo, so it is upright as the search sees it, and HEIC shows in any browser.
import { element } from "./dom.js";

const SMALLEST = 0.03, STEP = 0.02, KEYS_MS = 400, TAP_PIXELS = 6;
const MIDDLE = [0.25, 0.25, 0.75, 0.75];
const CORNERS = [[0, 1], [2, 1], [0, 3], [2, 3]]; // the places in a box of each one's x and y
const ARROWS = { ArrowLeft: [-STEP, 0], ArrowRight: [STEP, 0], ArrowUp: [0, -STEP], ArrowDown: [0, STEP] };

const within = (value, low, high) => Math.min(Math.max(value, low), high);

function between(from, to) {
  const [[left, right], [top, bottom]] = [0, 1].map((axis) => {
    const low = within(Math.min(from[axis], to[axis]), 0, 1 - SMALLEST);
    return [low, within(Math.max(from[axis], to[axis]), low + SMALLEST, 1)];
  });
  return [left, top, right, bottom];
}

function moved(box, by) {
  const shift = by.map((each, axis) => within(each, -box[axis], 1 - box[axis + 2]));
  return box.map((side, place) => side + shift[place % 2]);
}

// `onChange` gets the box as the argument of a search, or null. show() takes the same.
export function createCropper(address, onChange) {
  const image = element("img.photo", { src: address, alt: "Your photo", draggable: "false" });
  const corners = CORNERS.map(() => element("i"));
  const frame = element("div.frame", { tabindex: 0, role: "application", "aria-roledescription": "box", hidden: "",
    "aria-label": "The box round the part. The arrow keys move it, with Shift they resize it, and Delete removes it." }, corners);
  const sheet = element("div.sheet", {}, image, element("div.shade", {}, element("div")), frame);
  const button = element("button.button", { type: "button" });
  let box = null, drag, timer;

  function draw(next) {
    box = next;
    frame.hidden = sheet.querySelector(".shade").hidden = !box;
    button.textContent = box ? "Use the whole photo" : "Mark the part";
    if (box) sheet.style.setProperty("--box", [box[1], 1 - box[2], 1 - box[3], box[0]].map((side) => `${100 * side}%`).join(" "));
  }

  function report() {
    clearTimeout(timer);
    timer = null;
    if (sheet.isConnected) onChange(box && box.map((side) => Number(side.toFixed(4))).join());
  }

  function placeOf({ clientX, clientY }) {
    const { left, top, width, height } = image.getBoundingClientRect();
    return [(clientX - left) / width, (clientY - top) / height];
  }

  // A drag moves a corner, moves the box, or draws a new one.
  sheet.onpointerdown = (event) => {
    if (!event.isPrimary || event.button || !image.naturalWidth) return;
    const start = placeOf(event), before = box, corner = CORNERS[corners.indexOf(event.target)];
    const shift = (place) => place.map((each, axis) => each - start[axis]);
    const follow = corner ? (place) => between(corner.map((side) => before[side ^ 2]), shift(place).map((by, axis) => before[corner[axis]] + by))
      : event.target === frame ? (place) => moved(before, shift(place)) : (place) => between(start, place);
    drag = { follow, before, pressed: event };
    sheet.setPointerCapture(event.pointerId);
  };
  sheet.onpointermove = (event) => {
    if (event.pointerId !== drag?.pressed.pointerId) return;
    const distance = Math.hypot(event.clientX - drag.pressed.clientX, event.clientY - drag.pressed.clientY);
    if (box !== drag.before || distance > TAP_PIXELS) draw(drag.follow(placeOf(event)));
  };
  sheet.onpointerup = sheet.onpointercancel = (event) => {
    if (event.pointerId !== drag?.pressed.pointerId) return;
    const { before } = drag;
    drag = null;
    if (event.type === "pointercancel") draw(before);
    else if (box !== before) report();
  };

  function toggle() {
    draw(box ? null : MIDDLE);
    (box ? frame : button).focus();
    report();
  }

  button.onclick = toggle;
  frame.onkeydown = (event) => {
    const by = ARROWS[event.key];
    if (event.key === "Delete" || event.key === "Backspace") toggle();
    if (!by || event.altKey || event.metaKey) return;
    event.preventDefault();
    const corner = by.map((each, axis) => Math.max(box[axis + 2] + each, box[axis]));
    draw(event.shiftKey ? between(box, corner) : moved(box, by));
    clearTimeout(timer);
    timer = setTimeout(report, KEYS_MS);
  };

  function show(text = "") {
    const sides = text.split(",").map(Number);
    if (!drag && !timer) draw(sides.length === 4 && sides.every((side) => side >= 0 && side <= 1) ? sides : null);
  }

  return { root: element("div.cropper", {}, sheet), button, show };
}
