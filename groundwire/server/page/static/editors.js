// Controls for a value of any shape. Each is an `element`, and a `read` that gives what was typed.

import { isRecord, worded } from "./cells.js";
import { button, fill, h } from "./dom.js";

const HINTS = {
  number: "Type a number, or select it in the document",
  integer: "Type a whole number, or select it in the document",
  date: "Type a date, such as 14 March 2031, or select it",
  text: "Type the value, or select it in the document",
};

/** `way` leads to it within the cell's value. Each control has its own in `data-way`. */
export function editorFor(shape, value, label, way = []) {
  if (shape.item) return listEditor(shape.item, value, label, way);
  if (shape.parts) return recordEditor(shape.parts, value, label, way);
  const choices = shape.kind === "boolean" ? ["yes", "no"] : shape.choices;
  const text = worded(value);
  let element = h("input", { type: "text", dir: "auto", value: text, placeholder: !way.length && HINTS[shape.kind] });
  if (shape.kind === "prose" || text.includes("\n")) element = h("textarea", { dir: "auto", rows: 2 }, text);
  if (choices) {
    const options = [...new Set(["", ...choices, text])].map((each) => h("option", { selected: each === text }, each));
    element = h("select", options);
  }
  [element.ariaLabel, element.dataset.way] = [label, way];
  // What is nested too deeply for controls of its own stays as it is, unless it is typed over.
  return { element, read: () => (element.value === text && typeof value === "object" ? value : element.value) };
}

function recordEditor(parts, value, label, way) {
  const { editors, read } = partsOf(parts, value, label, way);
  const named = editors.map(([name, each]) => [h("span.faint", name), each.element]);
  return { element: h("div.record", named), read };
}

function partsOf(parts, value, label, way) {
  const given = isRecord(value) ? value : {};
  const editorOf = (name, shape) => editorFor(shape, given[name], `${label}, ${name}`, [...way, name]);
  const editors = parts.map(([name, shape]) => [name, editorOf(name, shape)]);
  const typed = () => Object.fromEntries(editors.map(([name, each]) => [name, each.read()]));
  return { editors, read: () => ({ ...given, ...typed() }) };
}

/** A table, with a column for each part of an item. */
function listEditor(shape, value, label, way) {
  const [body, readers] = [h("tbody"), new WeakMap()];
  let count = 0;
  const line = (item) => {
    const [own, name] = [[...way, count], `Item ${++count}`];
    const whole = shape.parts ? partsOf(shape.parts, item, name, own) : editorFor(shape, item, name, own);
    const remove = () => {
      adding.focus();
      element.remove();
    };
    const controls = whole.editors?.map(([, each]) => each.element) ?? [whole.element];
    controls.push(button("×", remove, { class: "remove", "aria-label": `Remove ${name.toLowerCase()}` }));
    const cells = controls.map((control) => h("td", control));
    const element = h("tr", cells);
    readers.set(element, whole.read);
    return element;
  };
  const add = () => body.appendChild(line()).querySelector("input, select, textarea");
  const adding = button(shape.parts ? "+ Add a row" : "+ Add an item", () => add()?.focus(), { class: "link" });
  const headings = shape.parts?.map(([name]) => h("th", name));
  fill(body, [value ?? []].flat().map(line));
  const table = h("div.rows", h("table", headings && h("thead", h("tr", headings, h("td"))), body));
  const element = h("div.list", { role: "group", "aria-label": label }, table, adding);
  return { element, add, read: () => [...body.children].map((each) => readers.get(each)()) };
}
