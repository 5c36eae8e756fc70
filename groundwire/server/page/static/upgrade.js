// The store's format, and the way to it from version 1.

import { isRecord, worded } from "./cells.js";

export const VERSION = 2;

export function upgrade(transaction, from) {
  const make = (name, keyPath) => transaction.db.createObjectStore(name, { keyPath });
  if (from < 1) {
    make("runs", "id");
    make("rows", ["run", "place"]);
  }
  const decisions = make("decisions", ["run", "place", "field"]);
  make("files");
  make("sets", "name");

  // Version 1 had only the rows that had ended, with their corrections in them, and no files.
  const [runs, rows] = ["runs", "rows"].map((name) => transaction.objectStore(name));
  const convert = ({ names, ...about }, saved) => {
    const isTalk = !names[0] && Boolean(about.question);
    runs.put({ ...about, isTalk, naming: [isTalk ? "question" : "file"], question: isTalk ? "" : about.question });
    for (const [place, name] of names.entries()) {
      const blank = { run: about.id, place, names: name ? [name] : [], status: "pending", cells: [] };
      const { result, cells, ...row } = saved.find((each) => each.place === place) ?? blank;
      for (const { column: field, correction: value } of cells) {
        if (value !== undefined) decisions.put({ run: about.id, place, field, decision: { kind: "edited", value } });
      }
      const outcome = result && `{"key":"","seconds":0,"result":${result}}`;
      const question = isTalk ? about.question : undefined;
      const files = names.length > 1 ? [name] : name.split(", ").filter(Boolean);
      rows.put({ ...row, cells: cells.map(asItIsNow), outcome, answers: about.schema || null, question, files });
    }
  };
  runs.getAll().onsuccess = ({ target: { result: found } }) => {
    for (const about of found) {
      const own = IDBKeyRange.bound([about.id, 0], [about.id, Infinity]);
      rows.getAll(own).onsuccess = ({ target }) => convert(about, target.result);
    }
  };
}

function asItIsNow({ correction: _, ...cell }) {
  const isMissing = cell.claims?.length === 0 && !worded(cell.value);
  return { ...cell, mark: isMissing ? "missing" : cell.mark, shape: shapeOf(cell.value) };
}

function shapeOf(value) {
  if (Array.isArray(value)) return { kind: "list", item: shapeOf(value[0]) };
  if (!isRecord(value)) return { kind: "text" };
  return { kind: "record", parts: Object.entries(value).map(([name, part]) => [name, shapeOf(part)]) };
}
