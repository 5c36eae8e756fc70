// Controls for a value of any shape. Each is an `element`, and a `read` that gives what was typed.

import { isRecord, worded } from "./cells.js";
import { button, fill, h } from "./dom.js";

const HINTS = { number: "A number", integer: "A whole number", date: "A date, such as 14 March 2031" };

export function editorFor(shape, value, label) {
  if (shape.item) return listEditor(shape.item, value, label);
  if (shape.parts) return recordEditor(shape.parts, value, label);
  const choices = shape.kind === "boolean" ? ["yes", "no"] : shape.choices;
  const text = worded(value);
  let element = h("input", { type: "text", dir: "auto", value: text, placeholder: HINTS[shape.kind] });
  if (shape.kind === "prose" || text.includes("\n")) element = h("textarea", { dir: "auto", rows: 2 }, text);
  if (choices) {
    const options = [...new Set(["", ...choices, text])].map((each) => h("option", { selected: each === text }, each));
    element = h("select", null, options);
  }
  element.ariaLabel = label;
  // What is nested too deeply for controls of its own stays as it is, unless it is typed over.
  return { element, read: () => (element.value === text && typeof value === "object" ? value : element.value) };
}

function recordEditor(parts, value, label) {
  const inner = partsOf(parts, value, label);
  const element = h(
    "div.record",
    null,
    inner.editors.map(([name, each]) => [h("span.faint", null, name), each.element]),
  );
  return { element, read: inner.read };
}

function partsOf(parts, value, label) {
  const given = isRecord(value) ? value : {};
  const editors = parts.map(([name, shape]) => [name, editorFor(shape, given[name], `${label}, ${name}`)]);
  return {
    editors,
    read: () => ({ ...given, ...Object.fromEntries(editors.map(([name, each]) => [name, each.read()])) }),
  };
}

/** A table, with a column for each part of an item. */
function listEditor(shape, value, label) {
  const [body, readers] = [h("tbody"), new WeakMap()];
  let count = 0;
  const line = (item) => {
    const name = `Item ${++count}`;
    const whole = shape.parts ? partsOf(shape.parts, item, name) : editorFor(shape, item, name);
    const remove = () => {
      adding.focus();
      element.remove();
    };
    const controls = whole.editors?.map(([, each]) => each.element) ?? [whole.element];
    controls.push(button("×", remove, { class: "remove", "aria-label": `Remove ${name.toLowerCase()}` }));
    const element = h(
      "tr",
      null,
      controls.map((control) => h("td", null, control)),
    );
    readers.set(element, whole.read);
    return element;
  };
  const add = () => body.appendChild(line()).querySelector("input, select, textarea");
  const adding = button(shape.parts ? "+ Add a row" : "+ Add an item", () => add()?.focus(), { class: "link" });
  const head =
    shape.parts &&
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        shape.parts.map(([name]) => h("th", null, name)),
        h("td"),
      ),
    );
  fill(body, [value ?? []].flat().map(line));
  const table = h("div.rows", null, h("table", null, head, body));
  const element = h("div.list", { role: "group", "aria-label": label }, table, adding);
  return { element, add, read: () => [...body.children].map((each) => readers.get(each)()) };
}
