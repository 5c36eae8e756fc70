// A document in sheets, each drawn once it is near to sight: a page's picture, or a stretch of text.
// A mark is a `span` of the text, or `boxes` on a `page`.

import { boxAt, fill, h, marked } from "./dom.js";

const BLOCKS_PER_SHEET = 40;
const STEPS = 10_000; // Of a page's side, in which a word's box is given.

export function sheetsOf(document) {
  if (document.pages.length) return document.pages.map((shape, at) => new PageSheet(document, at + 1, shape));
  const groups = [];
  for (const block of document.blocks) {
    const last = groups.at(-1);
    if (last?.length < BLOCKS_PER_SHEET && last[0].page === block.page) last.push(block);
    else groups.push([block]);
  }
  return groups.map((blocks) => new TextSheet(document, blocks));
}

class PageSheet {
  constructor(document, page, shape) {
    Object.assign(this, { document, page, layer: h("div.layer"), spoken: h("p.unseen") });
    this.element = h("div.sheet.drawn", { role: "group", "aria-label": `Page ${page}` }, this.layer);
    this.element.style.aspectRatio = shape;
  }

  get words() {
    return this.document.words[this.page - 1] ?? [];
  }

  get span() {
    return [this.words[0]?.[0], this.words.at(-1)?.[1]];
  }

  async draw(signal) {
    fill(this.spoken, this.words.length > 0 && this.document.text.slice(...this.span));
    if (this.element.querySelector("img")) return;
    try {
      const { url: src, width, height } = await this.document.pictureOf(this.page, signal);
      fill(this.element, h("img", { src, width, height, alt: "", draggable: "false" }), this.spoken, this.layer);
      this.element.style.aspectRatio = width / height;
    } catch (error) {
      if (!signal.aborted) fill(this.element, h("p.note.warning", error.message), this.layer);
    }
  }

  paint(marks) {
    const boxesOf = ({ span, page, boxes }) => (span ? this.#boxesIn(span) : page === this.page ? boxes : []);
    const boxes = marks.map((mark) => boxesOf(mark).map((box) => boxAt(box, mark.kind)));
    fill(this.layer, boxes);
  }

  #boxesIn([start, end]) {
    if (end <= this.span[0] || this.span[1] <= start) return [];
    const lines = [];
    for (const [, , left, top, right, bottom] of this.words.filter((word) => word[0] < end && start < word[1])) {
      const line = lines.at(-1);
      const adjoins = line && top < line[3] && line[1] < bottom && Math.abs(left - line[2]) < STEPS / 25;
      if (adjoins) lines.splice(-1, 1, [line[0], Math.min(top, line[1]), right, Math.max(bottom, line[3])]);
      else lines.push([left, top, right, bottom]);
    }
    return lines.map((line) => line.map((edge) => edge / STEPS));
  }

  /** The span of the word that is nearest to the pointer, on its line if there is one. */
  wordAt({ clientX, clientY }) {
    const { left, top, width, height } = this.element.getBoundingClientRect();
    const [x, y] = [(STEPS * (clientX - left)) / width, (STEPS * (clientY - top)) / height];
    const distance = ([, , l, t, r, b]) => Math.max(l - x, x - r, 0) + 20 * Math.max(t - y, y - b, 0);
    return this.words
      .reduce((best, word) => (distance(word) < distance(best) ? word : best), this.words[0])
      ?.slice(0, 2);
  }
}

class TextSheet {
  constructor({ text }, blocks) {
    Object.assign(this, { text, blocks, page: blocks[0].page, span: [blocks[0].span[0], blocks.at(-1).span[1]] });
    this.element = h("div.sheet.text", { dir: "auto" });
    this.element.style.minHeight = `${1.5 * blocks.length + (this.span[1] - this.span[0]) / 60}em`;
  }

  draw() {
    if (!this.element.hasChildNodes()) this.paint([], true);
  }

  paint(marks, isWanted = this.element.hasChildNodes()) {
    const own = marks.filter(({ span }) => span && span[0] < this.span[1] && this.span[0] < span[1]);
    if (!isWanted && !own.length) return;
    const piece = (tag, [start, end]) => h(tag, { "data-start": start }, marked(this.text, start, end, own));
    const parts = [];
    for (const [at, { kind, span, table, cells }] of this.blocks.entries()) {
      if (!cells.length) parts.push(piece(kind === "heading" ? "p.title" : "p", span));
      else {
        const before = this.blocks[at - 1];
        if (before?.table !== table || !before.cells.length) parts.push(h("table"));
        const byColumn = new Map(cells.map((cell) => [cell[2], cell]));
        const cellIn = (_, column) => (byColumn.has(column) ? piece("td", byColumn.get(column)) : h("td"));
        parts.at(-1).append(h(`tr.${kind}`, Array.from({ length: cells.at(-1)[2] + 1 }, cellIn)));
      }
    }
    fill(this.element, parts).style.minHeight = "";
  }
}
