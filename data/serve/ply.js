// Reads the one form of PLY that ssk_subject_ply() and ssk_comparison_ply() write: three shorts a vertex, perhaps with
// a distance, and three corners a face.
const END = "end_header\n", FACE_BYTES = 13;

// `notes` has the words of each comment by its first. A layer is a range of vertices and one of faces.
export function readPly(buffer) {
  const header = new TextDecoder("latin1").decode(buffer.slice(0, 1024)).split(END)[0];
  const [vertexCount, faceCount] = [...header.matchAll(/^element \w+ (\d+)$/gm)].map((match) => Number(match[1]));
  const notes = Object.fromEntries([...header.matchAll(/^comment (\w+) (.*)$/gm)].map(([, key, words]) => [key, words.split(" ")]));
  const measured = header.includes("float distance"), vertexBytes = measured ? 10 : 6;
  const body = new DataView(buffer, header.length + END.length);
  const vertices = new Int16Array(3 * vertexCount), distances = new Float32Array(vertexCount);
  for (let v = 0; v < vertexCount; v++) {
    for (let axis = 0; axis < 3; axis++) vertices[3 * v + axis] = body.getInt16(v * vertexBytes + 2 * axis, true);
    if (measured) distances[v] = body.getFloat32(v * vertexBytes + 6, true);
  }
  const corners = new Uint32Array(3 * faceCount);
  for (let i = 0; i < corners.length; i++)
    corners[i] = body.getUint32(vertexCount * vertexBytes + Math.floor(i / 3) * FACE_BYTES + 1 + 4 * (i % 3), true);
  const [vertex, face] = notes.second?.map(Number) ?? [vertexCount, faceCount];
  const layers = [{ firstVertex: 0, vertices: vertex, firstFace: 0, faces: face },
    { firstVertex: vertex, vertices: vertexCount - vertex, firstFace: face, faces: faceCount - face }];
  return { vertices, distances, corners, layers, notes, measured };
}
