// The documents that were last looked at, as the server has read and drawn them.

import * as api from "./api.js";
import { UNSHOWABLE } from "./dom.js";

const MOST_KEPT = 8;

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
    const reading = this.#kept.get(name) ?? this.#read(name, isOwn);
    this.#kept.delete(name);
    this.#kept.set(name, reading);
    if (this.#kept.size > MOST_KEPT) this.forget(this.#kept.keys().next().value);
    reading.catch(() => this.forget(name));
    return reading;
  }

  async #read(name, isOwn) {
    const files = isOwn ? [await this.job.file(name)] : [];
    const document = await api.documentOf(name, files);
    const pictures = new Map();
    const pictureOf = async (page, signal) => {
      if (!pictures.has(page)) pictures.set(page, await api.pictureOf(name, files, page, signal));
      return pictures.get(page);
    };
    // Spaces, so that each letter keeps its place.
    return { ...document, text: document.text.replace(UNSHOWABLE, " "), pictureOf };
  }
}
