// What there is to say of a whole row.

import { isToCheck } from "./cells.js";
import { counted, h } from "./dom.js";

const MOST_UNREAD = 20;
const STATES = {
  pending: "This has not been answered yet.",
  stopped: "The run was stopped before this was answered.",
};
const WHY_EMPTY = {
  nothing_found: "No answer was found, as the search found nothing that bears on this. Other words may help.",
  declined: "No answer was found in what was read. The sources may still hold one: look, or ask in other words.",
  withheld: "Some values are withheld, as the sources were not found to support them.",
};

/** What follows an empty line is for whoever runs the server. */
export function note(kind, message) {
  const [plain, ...technical] = message.split("\n\n");
  const more = technical.length > 0 && h("details", h("summary", "Details"), technical.join("\n"));
  return h(`div.note.${kind}`, { role: kind === "failure" && "alert" }, plain, more);
}

export function notesOn(row, withSearch) {
  const isOpen = !row.cells.some((cell) => cell.decision) || row.cells.some(isToCheck);
  const found = [
    row.searched?.length && `Searched for ${row.searched.map((each) => `“${each}”`).join(", ")}`,
    row.retrieved && `Evidence from ${row.retrieved.slice(0, 16)} UTC`,
  ].filter(Boolean);
  return [
    row.error && note("failure", row.error),
    row.status === "working" && row.cells.length > 0 && h("p.faint.small", "Not checked yet."),
    STATES[row.status] && note("", STATES[row.status]),
    withSearch && row.status === "no_evidence" && isOpen && note("", WHY_EMPTY[row.reason] ?? WHY_EMPTY.declined),
    row.warnings?.map((warning) => note("warning", warning)),
    row.coverage && (withSearch || !row.coverage.complete) && coverageNote(row.coverage),
    withSearch && found.length > 0 && h("p.faint.small", found.join(" · ")),
  ];
}

function coverageNote({ words, complete, unread }) {
  const told = complete ? words : `${words} What was left unread may change the answer.`;
  const items = unread.slice(0, MOST_UNREAD).map(({ url, reason }) => h("li", h("bdi", url), `: ${reason}`));
  const more = unread.length > MOST_UNREAD && h("li", `and ${counted(unread.length - MOST_UNREAD, "other")}`);
  const which = h("details", h("summary", "Not read whole"), h("ul", items, more));
  return h(complete ? "div.coverage.faint.small" : "div.coverage.note.warning", told, items.length > 0 && which);
}
