// The fields' part of the form: a line for each, or a JSON Schema as text.

import { $, button, fill, h } from "./dom.js";
import { CHOICE, fieldsOf, isSame, OTHER, ROWS, schemaOf, TYPES } from "./schemas.js";

const readers = new WeakMap(); // For each line, what reads its field.
let source = ""; // The schema that the lines were made from, as text.

export function wrong(control, message) {
  control.focus();
  return new Error(message);
}

/** As text, or empty if there are no fields. Throws if it cannot be asked as it stands. */
export function schemaInForm() {
  if (!$("schema").hidden) return pasted();
  const fields = fieldsIn($("fields"), true);
  if (!fields.length) return "";
  const frame = source ? JSON.parse(source) : undefined;
  const schema = schemaOf(fields, frame);
  const isUnchanged = frame && isSame(Object.entries(schema.properties), Object.entries(frame.properties));
  return isUnchanged ? source : JSON.stringify(schema, null, 2);
}

export function showSchema(text) {
  const fields = text ? fieldsOf(JSON.parse(text)) : [];
  showFields({ fields: fields ?? [], source: fields ? text : "", pasted: fields ? null : text });
}

/** As they stand, right or wrong. */
export function draftOfFields() {
  return { fields: fieldsIn($("fields")), source, pasted: $("schema").hidden ? null : $("schema").value };
}

export function showFields({ fields, source: text = "", pasted = null }) {
  source = text;
  fill(
    $("fields"),
    fields.map((field) => lineOf(field)),
  );
  $("schema").value = pasted ?? "";
  $("schema").hidden = pasted === null;
  $("fields").hidden = $("add").hidden = pasted !== null;
  $("switch").textContent = pasted === null ? "Edit as JSON" : "Use the form";
}

function pasted() {
  const text = $("schema").value.trim();
  try {
    if (text) JSON.parse(text);
  } catch (error) {
    throw wrong($("schema"), `The schema is not JSON: ${error.message}. Mend it, or empty it.`);
  }
  return text;
}

function fieldsIn(list, isStrict) {
  const fields = new Map();
  for (const line of list.children) {
    const field = readers.get(line)(isStrict);
    const fault = isStrict && faultIn(field, fields);
    if (fault) throw wrong(line.firstChild, fault);
    if (field.name || !isStrict) fields.set(isStrict ? field.name : line, field);
  }
  return [...fields.values()];
}

function faultIn({ name, type, description, choices, parts }, others) {
  if (!name) return description && "A field has no name. Give it one, or remove it.";
  if (others.has(name)) return `Two fields are named “${name}”. Rename one.`;
  if (type === CHOICE && !choices.length) return `Give the choices of “${name}”, with commas between them.`;
  return type === ROWS && !parts.length && `Give the rows of “${name}” at least one column.`;
}

function lineOf({ name = "", type = "Text", description = "", choices = [], parts = [], definition }, noun = "Field") {
  const input = (value, placeholder, label) => h("input", { value, placeholder, "aria-label": `${noun} ${label}` });
  const types = [
    ...TYPES.filter((each) => noun === "Field" || each !== ROWS || each === type),
    type === OTHER && OTHER,
  ];
  const options = types.filter(Boolean).map((each) => h("option", { selected: each === type }, each));
  const [named, typed] = [input(name, "Name", "name"), h("select", { "aria-label": `${noun} type` }, options)];
  const described = input(description, "Description (optional)", "description");
  const listed = input(choices.join(", "), "Choices, with commas between them", "choices");
  const columns = h(
    "ul",
    parts.map((part) => lineOf(part, "Column")),
  );
  const inner = h(
    "div.columns",
    columns,
    button("+ Add a column", () => addLine(columns, "Column")),
  );
  const remove = () => {
    const list = line.parentElement;
    line.remove();
    list.nextElementSibling.focus();
    list.dispatchEvent(new Event("input", { bubbles: true }));
  };
  const removing = button("×", remove, { class: "remove", "aria-label": `Remove this ${noun.toLowerCase()}` });
  const line = h("li", named, typed, removing, described, listed, inner);
  typed.onchange = () => {
    [listed.hidden, inner.hidden] = [typed.value !== CHOICE, typed.value !== ROWS];
  };
  typed.onchange();
  readers.set(line, (isStrict) => ({
    name: named.value.trim(),
    type: typed.value,
    description: described.value.trim(),
    choices: [...new Set(listed.value.split(",").map((each) => each.trim()))].filter(Boolean),
    parts: inner.hidden ? [] : fieldsIn(columns, isStrict),
    definition,
  }));
  return line;
}

function addLine(list, noun) {
  list.appendChild(lineOf({}, noun)).firstChild.focus();
}

/** Throws as `schemaInForm` does. */
export function switchForm() {
  const text = schemaInForm();
  if ($("schema").hidden) return showFields({ fields: [], pasted: text });
  showSchema(text);
  if (!$("schema").hidden) throw wrong($("schema"), "This schema has no fields for the form to show. Empty it first.");
}

$("add").onclick = () => addLine($("fields"));
