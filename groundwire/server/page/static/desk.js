// What the page adds to the review: a person's decisions, and the whole document beside them.

import * as api from "./api.js";
import { heldIn, markOf, worded } from "./cells.js";
import { button, fill, h } from "./dom.js";
import { editorFor } from "./editors.js";
import { fieldOf } from "./job.js";
import { documentName, targetOf } from "./locating.js";
import { isSame } from "./schemas.js";
import { Viewer } from "./viewer.js";

const keyed = (label, key, onclick) => button(label, onclick, { "aria-keyshortcuts": key, title: `Key: ${key}` });

export class Desk {
  #place = {};
  #edited = null; // The cell and value that the editor was made for.
  #cited = null; // Words that were selected for what is in the editor.
  #history = [];

  /** `view` is set by whoever shows it. */
  constructor(job, server) {
    Object.assign(this, { job, server, view: null });
    this.viewer = new Viewer(job, (selection) => this.#use(selection));
    this.fault = h("p.note.failure", { id: "fault", role: "alert", hidden: true });
    this.choices = h("div.decisions");
    this.editing = h("div.editing", { onfocusin: ({ target }) => this.#enter(target) });
    const onsubmit = (event) => {
      event.preventDefault();
      this.#save();
    };
    this.form = h("form.correction", { onsubmit, "aria-label": "Decide" }, this.editing, this.fault, this.choices);
  }

  hasDocument(row, quote) {
    const name = documentName(row, row.sources?.[quote?.source]?.url, this.server);
    return Boolean(name) && (!row.files.length || this.job.has(name));
  }

  show(place) {
    this.#place = place;
    const { row, cell, claim } = place;
    this.form.hidden = !cell?.claims;
    if (cell?.claims) this.#showControls(row, cell);
    this.point(row, cell, claim?.quotes);
  }

  /** Opens the document at these quotes, or else at the cell's own. */
  point(row, cell, quotes) {
    const target = targetOf(row, cell, quotes);
    this.viewer.show(row, documentName(row, target.url, this.server), target, Boolean(cell?.claims));
  }

  /** The button that makes a withheld claim's value, or a rival's, that of the cell. */
  offer(row, cell, claim, rival) {
    const way = claim.way ?? (claim.part ? null : []);
    const isOpen = rival || claim.rivals?.length || (claim.withheld && !way?.length);
    if (!isOpen || !way || cell.shape?.kind === "prose") return null;
    const kind = claim.rivals?.length ? "chosen" : "accepted";
    const value = (rival ?? claim).value;
    const choose = () => this.#decide(row, cell, { kind, value: withPart(heldIn(cell), way, value) });
    const number = kind === "chosen" && (rival ? claim.rivals.indexOf(rival) + 2 : 1);
    if (number) return keyed(`Choose ${worded(value).slice(0, 40)}`, String(number), choose);
    return cell.claims.length > 1 && button("Accept this one", choose);
  }

  press(event) {
    const isUndo = event.key === "z" && (event.ctrlKey || event.metaKey);
    if (!isUndo && (event.ctrlKey || event.metaKey)) return;
    const isOnAValue = event.target.closest(".values") && !event.target.matches("summary");
    const edit = isOnAValue && event.key === "Enter" && (event.target.matches("table") || event.target.ariaCurrent);
    const control = this.view.evidence.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key.toUpperCase())}"]`);
    if (!(isUndo || edit || control)) return;
    event.preventDefault();
    this.view.evidence.classList.add("open");
    if (isUndo) this.#undoLast();
    else if (edit) this.#focusEditor();
    else if (control.matches("input")) takeFocus(control);
    else control.click();
  }

  #showControls(row, cell) {
    const edited = [row.place, cell.column, heldIn(cell), cell.shape];
    if (!isSame(edited, this.#edited)) {
      [this.#edited, this.#cited, this.input, this.fault.hidden] = [edited, null, null, true];
      this.editor = editorFor(cell.shape ?? { kind: "text" }, heldIn(cell), "Correct this value");
      fill(this.editing, this.editor.element, h("button", "Save"));
    }
    const decide = (kind, value) => () => this.#decide(row, cell, { kind, value });
    const isWithheld = markOf(cell) === "withheld";
    const isDisputed = cell.claims.some((claim) => claim.withheld && claim.rivals?.length);
    const whole = cell.whole ?? (cell.claims.length === 1 && !cell.claims[0].part ? cell.claims[0].value : null);
    const canConfirm = !cell.decision && worded(cell.value);
    fill(
      this.choices,
      canConfirm &&
        keyed(isWithheld ? "Confirm without the withheld" : "Confirm", "C", decide("confirmed", cell.value)),
      isWithheld && !isDisputed && whole !== null && keyed("Accept the withheld", "A", decide("accepted", whole)),
      cell.decision?.kind !== "absent" && keyed("Not in the source", "X", decide("absent", null)),
      cell.decision && keyed("Undo", "U", () => this.#undo(row, cell)),
    );
  }

  /** In a list, the document follows the cursor. */
  #enter(control) {
    const { row, cell } = this.#place;
    if (control.matches("input, textarea")) this.input = control;
    const isIts = ({ way, value }) =>
      way?.length && `${way}` === control.dataset.way && worded(value) === control.value;
    const claim = cell.claims.find(isIts);
    if (claim) this.point(row, cell, claim.quotes);
  }

  #focusEditor() {
    takeFocus(this.editing.querySelector("input, select, textarea, button"));
  }

  /** The words become the value. In a list they are a new item, or go where the cursor last was. */
  #use({ quote, ...place }) {
    const shape = this.#place.cell.shape ?? {};
    const words = quote.replace(/\s+/g, " ").trim();
    const isCompound = Boolean(shape.parts || shape.item?.parts);
    const chosen = isCompound && this.input?.isConnected && this.input;
    const control = chosen || this.editor.add?.() || this.editing.querySelector("input, select, textarea");
    this.#cited = { quote, ...place };
    if (control.matches("select")) {
      const option = [...control.options].find((each) => each.value.toLowerCase() === words.toLowerCase());
      if (!option) return this.#refuse("Those words are kept as the citation. Choose the value, and save.");
      option.selected = true;
    } else control.value = words;
    if (isCompound) control.focus();
    else this.#save();
  }

  async #save() {
    const [{ row, cell }, cited] = [this.#place, this.#cited];
    const typed = { schema: this.job.about.schema || null, field: fieldOf(cell), value: this.editor.read() };
    try {
      const isProse = cell.shape?.kind === "prose";
      const value = isProse ? typed.value.trim() : await api.understood({ ...typed, selected: Boolean(cited) });
      const isKept = !cited && worded(value) === worded(heldIn(cell));
      if (this.#place.cell === cell) this.#edited = null;
      if (isKept && (cell.decision || !worded(value))) this.view.choose(this.#place);
      else this.#decide(row, cell, { kind: cited ? "selected" : isKept ? "confirmed" : "edited", value, ...cited });
    } catch (error) {
      this.#refuse(error.message);
    }
  }

  #refuse(message) {
    fill(this.fault, message).hidden = false;
    const control = this.input?.isConnected ? this.input : this.editing.querySelector("input, select, textarea");
    control?.setAttribute("aria-describedby", "fault");
    control?.setAttribute("aria-invalid", "true");
    control?.focus();
  }

  #decide(row, cell, decision) {
    this.#history.push({ row, column: cell.column });
    this.job.decide(row, cell, decision);
    this.view.values.focus();
    navigator.storage?.persist?.().catch(() => {});
  }

  #undo(row, cell) {
    const at = this.#history.findLastIndex((each) => each.row === row && each.column === cell.column);
    if (at >= 0) this.#history.splice(at, 1);
    this.job.undo(row, cell);
    this.view.values.focus();
  }

  #undoLast() {
    const { row, column } = this.#history.at(-1) ?? {};
    const cell = row?.cells.find((each) => each.column === column);
    if (!cell) return;
    this.view.choose({ row, cell });
    this.#undo(row, cell);
  }
}

function takeFocus(control) {
  control?.focus();
  control?.select?.();
}

function withPart(whole, [step, ...rest], value) {
  if (step === undefined) return value;
  const copy = structuredClone(whole) ?? (typeof step === "number" ? [] : {});
  copy[step] = withPart(copy[step], rest, value);
  return copy;
}
