// A table or a conversation: its rows, its files and a person's decisions, in step with the store.

import { isToCheck } from "./cells.js";
import { counted } from "./dom.js";
import * as store from "./store.js";

const BOOK = ""; // Among the files, the name of the workbook that a table was opened from.
const MOST_UNDONE = 10;

export const fieldOf = (cell) => cell.field ?? cell.column;
export const isDone = (row) => ["answered", "no_evidence"].includes(row.status);
const isBare = (row) => row.status === "failed" && !row.cells.length;

/** `onchange` gets the row that has changed, or nothing if the rows themselves have. */
export class Job {
  onchange = () => {};
  /** Whether some work is in this tab alone. */
  isUnsaved = false;
  /** The files for which the store had no room. */
  unkept = new Set();
  #all = [];
  #files = new Map();

  constructor(about) {
    this.about = about;
  }

  static begin({ question, schema, isTalk, together, files, naming = [isTalk ? "question" : "file"], title }) {
    const others = files.length > 1 ? ` and ${counted(files.length - 1, "other")}` : "";
    title ??= question || (files.length ? files[0].name + others : "The server's documents");
    return new Job({ id: Date.now(), title, question: isTalk ? "" : question, schema, isTalk, together, naming });
  }

  static async open(id) {
    const job = new Job({ id });
    return (await job.refresh()) && job;
  }

  get rows() {
    return this.#all.filter((row) => !row.isRemoved);
  }

  get left() {
    return this.rows.filter((row) => !isDone(row));
  }

  /** A table of `batch` has questions that only its command can ask. */
  get canGrow() {
    return this.about.isTalk || `${this.about.naming}` === "file";
  }

  /** A conversation's are those of its last turn. */
  get fileNames() {
    return (this.about.isTalk ? this.rows.slice(-1) : this.rows).flatMap((row) => row.files);
  }

  /** Decisions whose field or file has been removed. They are back when that is. */
  get unplaced() {
    const isPlaced = (row, field) => !row.isRemoved && row.cells.some((cell) => fieldOf(cell) === field);
    const gone = (row) => Object.keys(row.decisions).filter((field) => !isPlaced(row, field));
    return this.#all.filter((row) => row.isRemoved || isDone(row)).flatMap(gone).length;
  }

  has(name) {
    return this.#files.has(name);
  }

  async file(name) {
    const content = this.#files.get(name) ?? (this.has(name) && (await store.file(this.about.id, name)));
    return content ? new File([content], name || "table.xlsx") : null;
  }

  book() {
    return this.file(BOOK);
  }

  /** It is copied, since the one on the disk may change or go. */
  async addFile(name, file) {
    const content = new Blob([await file.arrayBuffer()]);
    this.#files.set(name, content);
    if (await store.saveFile(this.about.id, name, content)) this.#files.set(name, null);
    else if (name === BOOK) this.isUnsaved = true;
    else this.unkept.add(name);
  }

  /** Takes in what the form asks now. Only the rows that this changes are left to ask. */
  async grow({ question, schema, files, together }) {
    const revised = new Set();
    for (const { name, file } of files.filter((each) => each.file)) {
      const before = await this.file(name);
      if (before && !(await isSame(before, file))) revised.add(name);
      await this.addFile(name, file);
    }
    // Removed rows too, since they may come back.
    for (const row of this.about.isTalk ? [] : this.#all) {
      if (schema !== this.about.schema || row.files.some((name) => revised.has(name))) row.status = "pending";
    }
    const names = files.map((each) => each.name);
    const groups = this.about.isTalk || together || !names.length ? [names] : names.map((name) => [name]);
    const byName = new Map(this.about.isTalk ? [] : this.#all.map((row) => [together || row.files[0], row]));
    const rows = groups.map((own) => {
      const row = byName.get(together || own[0]) ?? this.#add({ question: this.about.isTalk ? question : undefined });
      if (schema !== this.about.schema || `${row.files}` !== `${own}`) row.status = "pending";
      return Object.assign(row, { files: own, names: own.length ? [own.join(", ")] : [] });
    });
    if (!this.about.isTalk) for (const row of this.#all) row.isRemoved = !rows.includes(row);
    await this.#save({ schema }, this.#all);
    this.onchange();
  }

  /** The rows of a workbook, as the server has read them. */
  async takeBook(book, rows) {
    await this.addFile(BOOK, book);
    for (const [origin, given] of rows.entries()) {
      const isOfAFile = `${this.about.naming}` === "file" && given.names[0];
      const question = this.about.isTalk ? given.names[0] : undefined;
      const row = this.#add({ ...given, origin, question, files: isOfAFile ? given.names : [] });
      for (const cell of row.cells.filter((each) => each.decision)) {
        row.decisions[fieldOf(cell)] = cell.decision;
        this.#note(await store.saveDecision(this.about.id, row.place, fieldOf(cell), cell.decision));
      }
    }
    await this.#save({}, this.#all);
  }

  /** For as long as the page is open. */
  change(row, changes) {
    this.#dress(Object.assign(row, changes));
    this.onchange(row);
    for (const other of isDone(row) ? this.rows.filter(isBare) : []) {
      this.#dress(other);
      this.onchange(other);
    }
  }

  async keep(row) {
    this.#note(await store.saveRow(stored(row)));
    await this.#save({});
  }

  rename(title) {
    return this.#save({ title });
  }

  decide(row, cell, decision) {
    const earlier = cell.decision ? [{ ...cell.decision, earlier: undefined }, ...(cell.decision.earlier ?? [])] : [];
    return this.#settle(row, fieldOf(cell), { ...decision, earlier: earlier.slice(0, MOST_UNDONE) });
  }

  undo(row, cell) {
    const [last, ...earlier] = cell.decision?.earlier ?? [];
    return this.#settle(row, fieldOf(cell), last && { ...last, earlier });
  }

  /** From the store: one row, or everything. Says whether the job is still there. */
  async refresh(place) {
    const { id } = this.about;
    const key = place === undefined ? [id] : [id, place];
    const reads = [store.job(id), store.rows(...key), store.decisions(...key), store.fileNames(id)];
    const [about, rows, decisions, names] = await Promise.all(reads);
    if (!about) return false;
    this.about = about;
    for (const name of names) this.#files.set(name, null);
    const [known, made] = [new Map(this.#all.map((row) => [row.place, row])), Map.groupBy(decisions, (d) => d.place)];
    for (const saved of rows) {
      const row = known.get(saved.place) ?? this.#add(saved);
      if (row.status !== "working") Object.assign(row, saved);
      const own = Object.fromEntries((made.get(row.place) ?? []).map((each) => [each.field, each.decision]));
      row.decisions = Object.assign(Object.create(null), this.isUnsaved && row.decisions, own);
    }
    for (const row of this.#all) this.#dress(row);
    this.onchange(known.get(place));
    return true;
  }

  #add(given) {
    // By the clock, so that the rows which two tabs add are not the same.
    const place = Math.max(Date.now() * 1000, (this.#all.at(-1)?.place ?? 0) + 1);
    const blank = { run: this.about.id, place, names: [], files: [], status: "pending", cells: [] };
    this.#all.push({ ...blank, ...given, decisions: Object.create(null) });
    return this.#all.at(-1);
  }

  /** A row that failed gets empty cells, so that a person can fill them. */
  #dress(row) {
    if (isBare(row) && !this.about.isTalk) {
      const model = this.rows.find(isDone)?.cells.filter((cell) => cell.claims) ?? [];
      row.cells = model.map(({ column, field, shape }) => ({ column, field, shape, claims: [] }));
    }
    for (const cell of row.cells) cell.decision = row.decisions[fieldOf(cell)];
  }

  async #settle(row, field, decision) {
    if (decision) row.decisions[field] = decision;
    else delete row.decisions[field];
    this.change(row, {});
    this.#note(await store.saveDecision(this.about.id, row.place, field, decision));
    await this.#save({});
  }

  async #save(changes, rows = []) {
    const toCheck = this.rows.reduce((sum, row) => sum + row.cells.filter(isToCheck).length, 0);
    const progress = { rows: this.rows.length, unanswered: this.left.length, toCheck };
    const news = { ...changes, progress, changed: Date.now() };
    this.#note(await store.saveJob(Object.assign(this.about, news), news, rows.map(stored)));
    store.news.dispatchEvent(new Event("saved"));
  }

  #note(isKept) {
    this.isUnsaved ||= !isKept;
  }
}

function stored({ decisions: _, ...row }) {
  const cells = row.cells
    .filter((cell) => cell.claims || isDone(row))
    .map((cell) => ({ ...cell, decision: undefined }));
  return { ...row, cells, status: row.status === "working" ? "pending" : row.status };
}

async function isSame(one, other) {
  if (one.size !== other.size) return false;
  const [own, theirs] = await Promise.all([one, other].map(async (e) => new Uint8Array(await e.arrayBuffer())));
  return own.every((byte, at) => byte === theirs[at]);
}
