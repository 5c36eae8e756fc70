// The review: values on one side, and on the other the chosen one's evidence.

import { badge, heldIn, isToCheck, markOf, worded } from "./cells.js";
import { button, counted, fill, h } from "./dom.js";
import { evidenceOf } from "./evidence.js";
import { Grid } from "./grid.js";
import { List } from "./list.js";
import { notesOn } from "./notes.js";
import { revealQuotes } from "./quotes.js";

const TALLIED = ["supported", "unchecked", "doubtful", "withheld", "missing", "confirmed", "edited"];
const FINISHED = ["answered", "no_evidence"];

export class ReviewView {
  chosen = null;

  /** With a `desk`, cells can be decided and the whole document is shown. */
  constructor(root, review, desk) {
    Object.assign(this, { review, desk, isTable: review.naming.length > 0 });
    this.values = new (this.isTable ? Grid : List)(review, (place) => this.choose(place));
    this.summary = h("div.summary");
    this.left = h("strong.left", { role: "status" });
    this.next = button("Next to check", () => this.#nextToCheck(), { "aria-keyshortcuts": "N", title: "N" });
    this.filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter rows" });
    this.doubtfulFirst = h("input", { type: "checkbox" });
    this.filter.oninput = this.doubtfulFirst.onchange = () => this.#draw();
    const sorting = this.isTable && h("label", this.doubtfulFirst, "Doubtful first");
    const tools = h("div.tools", this.isTable && review.rows.length > 8 && this.filter, sorting, this.left, this.next);

    this.heading = h("h3", { dir: "auto" });
    this.grounds = h("div.about", { tabindex: 0, role: "group", "aria-label": "Quotes" });
    const header = h(
      "header",
      this.heading,
      button("Close", () => this.#close(), { class: "close" }),
    );
    const verdict = h("div.verdict", header, this.grounds, desk?.form);
    this.evidence = h("section.evidence", { "aria-label": "Evidence" }, verdict, desk?.viewer.element);
    const panes = h("div.panes", h("div.values", this.values.element), this.evidence);
    const onkeydown = (event) => this.#press(event);
    const bar = h("div.bar", this.summary, tools);
    fill(root, h(`div.review.${this.isTable ? "many" : "one"}`, { onkeydown }, bar, panes));
    this.#draw();
  }

  /** Shows what has changed in one row. */
  update(row) {
    const hadFocus = this.values.element.contains(document.activeElement);
    this.values.update(row);
    this.#settle(this.chosen?.row === row);
    if (hadFocus) this.values.focus();
  }

  choose(place, takesFocus = true) {
    this.chosen = place;
    this.evidence.classList.toggle("open", takesFocus);
    this.values.mark(place, true);
    this.#showEvidence();
    if (takesFocus) this.values.focus();
  }

  #draw() {
    const wanted = this.filter.value.trim().toLowerCase();
    const text = (row) => [...row.names, row.status, ...row.cells.map(heldIn).map(worded)].join("\n");
    const rows = this.review.rows.filter((row) => !wanted || text(row).toLowerCase().includes(wanted));
    const doubts = new Map(rows.map((row) => [row, row.cells.filter(isToCheck).length]));
    this.values.draw(this.doubtfulFirst.checked ? rows.sort((a, b) => doubts.get(b) - doubts.get(a)) : rows);
    this.#settle(false);
  }

  #settle(hasChanged) {
    this.#sumUp();
    if (!this.chosen) {
      this.chosen = this.values.places().find(({ cell }) => cell.claims) ?? null;
      this.#showEvidence();
    } else if (hasChanged) {
      const { row, cell: before, claim } = this.chosen;
      const cell = row.cells.find((each) => each.column === before?.column);
      this.chosen = { row, cell, claim: cell?.claims?.includes(claim) && !cell.decision ? claim : undefined };
      this.#showEvidence();
    }
    this.values.mark(this.chosen);
  }

  #sumUp() {
    const { rows } = this.review;
    const cells = rows.flatMap((row) => row.cells);
    const kinds = Object.groupBy(cells, (cell) => markOf(cell) ?? cell.claims?.[0]?.verdict);
    const tally = (kind, count) => count > 0 && h("span", badge(kind), ` ${count.toLocaleString("en")}`);
    fill(
      this.summary,
      this.isTable && h("strong", counted(rows.length, "row")),
      TALLIED.map((kind) => tally(kind, kinds[kind]?.length)),
      tally("failed", rows.filter((row) => row.error).length),
    );
    const left = cells.filter(isToCheck).length;
    const unanswered = rows.filter((row) => !FINISHED.includes(row.status)).length;
    const rest = unanswered ? `, but ${counted(unanswered, "row")} unanswered` : "";
    const words = left ? `${left.toLocaleString("en")} left to check` : `Nothing left to check${rest}`;
    if (this.left.textContent !== words) fill(this.left, words);
    this.left.hidden = !left && unanswered === rows.length;
    this.next.hidden = !left;
  }

  #nextToCheck() {
    const isOpen = ({ cell, claim }) => isToCheck(cell) && (!claim || claim.mark);
    if (this.filter.value && !this.values.places().some(isOpen)) {
      this.filter.value = "";
      this.#draw();
    }
    const places = this.values.places();
    const at = places.findIndex(({ cell, claim }) => cell === this.chosen?.cell && claim === this.chosen.claim);
    const place = [...places.slice(at + 1), ...places.slice(0, at + 1)].find(isOpen);
    if (place) this.choose(place);
  }

  #showEvidence() {
    this.evidence.hidden = !this.chosen;
    if (!this.chosen) return;
    const { row, cell } = this.chosen;
    fill(this.heading, [row.names.join(", "), cell?.column].filter(Boolean).join(" · "));
    const evidence = cell && evidenceOf(this.chosen, row.pictures ?? this.review.pictures, this.desk);
    fill(this.grounds, evidence, this.isTable && notesOn(row, !cell));
    this.desk?.show(this.chosen);
    revealQuotes(this.grounds);
    const open = !cell?.decision && this.grounds.querySelector("details.claim[open]");
    this.grounds.scrollTop = open ? open.offsetTop : 0;
  }

  #close() {
    this.evidence.classList.remove("open");
    this.values.focus();
  }

  #press(event) {
    if (event.defaultPrevented) return;
    if (event.key === "Escape") return this.#close();
    if (event.target.matches("input, select, textarea") || event.altKey) return;
    if (event.key.toLowerCase() === "n" && !event.ctrlKey && !event.metaKey) return this.#nextToCheck();
    if (event.key === "Enter" && event.target.matches("table")) this.evidence.classList.add("open");
    this.desk?.press(event);
  }
}
