// Talks to the server. Addresses are relative, so that a proxy can put the page under any path.

export class Refusal extends Error {
  constructor(status, message) {
    super(message || (status ? `the server answered with status ${status}` : "the server cannot be reached"));
    this.status = status;
  }
}

export function withQuery(path, parameters) {
  const given = Object.entries(parameters).filter(([, value]) => value !== "" && value != null);
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export async function send(path, options) {
  const response = await fetch(`api/${path}`, options).catch((error) => {
    throw error.name === "AbortError" ? error : new Refusal(0);
  });
  if (response.ok) return response;
  if (response.status === 401 && path !== "session") dispatchEvent(new Event("locked"));
  throw new Refusal(response.status, (await response.json().catch(() => null))?.error);
}

export async function get(path, parameters, signal) {
  return (await send(withQuery(path, parameters), { signal })).json();
}

// For a viewer to call.
export const plyAt = (path, parameters = {}) => async (signal) =>
  (await send(withQuery(path, parameters), { signal })).arrayBuffer();

// fetch() cannot tell how much has been sent.
export function upload(file, camera, signal, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", withQuery("api/uploads", { name: file.name, camera }));
    request.responseType = "json";
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onload = request.onerror = () =>
      request.status === 200 ? resolve(request.response) : reject(new Refusal(request.status, request.response?.error));
    request.onabort = () => reject(signal.reason);
    signal.addEventListener("abort", () => request.abort());
    request.send(file);
  });
}

// What the server last said of its index.
export const index = {};
