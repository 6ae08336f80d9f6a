// Draws meshes and clouds that lie in the unit sphere, with WebGL 2: a shape, a part marked on it, or two compared.
const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
layout(location = 1) in float apart;
uniform mat3 view;
uniform vec2 scale;
uniform float pointSize, nearer;
out vec3 seen;
out float gap;
void main() {
  gap = apart;
  seen = view * position;
  float w = 1.0 - seen.z / 6.0;
  gl_Position = vec4(seen.xy * scale, -0.8 * seen.z - nearer, w);
  gl_PointSize = pointSize / w;
}`;

// A face's normal comes from the screen, so faces that are wound the wrong way are lit like the others.
const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform bool cloud;
uniform vec3 darkest, lightest, ramp[3];
uniform float reach, opacity; // distances have colours up to reach, unless that is 0
in vec3 seen;
in float gap;
out vec4 colour;
void main() {
  float light;
  if (cloud) {
    if (length(gl_PointCoord - 0.5) > 0.5) discard;
    light = 0.5 + 0.55 * seen.z;
  } else {
    vec3 normal = normalize(cross(dFdx(seen), dFdy(seen)));
    light = 0.3 * abs(normal.z) + 0.7 * max(dot(normal, normalize(vec3(-0.4, 0.6, 0.7))), 0.0);
  }
  light = clamp(light, 0.0, 1.0);
  colour = vec4(mix(darkest, lightest, light), opacity);
  if (reach > 0.0) {
    float heat = 2.0 * clamp(gap / reach, 0.0, 1.0);
    colour.rgb = mix(mix(ramp[0], ramp[1], min(heat, 1.0)), ramp[2], max(heat - 1.0, 0.0)) * (0.5 + 0.55 * light);
  }
}`;

// Red, green and blue from 0 to 255: the shades of a shape and of what is marked, and each layer's distances.
const SHADES = [[[38, 64, 120], [168, 199, 250]], [[133, 56, 5], [255, 179, 77]]];
export const RAMPS = [[[206, 211, 219], [56, 189, 248], [37, 60, 220]], [[206, 211, 219], [251, 191, 36], [220, 38, 38]]];
const HIDDEN_OPACITY = 0.35, MARK_NEARER = 0.003;

// The rows are right, up, and toward the eye.
function viewMatrix({ azimuth, elevation }) {
  const x = Math.cos(azimuth), y = Math.sin(azimuth), level = Math.cos(elevation), rise = Math.sin(elevation);
  return [-y, x, 0, -rise * x, -rise * y, level, level * x, level * y, rise];
}

function compile(gl) {
  const program = gl.createProgram();
  for (const [kind, source] of [[gl.VERTEX_SHADER, VERTEX_SHADER], [gl.FRAGMENT_SHADER, FRAGMENT_SHADER]]) {
    const shader = gl.createShader(kind);
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  gl.useProgram(program);
  return program;
}

// Null where the browser has no WebGL 2.
export function createPainter(canvas) {
  const gl = canvas.getContext("webgl2");
  if (!gl) return null;
  let program, buffers, shape, released;

  function load(loaded) {
    shape = loaded;
    if (!shape) return;
    for (const [place, data] of [shape.vertices, shape.distances].entries()) {
      gl.bindBuffer(gl.ARRAY_BUFFER, buffers[place]);
      gl.bufferData(gl.ARRAY_BUFFER, data, gl.STATIC_DRAW);
      gl.vertexAttribPointer(place, place ? 1 : 3, place ? gl.FLOAT : gl.SHORT, !place, 0, 0);
      gl.enableVertexAttribArray(place);
    }
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, shape.corners, gl.STATIC_DRAW);
  }

  function prepare() {
    program = compile(gl);
    buffers = [gl.createBuffer(), gl.createBuffer()];
    gl.bindBuffer(gl.ELEMENT_ARRAY_BUFFER, gl.createBuffer());
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFuncSeparate(gl.SRC_ALPHA, gl.ONE_MINUS_SRC_ALPHA, gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    load(shape);
  }

  const uniform = (name) => gl.getUniformLocation(program, name);
  const setColours = (name, colours) => gl.uniform3fv(uniform(name), colours.flat().map((value) => value / 255));

  // With `hidden`, draws only what lies behind the rest, and faintly.
  function drawLayer(place, diameter, hidden) {
    const { firstVertex, vertices, firstFace, faces } = shape.layers[place];
    if (!vertices) return;
    setColours("darkest", SHADES[place][0]);
    setColours("lightest", SHADES[place][1]);
    setColours("ramp", RAMPS[place]);
    gl.uniform1f(uniform("nearer"), place && !shape.measured ? MARK_NEARER : 0);
    gl.uniform1f(uniform("opacity"), hidden ? HIDDEN_OPACITY : 1);
    gl.uniform1f(uniform("pointSize"), Math.max(diameter * Math.min(0.7 / Math.sqrt(vertices), 0.014), 1.5));
    gl.uniform1i(uniform("cloud"), !faces);
    gl.depthFunc(hidden ? gl.GREATER : gl.LESS);
    gl.depthMask(!hidden);
    if (faces) gl.drawElements(gl.TRIANGLES, 3 * faces, gl.UNSIGNED_INT, 12 * firstFace);
    else gl.drawArrays(gl.POINTS, firstVertex, vertices);
    gl.depthMask(true);
  }

  // `only` is the one layer to draw, and `reach` the distance that has the strongest colour.
  function draw(camera, { only, reach = 0 }) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (!shape) return;
    const diameter = 0.86 * camera.zoom * Math.min(width, height);
    gl.uniformMatrix3fv(uniform("view"), true, viewMatrix(camera));
    gl.uniform2f(uniform("scale"), diameter / width, diameter / height);
    gl.uniform1f(uniform("reach"), reach);
    if (only !== 1) drawLayer(0, diameter, false);
    if (!shape.measured) drawLayer(1, diameter, true);
    if (only !== 0) drawLayer(1, diameter, false);
  }

  function release() {
    released = true;
    gl.getExtension("WEBGL_lose_context")?.loseContext();
  }

  // Phones take the context from a page in the background, and give it back on request.
  canvas.addEventListener("webglcontextlost", (event) => released || event.preventDefault());
  canvas.addEventListener("webglcontextrestored", prepare);
  prepare();
  return { load, draw, release };
}
