// Draws a mesh or a cloud that lies in the unit sphere, with WebGL 2.
const VERTEX_SHADER = `#version 300 es
layout(location = 0) in vec3 position;
uniform mat3 view;
uniform vec2 scale;
uniform float pointSize;
out vec3 seen;
void main() {
  seen = view * position;
  float w = 1.0 - seen.z / 6.0;
  gl_Position = vec4(seen.xy * scale, -0.8 * seen.z, w);
  gl_PointSize = pointSize / w;
}`;

// A face's normal comes from the screen, so faces that are wound the wrong way are lit like the others.
const FRAGMENT_SHADER = `#version 300 es
precision highp float;
uniform bool cloud;
in vec3 seen;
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
  colour = vec4(mix(vec3(0.15, 0.25, 0.47), vec3(0.66, 0.78, 0.98), clamp(light, 0.0, 1.0)), 1.0);
}`;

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
  let program, shape, released;

  function load(loaded) {
    shape = loaded;
    if (!shape) return;
    gl.bufferData(gl.ARRAY_BUFFER, shape.vertices, gl.STATIC_DRAW);
    gl.bufferData(gl.ELEMENT_ARRAY_BUFFER, shape.corners, gl.STATIC_DRAW);
  }

  function prepare() {
    program = compile(gl);
    for (const target of [gl.ARRAY_BUFFER, gl.ELEMENT_ARRAY_BUFFER]) gl.bindBuffer(target, gl.createBuffer());
    gl.vertexAttribPointer(0, 3, gl.SHORT, true, 0, 0);
    gl.enableVertexAttribArray(0);
    gl.enable(gl.DEPTH_TEST);
    load(shape);
  }

  function draw(camera) {
    const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.round(side * devicePixelRatio));
    if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    if (!shape) return;
    const uniform = (name) => gl.getUniformLocation(program, name);
    const diameter = 0.86 * camera.zoom * Math.min(width, height), points = shape.vertices.length / 3;
    gl.uniformMatrix3fv(uniform("view"), true, viewMatrix(camera));
    gl.uniform2f(uniform("scale"), diameter / width, diameter / height);
    gl.uniform1f(uniform("pointSize"), Math.max(diameter * Math.min(0.7 / Math.sqrt(points), 0.014), 1.5));
    gl.uniform1i(uniform("cloud"), !shape.corners.length);
    if (shape.corners.length) gl.drawElements(gl.TRIANGLES, shape.corners.length, gl.UNSIGNED_INT, 0);
    else gl.drawArrays(gl.POINTS, 0, points);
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
