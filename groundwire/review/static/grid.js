// Many rows as a table. Only those in sight are drawn, so the table itself holds the focus.

import { badge, cellBadge, markOf, valueIn } from "./cells.js";
import { counted, fill, h } from "./dom.js";

const ROW_PIXELS = 68; // As in the stylesheet.
const ROWS_BEYOND = 6;
const STEPS = {
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};
const ROW_STATES = { no_evidence: "no answer", pending: "not read yet" };

export class Grid {
  #drawn = new Map();
  #chosen = null;
  #rows = [];
  #columns = [];

  constructor(review, choose) {
    Object.assign(this, { review, choose, head: h("thead"), body: h("tbody") });
    const attributes = { role: "grid", tabindex: 0, "aria-label": "Values", onkeydown: (event) => this.#move(event) };
    this.table = h("table", attributes, this.head, this.body);
    this.none = h("p.faint.none", "There is no such row.");
    this.element = h("div.scroller", { onscroll: () => this.#drawInSight() }, this.table, this.none);
  }

  draw(rows) {
    [this.#rows, this.#columns] = [rows, this.#allColumns()];
    const names = [this.review.naming.join(", "), ...this.#columns];
    fill(
      this.head,
      h(
        "tr",
        { "aria-rowindex": 1 },
        names.map((name) => h("th", { scope: "col", title: name }, name)),
      ),
    );
    this.table.ariaRowCount = rows.length + 1;
    this.table.style.minWidth = `${150 * names.length}px`;
    this.none.hidden = rows.length > 0;
    this.#drawn.clear();
    this.#drawInSight(true);
  }

  update(row) {
    if (`${this.#allColumns()}` !== `${this.#columns}`) this.draw(this.#rows);
    else if (this.#drawn.delete(row)) this.#drawInSight(true);
  }

  places() {
    return this.#rows.flatMap((row) => row.cells.map((cell) => ({ row, cell })));
  }

  mark(place, isToReveal) {
    this.#chosen = place;
    if (isToReveal) {
      const top = this.#rows.indexOf(place.row) * ROW_PIXELS;
      const lowest = top + ROW_PIXELS + this.head.offsetHeight - this.element.clientHeight;
      this.element.scrollTop = Math.min(top, Math.max(lowest, this.element.scrollTop));
      this.#drawInSight();
    }
    const element = this.#markChosen();
    if (isToReveal) element?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }

  focus() {
    this.table.focus({ preventScroll: true });
  }

  #allColumns() {
    const columns = new Set();
    for (const row of this.review.rows) for (const cell of row.cells) columns.add(cell.column);
    return [...columns];
  }

  #drawInSight(hasChanged) {
    const count = Math.ceil(innerHeight / ROW_PIXELS) + 2 * ROWS_BEYOND;
    const above = Math.floor(this.element.scrollTop / ROW_PIXELS) - ROWS_BEYOND;
    const first = Math.max(0, Math.min(above, this.#rows.length - count));
    const rows = this.#rows.slice(first, first + count);
    if (!hasChanged && rows.length === this.#drawn.size && rows.every((row) => this.#drawn.has(row))) return;
    this.#drawn = new Map(rows.map((row, at) => [row, this.#drawn.get(row) ?? this.#line(row, first + at)]));
    const lines = [...this.#drawn.values()];
    // Lines that stay are not moved, or each would be laid out again.
    for (const line of [...this.body.children]) if (!lines.includes(line)) line.remove();
    for (const [at, line] of lines.entries()) {
      if (this.body.children[at] !== line) this.body.insertBefore(line, this.body.children[at] ?? null);
    }
    this.body.style.setProperty("--above", `${first * ROW_PIXELS}px`);
    this.body.style.setProperty("--below", `${(this.#rows.length - first - rows.length) * ROW_PIXELS}px`);
    this.#markChosen();
  }

  #markChosen() {
    const before = this.body.querySelector("[aria-selected]");
    for (const name of ["aria-selected", "id"]) before?.removeAttribute(name);
    const now = this.#drawn.get(this.#chosen?.row)?.children[this.#columnOf(this.#chosen)];
    if (now) Object.assign(now, { ariaSelected: "true", id: `cell-${performance.now()}` });
    if (now) this.table.setAttribute("aria-activedescendant", now.id);
    else this.table.removeAttribute("aria-activedescendant");
    return now;
  }

  #columnOf(place) {
    return 1 + this.#columns.indexOf(place?.cell?.column);
  }

  #placeAt(row, column) {
    return { row, cell: row.cells.find((cell) => cell.column === this.#columns[column - 1]) };
  }

  #line(row, number) {
    const state = row.status !== "answered" && badge(row.status, ROW_STATES[row.status]);
    const warnings = row.warnings?.length > 0 && badge("doubtful", counted(row.warnings.length, "warning"));
    const partly = row.coverage && !row.coverage.complete && badge("partly", "partly read");
    const name = h("span.value", { dir: "auto" }, row.names.join(", "));
    const onclick = () => this.choose({ row });
    const cells = this.#columns.map((_, at) => {
      const place = this.#placeAt(row, at + 1);
      const content = place.cell && h("div", valueIn(place.cell), cellBadge(place.cell));
      return h(`td.${(place.cell && markOf(place.cell)) ?? ""}`, { onclick: () => this.choose(place) }, content);
    });
    const header = h("th", { scope: "row", onclick }, h("div", name, h("span", state, warnings || partly)));
    return h(`tr.${row.status}`, { "aria-rowindex": number + 2 }, header, cells);
  }

  #move(event) {
    if (!STEPS[event.key] || !this.#rows.length) return;
    event.preventDefault();
    const [down, across] = STEPS[event.key];
    const within = (most, number) => Math.max(0, Math.min(most, number));
    const row = this.#rows[within(this.#rows.length - 1, this.#rows.indexOf(this.#chosen?.row) + down)];
    this.choose(this.#placeAt(row, within(this.#columns.length, this.#columnOf(this.#chosen) + across)));
  }
}
