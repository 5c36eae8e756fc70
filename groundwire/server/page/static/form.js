// What is asked: the question, the files, and the fields as a small form or as a JSON Schema.

import { counted, fill, h } from "./review.js";

const MOST_FILES = 1000;
const nullable = (schema) => ({ anyOf: [schema, { type: "null" }] });
const TYPES = {
  Text: nullable({ type: "string" }),
  Number: nullable({ type: "number" }),
  "Whole number": nullable({ type: "integer" }),
  Date: nullable({ type: "string", format: "date" }),
  "Yes or no": nullable({ type: "boolean" }),
  List: { type: "array", items: { type: "string" } },
};

export const $ = (id) => document.getElementById(id);

let files = [];

/** Throws if it cannot be asked as it stands. The schema is text, as the server takes it. */
export function taskInForm(server) {
  const question = $("question").value.trim();
  const schema = $("schema").hidden ? schemaOfFields() : pastedSchema();
  if (!question && !(schema && (files.length || server?.docs))) {
    const cure = files.length ? "or add the fields to fill from the files" : "or drop in files and name their fields";
    throw wrong($("question"), `Type a question, ${cure}.`);
  }
  const together = files.length < 2 || $("together").checked;
  const most = together ? (server?.limits.files ?? MOST_FILES) : MOST_FILES;
  if (files.length > most) throw wrong($("picker"), `There are over ${counted(most, "file")}. Remove some.`);
  return { question, schema, groups: together ? [files] : files.map((file) => [file]) };
}

function wrong(control, message) {
  control.focus();
  return new Error(message);
}

function fields() {
  return [...$("fields").children].map((item) => {
    const [name, type, description] = [...item.querySelectorAll("input, select")].map((each) => each.value.trim());
    return { name, type, description };
  });
}

function schemaOfFields() {
  const properties = new Map();
  for (const [place, { name, type, description }] of fields().entries()) {
    const control = $("fields").children[place].firstChild;
    if (!name && description) throw wrong(control, "A field has no name. Give it one, or remove it.");
    if (properties.has(name)) throw wrong(control, `Two fields are named “${name}”. Rename one.`);
    if (name) properties.set(name, { ...TYPES[type], ...(description && { description }) });
  }
  const schema = { type: "object", properties: Object.fromEntries(properties), required: [...properties.keys()] };
  return properties.size ? JSON.stringify({ ...schema, additionalProperties: false }, null, 2) : "";
}

function pastedSchema() {
  const text = $("schema").value.trim();
  try {
    if (text) JSON.parse(text);
  } catch (error) {
    throw wrong($("schema"), `The schema is not JSON: ${error.message}. Mend it, or use the form.`);
  }
  return text;
}

function addField({ name = "", type = "Text", description = "" } = {}) {
  const options = Object.keys(TYPES).map((each) => h("option", { selected: each === type }, each));
  const onclick = () => {
    item.remove();
    $("add").focus();
    keepDraft();
  };
  const item = h(
    "li",
    null,
    h("input", { value: name, placeholder: "Name", "aria-label": "Field name" }),
    h("select", { "aria-label": "Field type" }, options),
    h("input", { value: description, placeholder: "Description (optional)", "aria-label": "Field description" }),
    h("button.remove", { type: "button", "aria-label": "Remove this field", onclick }, "×"),
  );
  $("fields").append(item);
  return item;
}

function showSchema(pasting) {
  $("schema").hidden = !pasting;
  $("fields").hidden = $("add").hidden = pasting;
  $("switch").textContent = pasting ? "Use the form" : "Paste a JSON Schema";
}

function setFiles(now) {
  files = now;
  const item = (file) => {
    const onclick = () => {
      setFiles(files.filter((other) => other !== file));
      $("picker").focus();
    };
    const remove = h("button.remove", { type: "button", "aria-label": `Remove ${file.name}`, onclick }, "×");
    return h("li", null, h("bdi", null, file.name), remove);
  };
  const clear = h("li", null, h("button.link", { type: "button", onclick: () => setFiles([]) }, `Remove all ${files.length}`));
  fill($("files"), files.length > 5 && clear, files.map(item));
  $("joining").hidden = files.length < 2;
  $("source").hidden = files.length > 0;
  $("go").textContent = files.length ? `Read ${counted(files.length, "file")}` : "Ask";
}

function addFiles(added) {
  const identity = (file) => `${file.name} ${file.size} ${file.lastModified}`;
  setFiles([...new Map([...files, ...added].map((file) => [identity(file), file])).values()]);
}

/** A dropped file, or all that are in a dropped folder but the hidden ones. */
async function filesIn(entry) {
  if (entry.isFile) return [await new Promise(entry.file.bind(entry))];
  const reader = entry.createReader();
  const found = [];
  for (let some; (some = await new Promise(reader.readEntries.bind(reader))).length; ) {
    for (const each of some) if (!/^(\.|~\$)/.test(each.name)) found.push(...(await filesIn(each)));
  }
  return found.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
}

function keepDraft() {
  const draft = { question: $("question").value, schema: $("schema").value, pasting: !$("schema").hidden };
  sessionStorage.setItem("draft", JSON.stringify({ ...draft, fields: fields() }));
}

export function setUpForm() {
  const draft = JSON.parse(sessionStorage.getItem("draft")) ?? { question: "", schema: "", fields: [] };
  [$("question").value, $("schema").value] = [draft.question, draft.schema];
  draft.fields.forEach(addField);
  showSchema(Boolean(draft.pasting));

  $("task").oninput = keepDraft;
  $("add").onclick = () => addField().firstChild.focus();
  $("switch").onclick = () => {
    showSchema($("schema").hidden);
    keepDraft();
  };
  $("question").onkeydown = (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    $("go").click();
  };
  $("picker").onchange = () => {
    addFiles($("picker").files);
    $("picker").value = "";
  };
  document.ondragover = document.ondragleave = document.ondrop = async (event) => {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    document.body.classList.toggle("dropping", event.type === "dragover");
    if (event.type !== "drop") return;
    const items = [...event.dataTransfer.items].filter((item) => item.kind === "file");
    const found = items.map((item) => (item.webkitGetAsEntry() ? filesIn(item.webkitGetAsEntry()) : item.getAsFile()));
    addFiles((await Promise.all(found)).flat());
  };
}
