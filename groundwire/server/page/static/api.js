// Calls to the server. Each failure is an Error whose message names the cure.

const UNREACHABLE = "The server cannot be reached. Check that it is still running, then try again.";

export class Refusal extends Error {
  constructor(message, status) {
    super(message);
    this.status = status;
  }
}

async function call(path, { headers, ...options } = {}) {
  const token = sessionStorage.getItem("token");
  const authorization = token && { Authorization: `Bearer ${token}` };
  const response = await fetch(path, { ...options, headers: { ...headers, ...authorization } }).catch(lost);
  if (response.ok) return response;
  const body = await response.json().catch(() => null);
  throw new Refusal(body?.error?.message ?? `The server answered ${response.status}. Try again.`, response.status);
}

function lost() {
  throw new Refusal(UNREACHABLE);
}

export async function info() {
  return (await call("info")).json();
}

export async function table(body) {
  const headers = { "Content-Type": "application/json" };
  return (await call("table", { method: "POST", headers, body: JSON.stringify(body) })).blob();
}

/** A row of the review. `hear` gets each event before it. */
export async function review({ question, schema }, files, signal, hear) {
  const body = new FormData();
  if (question) body.set("question", question);
  if (schema) body.set("schema", schema);
  for (const file of files) {
    await file.slice(0, 1).arrayBuffer().catch(() => {
      throw new Refusal(`${file.name} has been changed or moved since it was added. Add it again.`);
    });
    body.append("files", file);
  }
  for await (const [name, data] of events(await call("review", { method: "POST", body, signal }))) {
    if (name === "result") return data;
    if (name === "error") throw new Refusal(data.error.message);
    hear(data);
  }
  return lost();
}

// Not EventSource, which can neither post nor send a token.
async function* events(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let read; !(read = await reader.read().catch(lost)).done; ) {
    const blocks = (rest + read.value).split("\n\n");
    rest = blocks.pop();
    for (const block of blocks) {
      const [, name, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (name) yield [name, JSON.parse(data)];
    }
  }
}
