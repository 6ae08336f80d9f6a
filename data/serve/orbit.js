// Moves a camera around the origin by mouse, touch and keyboard.
const RADIANS_A_PIXEL = 0.01, KEY_PIXELS = 15;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const ZOOM_KEYS = { "+": 1.2, "=": 1.2, "-": 1 / 1.2 };

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export function orbit(surface, onChange) {
  const home = { azimuth: 0, elevation: 0, zoom: 1 }, camera = { ...home }, pointers = new Map();

  function turn(x, y) {
    camera.azimuth -= x * RADIANS_A_PIXEL;
    camera.elevation = clamp(camera.elevation + y * RADIANS_A_PIXEL, -Math.PI / 2, Math.PI / 2);
    onChange();
  }
  function zoom(factor) {
    camera.zoom = clamp(camera.zoom * factor, 0.4, 12);
    onChange();
  }
  function reset() {
    Object.assign(camera, home);
    onChange();
  }
  // In degrees. A view that the reader has turned stays, as long as its home does.
  function setHome(degrees) {
    const [azimuth, elevation] = degrees.map((angle) => (angle * Math.PI) / 180);
    if (azimuth === home.azimuth && elevation === home.elevation) return;
    Object.assign(home, { azimuth, elevation });
    reset();
  }
  function spread() {
    const [a, b] = pointers.values();
    return Math.max(Math.hypot(a.clientX - b.clientX, a.clientY - b.clientY), 1);
  }

  surface.onpointerdown = (event) => {
    surface.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, event);
  };
  surface.onpointerup = surface.onpointercancel = (event) => pointers.delete(event.pointerId);
  surface.onpointermove = (event) => {
    const last = pointers.get(event.pointerId);
    if (!last) return;
    const before = pointers.size > 1 && spread();
    pointers.set(event.pointerId, event);
    if (before) zoom(spread() / before);
    else turn(event.clientX - last.clientX, event.clientY - last.clientY);
  };
  surface.ondblclick = reset;
  surface.onwheel = (event) => {
    event.preventDefault();
    zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.04 : 0.0015)));
  };
  surface.onkeydown = (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (ARROWS[event.key]) turn(...ARROWS[event.key].map((sign) => sign * KEY_PIXELS));
    else if (ZOOM_KEYS[event.key]) zoom(ZOOM_KEYS[event.key]);
    else if (event.key === "0" || event.key === "Home") reset();
    else return;
    event.preventDefault();
  };
  return { camera, reset, setHome };
}
