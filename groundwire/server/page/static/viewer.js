// The whole document, opened at a cell's evidence, with search and zoom.

import { button, counted, fill, h, reveal } from "./dom.js";
import { Library } from "./library.js";
import { marksOf, spansOf } from "./locating.js";
import { note } from "./notes.js";
import { Picker } from "./picking.js";
import { sheetsOf } from "./sheets.js";

const PAUSE_MS = 120; // So that a held arrow key does not have every file read.
const MARGIN = 0.04; // Of a page's width. At first, this much of each side is out of sight.
const ZOOM = { least: 0.5, step: 1.25, most: 4 };
const KEYS = "The document. Left and right select a word, with Shift several, and Enter uses them.";
const OTHER_VERSION = "This file is not the one that was read, so its highlights may be out of place.";

export class Viewer {
  document = null;
  sheets = [];
  #name = null;
  #turn = 0;
  #zoom = 1;
  #reading = null;
  #leaving = new AbortController();
  #quoted = [];
  #found = [];
  #drawing = new Map(); // Each sheet that is near to sight, with what stops its drawing.

  /** `onUse` gets the words that a person has selected as a value, with their place. */
  constructor(job, onUse) {
    Object.assign(this, { job, onUse, library: new Library(job), pages: h("div.pages"), notice: h("div") });
    const [onscroll, onkeydown] = [() => this.#sayPage(), (event) => event.key === "Enter" && this.#use()];
    this.frame = h("div.reader", { tabindex: 0, role: "group", "aria-label": KEYS, onscroll, onkeydown }, this.pages);
    this.picker = new Picker(this.frame, this, (change) => this.#picked(change));
    this.sight = new IntersectionObserver((seen) => this.#drawSeen(seen), { root: this.frame, rootMargin: "50% 0px" });

    const finding = { type: "search", placeholder: "Find", "aria-label": "Find in the document" };
    this.search = h("input", { ...finding, "aria-keyshortcuts": "F", title: "Key: F" });
    this.search.oninput = () => this.#find();
    this.search.onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") this.#goToMatch(this.match + (shiftKey ? -1 : 1));
    };
    [this.count, this.where] = [h("span.faint.count", { role: "status" }), h("span.faint.where")];
    const zoom = (sign, name, by) => button(sign, () => this.#zoomBy(by), { "aria-label": name, title: name });
    const zooms = [zoom("−", "Zoom out", 1 / ZOOM.step), zoom("+", "Zoom in", ZOOM.step)];
    this.use = button("", () => this.#use(), { class: "use", hidden: true });
    this.tools = h("div.finding", this.search, this.count, this.where, zooms);
    this.element = h("div.viewer", { hidden: true }, this.notice, this.tools, this.frame, this.use);
  }

  async show(row, name, target, canUse) {
    const turn = ++this.#turn;
    const isOwn = row.files.length > 0;
    [this.element.hidden, this.canUse] = [!name, canUse];
    this.picker.set(null);
    if (name !== this.#name || !name) this.#clear();
    if (!name) return;
    if (isOwn && !this.job.has(name)) return this.#say(this.#askFor(name));
    if (!this.library.isAtHand(name)) {
      this.#say(h("p.faint.small", `Opening ${name}…`));
      await new Promise((resolve) => setTimeout(resolve, PAUSE_MS));
      if (turn !== this.#turn) return;
    }
    try {
      const document = await this.library.open(name, isOwn);
      if (turn !== this.#turn) return;
      if (document !== this.document) this.#open(name, document);
      this.#point(row, target);
      if (document.isRead) return;
      await this.#reading;
      if (turn === this.#turn) this.#point(row, target, !this.#quoted.length);
    } catch (error) {
      if (turn === this.#turn) this.#say(!row.error && note("warning", error.message), Boolean(this.document));
    }
  }

  /** Where in the text the part in sight begins, or else its quote. */
  startInSight() {
    const quote = this.#quoted.find(({ kind }) => kind === "quote");
    const box = this.frame.querySelector(".box.quote")?.getBoundingClientRect();
    const word =
      box && this.sheets[quote.page - 1]?.wordAt({ clientX: box.left + 3, clientY: box.top + box.height / 2 });
    return (quote?.span ?? word ?? this.#sheetInSight()?.span)?.[0] ?? 0;
  }

  #clear() {
    this.sight.disconnect();
    this.#leaving.abort();
    for (const stopper of this.#drawing.values()) stopper.abort();
    this.#drawing.clear();
    [this.#name, this.document, this.sheets, this.use.hidden] = [null, null, [], true];
    fill(this.pages);
  }

  #say(content, isOpen = false) {
    fill(this.notice, content).hidden = !content;
    this.tools.hidden = this.frame.hidden = !isOpen;
  }

  #askFor(name) {
    const onchange = async ({ target }) => {
      await this.job.addFile(name, target.files[0]);
      this.job.onchange();
    };
    const picker = h("input.unseen", { type: "file", onchange });
    return h("label.drop", picker, h("span", "To see the whole document, ", h("u", `add ${name}`)));
  }

  #open(name, document) {
    this.#clear();
    [this.#name, this.document, this.sheets] = [name, document, sheetsOf(document)];
    const elements = this.sheets.map((sheet) => sheet.element);
    this.#say(null, true);
    fill(this.pages, elements);
    for (const element of elements) this.sight.observe(element);
    this.#scale();
    this.frame.scrollTo(MARGIN * this.pages.offsetWidth, 0);
    this.#find(false);
    this.#reading = !document.isRead && this.#read(document);
  }

  async #read(document) {
    this.#leaving = new AbortController();
    fill(this.count, "Reading…");
    await document.read(this.#leaving.signal).finally(() => document === this.document && fill(this.count));
    if (document !== this.document) return;
    for (const [sheet, { signal }] of this.#drawing) sheet.draw(signal);
    this.#find(this.search.matches(":focus"));
  }

  #point(row, { quotes }, isToReveal = true) {
    this.#quoted = quotes.flatMap((quote) => marksOf(quote, this.document));
    const isOther = row.content && !row.content.includes(this.document.content);
    const isLost = this.document.isRead && quotes.length > 0 && !this.#quoted.length;
    const warning = isOther ? OTHER_VERSION : isLost && "The quote could not be found in the document.";
    this.#say(warning && note("warning", warning), true);
    this.#picked({ paint: true });
    const page = this.sheets.find((sheet) => sheet.page && sheet.page === quotes[0]?.page)?.element;
    if (isToReveal && !this.picker.span) reveal(this.frame, this.frame.querySelector(".quote") ?? page);
    this.#sayPage();
  }

  #drawSeen(seen) {
    for (const { target, isIntersecting } of seen) {
      const sheet = this.sheets.find((each) => each.element === target);
      this.#drawing.get(sheet)?.abort();
      this.#drawing.delete(sheet);
      if (!sheet || !isIntersecting) continue;
      this.#drawing.set(sheet, new AbortController());
      sheet.draw(this.#drawing.get(sheet).signal);
    }
  }

  #picked({ paint, reveal: isToReveal }) {
    const { span } = this.picker;
    const found = this.#found.map((each) => ({ kind: "found", span: each }));
    const marks = [...this.#quoted, ...found, ...(span ? [{ kind: "picked", span }] : [])];
    if (paint) for (const sheet of this.sheets) sheet.paint(marks);
    if (isToReveal) reveal(this.frame, [...this.frame.querySelectorAll(".picked")].at(-1));
    const words = span && this.document.text.slice(...span).trim();
    this.use.hidden = !(words && this.canUse);
    fill(this.use, words && `Use “${words.length > 50 ? `${words.slice(0, 50)}…` : words}”`);
  }

  #use() {
    if (this.use.hidden) return;
    const [start, end] = this.picker.span;
    const { page } = this.sheets.find(({ span }) => start < span[1]) ?? {};
    this.onUse({ quote: this.document.text.slice(start, end), url: this.#name, page, start });
  }

  #find(isToShow = true) {
    this.#found = [];
    if (!this.document.isRead) return;
    this.#found = spansOf(this.search.value, this.document.text);
    this.match = -1;
    fill(this.count, this.search.value.trim() && counted(this.#found.length, "place"));
    if (isToShow) this.#goToMatch(0);
  }

  #goToMatch(number) {
    this.match = (number + this.#found.length) % this.#found.length;
    this.picker.set(this.#found[this.match]);
    if (this.#found.length) fill(this.count, `${this.match + 1} of ${this.#found.length}`);
    this.#picked({ paint: true, reveal: true });
  }

  #zoomBy(factor) {
    const { scrollTop, scrollHeight, scrollLeft, scrollWidth } = this.frame;
    this.#zoom = Math.min(ZOOM.most, Math.max(ZOOM.least, this.#zoom * factor));
    this.#scale();
    const [across, down] = [this.frame.scrollWidth / scrollWidth, this.frame.scrollHeight / scrollHeight];
    this.frame.scrollTo(scrollLeft * across, scrollTop * down);
    reveal(this.frame, this.frame.querySelector(".picked") ?? this.frame.querySelector(".quote"));
  }

  #scale() {
    const isDrawn = this.document.pages.length > 0;
    this.pages.style.width = isDrawn ? `${(100 * this.#zoom) / (1 - 2 * MARGIN)}%` : "";
    this.pages.style.fontSize = `${14 * this.#zoom}px`;
  }

  #sheetInSight() {
    const line = this.frame.scrollTop + this.frame.clientHeight / 3;
    return this.sheets.findLast(({ element }) => element.offsetTop <= line);
  }

  #sayPage() {
    const page = this.#sheetInSight()?.page;
    fill(this.where, page && `Page ${page} of ${this.sheets.findLast((sheet) => sheet.page).page}`);
  }
}
