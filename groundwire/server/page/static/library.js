// The documents that were last looked at. One has its `pages` at once, since a long or scanned one
// takes a while to read, and its `text`, `blocks` and `words` once it has been.

import * as api from "./api.js";
import { UNSHOWABLE } from "./dom.js";

const MOST_KEPT = 12;

class Document {
  text = "";
  blocks = [];
  /** For each page, each word's span and box. */
  words = [];
  isRead = false;
  #pictures = new Map();

  constructor(name, files, { pages, content }) {
    Object.assign(this, { name, files, pages, content });
  }

  async read(signal) {
    const { text, blocks, words } = await api.documentOf(this.name, this.files, signal);
    // Spaces, so that each letter keeps its place.
    Object.assign(this, { text: text.replace(UNSHOWABLE, " "), blocks, words, isRead: true });
  }

  async pictureOf(page, signal) {
    if (!this.#pictures.has(page)) this.#pictures.set(page, await api.pictureOf(this.name, this.files, page, signal));
    return this.#pictures.get(page);
  }
}

export class Library {
  #kept = new Map();

  constructor(job) {
    this.job = job;
  }

  isAtHand(name) {
    return this.#kept.has(name);
  }

  forget(name) {
    this.#kept.delete(name);
  }

  /** With `isOwn`, it is one of the job's files, and else one of the server's. */
  open(name, isOwn) {
    const opening = this.#kept.get(name) ?? this.#opened(name, isOwn);
    this.#kept.delete(name);
    this.#kept.set(name, opening);
    if (this.#kept.size > MOST_KEPT) this.forget(this.#kept.keys().next().value);
    opening.catch(() => this.forget(name));
    return opening;
  }

  async #opened(name, isOwn) {
    const files = isOwn ? [await this.job.file(name)] : [];
    const document = new Document(name, files, await api.outlineOf(name, files));
    if (!document.pages.length) await document.read();
    return document;
  }
}
