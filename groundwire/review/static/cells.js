// A cell: what it holds, how it is marked, and whether a person has yet to look at it.

import { counted, h } from "./dom.js";

const TO_CHECK = ["withheld", "doubtful", "missing"];
const WORDS = { missing: "not found", absent: "confirmed absent", selected: "selected by hand" };

export function worded(value) {
  if (value == null) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(worded).join("; ");
  if (typeof value !== "object") return String(value);
  const parts = Object.entries(value).filter(([, part]) => part != null);
  return parts.map(([name, part]) => `${name}: ${worded(part)}`).join(", ");
}

export const heldIn = (cell) => (cell.decision ? cell.decision.value : cell.value);
export const isToCheck = (cell) => TO_CHECK.includes(markOf(cell));
export const isRecord = (value) => Boolean(value) && typeof value === "object" && !Array.isArray(value);
export const isRows = (value) => Array.isArray(value) && value.some(isRecord);

export function markOf({ decision, mark }) {
  if (!decision) return mark;
  return ["edited", "selected"].includes(decision.kind) ? "edited" : "confirmed";
}

/** The claim that gives a cell its mark. */
export function weakest(cell) {
  const claims = (cell.claims ?? []).filter((claim) => (claim.mark ?? null) === (cell.mark ?? null));
  return claims.sort((a, b) => (a.confidence ?? 0) - (b.confidence ?? 0))[0];
}

export const badge = (kind, words = WORDS[kind] ?? kind) => h(`span.badge.${kind}`, words);

/** A word as well as a colour: what became of a claim, and how sure that is. */
export function claimBadge({ mark, verdict, confidence, rivals }) {
  const isNamed = verdict === "disputed" || (mark === "doubtful" && verdict !== "supported");
  // Rounded down, or a value would pass for certain, or for sure enough, that is not.
  const sure = confidence == null || verdict === "disputed" ? "" : ` ${Math.floor(100 * confidence + 1e-9)}%`;
  const others = rivals?.length ? `, ${counted(rivals.length, "rival")}` : "";
  return badge(mark ?? verdict, `${isNamed ? verdict : (mark ?? verdict)}${sure}${others}`);
}

export function cellBadge(cell) {
  const { decision } = cell;
  if (decision) return badge(markOf(cell), WORDS[decision.kind] ?? decision.kind);
  const claim = weakest(cell);
  return claim ? claimBadge(claim) : cell.mark && badge(cell.mark);
}

/** What it holds and, struck out, what is withheld from it. */
export function valueIn(cell) {
  const value = heldIn(cell);
  if (isRows(value)) return h("span.value", counted(value.length, "row"));
  const withheld = cell.decision ? [] : (cell.claims ?? []).filter((claim) => claim.withheld);
  const struck = withheld.map((claim, at) => [(at || worded(value)) && " ", h("del", worded(claim.value))]);
  return h("span.value", { dir: "auto" }, worded(value), struck);
}

export function rowsTable(rows) {
  const names = [...new Set(rows.filter(isRecord).flatMap(Object.keys))];
  const line = (row) =>
    h(
      "tr",
      names.map((name) => h("td", { dir: "auto" }, worded(row?.[name]))),
    );
  const head = h(
    "tr",
    names.map((name) => h("th", { scope: "col" }, name)),
  );
  return h("div.rows", { tabindex: 0 }, h("table", h("thead", head), h("tbody", rows.map(line))));
}
