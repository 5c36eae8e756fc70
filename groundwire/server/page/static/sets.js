// Sets of fields: those to start from, and a person's own.

import { $, fill, h } from "./dom.js";
import { saveAs } from "./downloads.js";
import { schemaInForm, showFields, showSchema } from "./fields.js";
import * as store from "./store.js";

const field = (name, type, description, parts) => ({ name, type, description, parts });
const ITEMS = [
  field("description", "Text"),
  field("quantity", "Number"),
  field("amount", "Number", "The line's total"),
];

const STARTING = {
  Invoice: [
    field("invoice number", "Text"),
    field("invoice date", "Date"),
    field("due date", "Date"),
    field("seller", "Text", "The company that sends the invoice"),
    field("buyer", "Text", "Who is billed"),
    field("tax", "Number", "The amount of VAT or sales tax"),
    field("total", "Number", "The total amount due"),
    field("items", "List of rows", "The goods or services that are billed", ITEMS),
  ],
  Receipt: [
    field("company", "Text", "The name of the shop or company"),
    field("address", "Text", "The shop's address"),
    field("date", "Date"),
    field("total", "Number", "The total amount paid"),
  ],
  Contract: [
    field("parties", "List"),
    field("effective date", "Date"),
    field("term", "Text"),
    field("notice period", "Text", "How much notice is needed to end the agreement?"),
    field("governing law", "Text"),
  ],
  Paper: [
    field("title", "Text", "The title of the paper"),
    field("authors", "List", "Who wrote the paper?"),
    field("year", "Whole number", "The year of publication"),
    field("method", "Text", "What method or study design was used?"),
    field("sample size", "Whole number", "How many participants or samples were studied?"),
    field("main finding", "Text", "What is the main result?"),
  ],
};

let saved = [];

export async function listSets(chosen = $("sets").value) {
  saved = await store.sets();
  const group = (label, kind, names) =>
    names.length > 0 &&
    h(
      "optgroup",
      { label },
      names.map((name) => h("option", { value: `${kind}:${name}` }, name)),
    );
  const own = group(
    "Your own",
    "own",
    saved.map(({ name }) => name),
  );
  fill(
    $("sets"),
    h("option", { value: "" }, "Start from a set…"),
    own,
    group("To start from", "starting", Object.keys(STARTING)),
  );
  $("sets").value = chosen;
  $("sets").value ||= "";
  $("forget").hidden = !ownSet();
}

const ownSet = () => saved.find(({ name }) => `own:${name}` === $("sets").value);

export function useSet() {
  const fields = STARTING[$("sets").value.replace(/^starting:/, "")];
  if (fields) showFields({ fields });
  else if (ownSet()) showSchema(ownSet().schema);
  $("forget").hidden = !ownSet();
}

export async function saveSet() {
  const schema = someSchema();
  const name = prompt("A name for this set of fields", ownSet()?.name ?? "")?.trim();
  const isTaken = name !== ownSet()?.name && saved.some((set) => set.name === name);
  if (!name || (isTaken && !confirm(`Replace your set “${name}”?`))) return;
  await store.saveSet({ name, schema });
  await listSets(`own:${name}`);
}

export async function forgetSet() {
  if (!confirm(`Delete your set “${ownSet().name}”?`)) return;
  await store.removeSet(ownSet().name);
  await listSets("");
  $("sets").focus();
}

export function exportSet() {
  saveAs(new Blob([someSchema()]), $("sets").value.replace(/^\w+:/, "") || "fields", "json");
}

function someSchema() {
  const schema = schemaInForm();
  if (!schema) throw new Error("There are no fields yet. Add one first.");
  return schema;
}
