// Calls to the server. Each failure is an Error whose message names the cure.

import { session } from "./session.js";

const UNREACHABLE = "The server cannot be reached. Check that it is still running, then try again.";

class Refusal extends Error {
  constructor({ message, code }, status) {
    super(message);
    Object.assign(this, { code, status });
  }
}

async function call(path, { headers, ...options } = {}) {
  const token = session.get("token");
  const authorization = token && { Authorization: `Bearer ${token}` };
  const response = await fetch(path, { ...options, headers: { ...headers, ...authorization } }).catch(lost);
  if (response.ok) return response;
  if (response.status === 401) dispatchEvent(new Event("locked"));
  const body = await response.json().catch(() => null);
  throw new Refusal(body?.error ?? { message: `The server answered ${response.status}. Try again.` }, response.status);
}

function lost() {
  throw new Refusal({ message: UNREACHABLE });
}

function send(route, body, { files = [], book, signal } = {}) {
  const form = new FormData();
  form.set("body", new Blob([JSON.stringify(body)]));
  for (const file of files) form.append("files", file);
  if (book) form.set("book", book);
  return call(`review/${route}`, { method: "POST", body: form, signal });
}

const json = async (response) => (await response).json();

export const info = () => json(call("info"));
export const opened = (book) => json(send("open", {}, { book }));
export const outlineOf = (name, files) => json(send("outline", { name }, { files }));
export const documentOf = (name, files, signal) => json(send("document", { name }, { files, signal }));
export const pictureOf = (name, files, page, signal) => json(send("picture", { name, page }, { files, signal }));

/** What was typed or selected, as the field holds it. */
export async function understood(typed) {
  const point = (1.5).toLocaleString().includes(",") ? "," : ".";
  const [headers, body] = [{ "Content-Type": "application/json" }, JSON.stringify({ ...typed, point })];
  return (await json(call("review/value", { method: "POST", headers, body }))).value;
}

export async function download(body, files, book) {
  const response = await send("download", body, { files, book });
  return { content: await response.blob(), lost: JSON.parse(response.headers.get("X-Lost")) };
}

/** A row of the review. `hear` gets each event before it. */
export async function answered(body, files, signal, hear) {
  for await (const [name, data] of events(await send("row", body, { files, signal }))) {
    if (name === "result") return data;
    if (name === "error") throw new Refusal(data.error);
    hear(data);
  }
  return lost();
}

// Not EventSource, which can neither post nor send a token.
async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (;;) {
    const { done, value } = await reader.read().catch(lost);
    if (done) return;
    const blocks = (rest + value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}
