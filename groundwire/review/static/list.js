// One answer, or the turns of a conversation: a line for each field, and for each statement of prose.

import { cellBadge, claimBadge, heldIn, isRows, rowsTable, valueIn, worded } from "./cells.js";
import { fill, h } from "./dom.js";
import { notesOn } from "./notes.js";

export class List {
  #lines = new Map(); // Each button, with its place.

  constructor(review, choose) {
    Object.assign(this, { review, choose, element: h("div.turns", { onkeydown: (event) => this.#move(event) }) });
  }

  draw() {
    this.#lines.clear();
    fill(
      this.element,
      this.review.rows.map((row) => this.#turn(row)),
    );
  }

  update() {
    this.draw();
  }

  places() {
    return [...this.#lines.values()];
  }

  mark(place, isToReveal) {
    const alike = [...this.#lines].filter(([, each]) => each.row === place?.row && each.cell === place.cell);
    const [chosen] = alike.find(([, each]) => each.claim === place.claim) ?? alike[0] ?? [];
    this.current = chosen ?? this.#lines.keys().next().value;
    for (const line of this.#lines.keys()) {
      line.tabIndex = line === this.current ? 0 : -1;
      line.ariaCurrent = line === chosen ? "true" : null;
    }
    if (isToReveal) chosen?.scrollIntoView({ block: "nearest" });
  }

  focus() {
    this.current?.focus({ preventScroll: true });
  }

  #turn(row) {
    const items = row.cells.flatMap((cell) => this.#itemsOf(row, cell));
    const asked = row.question && h("h3.asked", { dir: "auto" }, row.question);
    return h("div.turn", asked, items.length > 0 && h(`ul.${row.status}`, items), notesOn(row, true));
  }

  #itemsOf(row, cell) {
    const isWhole = row.cells.length === 1 && cell.column === "answer";
    const value = heldIn(cell);
    if (isWhole && !cell.decision && cell.claims?.length && cell.claims.every(({ part }) => !part.includes(","))) {
      return cell.claims.map((claim) => {
        const said = h(claim.withheld ? "del.value" : "span.value", { dir: "auto" }, worded(claim.value));
        return h("li", this.#line({ row, cell, claim }, said, claimBadge(claim)));
      });
    }
    const label = !isWhole && h("span.label", cell.column);
    const line = this.#line({ row, cell }, label, valueIn(cell), cellBadge(cell));
    return cell.claims || worded(value) ? h("li", line, isRows(value) && rowsTable(value)) : [];
  }

  #line(place, ...children) {
    const line = h("button.choice", { type: "button", onclick: () => this.choose(place) }, children);
    this.#lines.set(line, place);
    return line;
  }

  #move(event) {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || !this.#lines.has(event.target)) return;
    event.preventDefault();
    const lines = [...this.#lines.keys()];
    lines[lines.indexOf(event.target) + step]?.click();
  }
}
