// Reads the one form of PLY that the server writes: three shorts a vertex, and three corners a face.
const END = "end_header\n", VERTEX_BYTES = 6, FACE_BYTES = 13;

export function readPly(buffer) {
  const header = new TextDecoder("latin1").decode(buffer.slice(0, 512));
  const [vertexCount, faceCount] = [...header.matchAll(/^element \w+ (\d+)$/gm)].map((match) => Number(match[1]));
  const start = header.indexOf(END) + END.length, middle = start + vertexCount * VERTEX_BYTES;
  const faces = new DataView(buffer, middle), corners = new Uint32Array(3 * faceCount);
  for (let i = 0; i < corners.length; i++)
    corners[i] = faces.getUint32(Math.floor(i / 3) * FACE_BYTES + 1 + 4 * (i % 3), true);
  return { vertices: new Int16Array(buffer.slice(start, middle)), corners };
}
