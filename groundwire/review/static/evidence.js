// All that is known of the chosen cell: a person's decision, each claim, and its rivals.

import { cellBadge, claimBadge, heldIn, isRows, markOf, rowsTable, valueIn, weakest, worded } from "./cells.js";
import { fill, h } from "./dom.js";
import { note } from "./notes.js";
import { figuresOf, revealQuotes, sourceName } from "./quotes.js";

const MOST_CLAIMS = 200;

/** `desk` is the page's, where a person can decide and sees the whole document. A report has none. */
export function evidenceOf({ row, cell, claim }, pictures, desk) {
  const figures = (quotes) => figuresOf(row, quotes, pictures, desk?.hasDocument(row, quotes[0]));
  const opened = claim ?? weakest(cell);
  const all = claim ? [claim] : (cell.claims ?? []);
  const claims = all.length > MOST_CLAIMS ? all.filter((each) => each.mark || each === opened) : all;

  const grounds = (each) => [
    each.reason && h(`p.note.${each.withheld ? "failure" : "warning"}`, each.reason),
    each.formula && h("p.formula", "Computed as ", h("code", each.formula)),
    each.verdict === "unsupported" && each.quotes.length > 0 && h("p.faint.small", "The nearest words found:"),
    figures(each.quotes),
    desk?.offer(row, cell, each),
    each.rivals?.map((rival) => {
      const said = h("p.said", h("span.faint", "Another source gives"), shown(rival));
      return h("div.rival", said, figures(rival.quotes), desk?.offer(row, cell, each, rival));
    }),
  ];

  // Its grounds are drawn only once it is opened, since a cell may hold a long list.
  const folded = (each) => {
    const isOpen = claims.length === 1 || each === opened;
    const inner = h("div.grounds", isOpen && grounds(each));
    const onclick = () => {
      if (!inner.hasChildNodes()) fill(inner, grounds(each));
      requestAnimationFrame(() => revealQuotes(inner));
      desk?.point(row, cell, each.quotes);
    };
    const part = each.part.includes(",") && h("span.faint", each.part.replace(/^,? /, ""));
    const isReplaced = cell.decision && !each.withheld && !worded(heldIn(cell)).includes(worded(each.value));
    const verdict = isReplaced ? h("span.badge", "replaced") : claimBadge(each);
    const said = h("summary.said", { onclick }, part, shown(each, isReplaced), verdict);
    return h("details.claim", { open: isOpen }, said, inner);
  };

  return [
    (cell.decision || !claims.length) && h("p.said", valueIn(cell), cellBadge(cell)),
    cell.decision?.quote && selection(cell.decision),
    !desk && isRows(heldIn(cell)) && rowsTable(heldIn(cell)),
    markOf(cell) === "missing" && lacking(cell.lack),
    claims.map(folded),
    claims.length < all.length && h("p.faint.small", `Of its ${all.length} values, only marked ones are listed.`),
  ];
}

function shown({ value, withheld }, isReplaced) {
  return h(withheld || isReplaced ? "del.value" : "span.value", { dir: "auto" }, worded(value));
}

function selection(place) {
  const words = h("blockquote", { dir: "auto", tabindex: 0 }, h("mark.quote", place.quote));
  return h("figure", sourceName(place), words);
}

function lacking(lack) {
  const likely = lack?.quote && [h("p.faint.small", "The closest wording:"), selection(lack)];
  return [note("", lack?.reason ?? "No value was found. The sources may still hold one."), likely];
}
