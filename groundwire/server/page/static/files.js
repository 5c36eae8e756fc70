// The files' part of the form. An entry has a `name`, and its `file` until the job has taken that in.

import { $, button, fill, h } from "./dom.js";

let entries = [];
let job = null;

export const filesInForm = () => entries;

export function showFiles(shown) {
  job = shown;
  setFiles((job?.fileNames ?? []).map((name) => ({ name })));
}

function setFiles(now) {
  entries = now;
  const keep = (kept) => () => {
    setFiles(entries.filter(kept));
    $("picker").focus();
  };
  const item = (entry) => {
    const remove = button(
      "×",
      keep((each) => each !== entry),
      { class: "remove", "aria-label": `Remove ${entry.name}` },
    );
    return h("li", h("bdi", entry.name), remove);
  };
  const clear = h(
    "li",
    button(
      `Remove all ${entries.length}`,
      keep(() => false),
      { class: "link" },
    ),
  );
  fill($("files"), entries.length > 5 && clear, entries.map(item));
  $("files").dispatchEvent(new Event("input", { bubbles: true }));
}

/** A file takes the place of one of its name only if that is missing or failed. Else it is another. */
async function addFiles(added) {
  const now = [...entries];
  const byName = Map.groupBy(now, ({ name }) => name.split("/").at(-1));
  for (const file of added) {
    const alike = byName.get(file.name) ?? [];
    if (await isAmong(alike, file)) continue;
    const [wanted, ...others] = alike.filter(isWanted);
    if (wanted && !others.length) {
      await job.addFile(wanted.name, file);
      job.onchange();
    } else {
      const taken = (name) => now.some((each) => each.name === name);
      let name = file.name;
      for (let number = 2; taken(name); number++) name = file.name.replace(/(\.[^.]*)?$/, ` (${number})$1`);
      now.push({ name, file });
      byName.set(file.name, [...alike, now.at(-1)]);
    }
  }
  setFiles(now);
}

function isWanted({ name, file }) {
  return !file && (!job.has(name) || job.rows.some((row) => row.error && !row.outcome && row.files.includes(name)));
}

async function isAmong(alike, file) {
  for (const entry of alike) {
    const other = entry.file ?? (await job.file(entry.name));
    if (other?.size !== file.size) continue;
    const [ours, theirs] = await Promise.all(
      [file, other].map(async (each) => new Uint8Array(await each.arrayBuffer())),
    );
    if (ours.every((byte, at) => byte === theirs[at])) return true;
  }
  return false;
}

/** A dropped file, or all that are in a dropped folder but the hidden ones. */
async function filesIn(entry) {
  if (entry.isFile) return [await new Promise(entry.file.bind(entry))];
  const [reader, found] = [entry.createReader(), []];
  for (;;) {
    const some = await new Promise(reader.readEntries.bind(reader));
    if (!some.length) return found.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    for (const each of some) if (!/^(\.|~\$)/.test(each.name)) found.push(...(await filesIn(each)));
  }
}

$("picker").onchange = () => {
  addFiles([...$("picker").files]);
  $("picker").value = "";
};

document.ondragover =
  document.ondragleave =
  document.ondrop =
    async (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      document.body.classList.toggle("dropping", event.type === "dragover");
      if (event.type !== "drop") return;
      const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
      const found = items.map((item) =>
        item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : item.getAsFile(),
      );
      addFiles((await Promise.all(found)).flat());
    };
