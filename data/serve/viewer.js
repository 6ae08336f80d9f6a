// A box in which a shape can be turned.
import { element, tool } from "./dom.js";
import { orbit } from "./orbit.js";
import { createPainter } from "./painter.js";
import { readPly } from "./ply.js";
import { failed } from "./states.js";

// Browsers allow only a few WebGL contexts, so the end of `lifetime` gives this one back.
export function createViewer(lifetime) {
  const canvas = element("canvas", {
    tabindex: 0, role: "application",
    "aria-label": "3D view. The arrow keys turn the shape, plus and minus zoom, and 0 resets.",
  });
  const painter = createPainter(canvas);
  let frame, loading, style = {};
  const redraw = () => {
    frame ||= requestAnimationFrame(() => {
      frame = 0;
      painter?.draw(camera, style);
    });
  };
  const { camera, reset, setHome } = orbit(canvas, redraw);
  const message = element("div");
  const root = element("div.viewer", {}, canvas, element("span.hint", {}, "Drag to turn"),
    tool("reset", "Reset the view", reset), message);
  const sizes = new ResizeObserver(redraw);
  sizes.observe(canvas);
  canvas.addEventListener("webglcontextrestored", redraw);
  lifetime?.addEventListener("abort", () => {
    loading?.abort();
    sizes.disconnect();
    painter?.release();
  });

  // `fetchPly(signal)` gives the bytes. Returns the shape's notes, unless it could not be shown.
  async function show(fetchPly) {
    loading?.abort();
    const { signal } = (loading = new AbortController());
    message.replaceChildren(element("div.state.busy", {}, element("span.spinner")));
    painter?.load(null);
    redraw();
    try {
      if (!painter) throw new Error("this browser has WebGL 2 turned off");
      const shape = readPly(await fetchPly(signal));
      if (signal.aborted) return;
      painter.load(shape);
      setHome(shape.notes.view);
      message.replaceChildren();
      redraw();
      return shape.notes;
    } catch (error) {
      if (!signal.aborted) message.replaceChildren(failed("No 3D view", error));
    }
  }

  function restyle(changes) {
    style = { ...style, ...changes };
    redraw();
  }

  return { root, show, reset, restyle };
}
