// Where in which document a cell's evidence stands.

import { weakest } from "./cells.js";
import { fileName, spanOf } from "./quotes.js";

const MOST_FOUND = 2000;

/** One of the row's files or of the server's documents. A page of the web is neither. */
export function documentName({ files }, url = "", server) {
  if (!files.length) return server?.docs && !url.includes("://") ? url : null;
  const name = url.startsWith("file:") ? fileName(url) : url;
  return files.find((each) => each.split("/").at(-1) === name) ?? files[0];
}

/** Each of its `quotes` has its words, and whatever is known of their place. */
export function targetOf(row, cell, given) {
  const own = !given && (cell?.decision?.quote ? cell.decision : cell?.lack?.quote && cell.lack);
  if (own) return { url: own.url, quotes: [{ words: own.quote, page: own.page, start: own.start }] };
  const cited = given ?? (cell && weakest(cell))?.quotes ?? [];
  const url = row.sources?.[cited[0]?.source ?? 0]?.url;
  const quotes = cited.flatMap((quote) => {
    const source = row.sources[quote.source];
    const [start, end] = spanOf(source, quote);
    const around = { text: source.text, start };
    const boxes = quote.picture === undefined ? quote.boxes : []; // Else they are on that picture.
    const told = { words: source.text.slice(start, end), page: source.page, headers: quote.headers, around, boxes };
    return source.url === url ? [told] : [];
  });
  return { url, quotes };
}

/** Whatever their case, and the spaces between them. */
export function spansOf(words, text) {
  const pattern = words
    .trim()
    .replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")
    .replace(/\s+/g, "\\s+");
  const found = pattern ? text.matchAll(new RegExp(pattern, "gi")).take(MOST_FOUND) : [];
  return [...found].map((match) => [match.index, match.index + match[0].length]);
}

/** What to highlight for a quote: itself, and its headers. */
export function marksOf({ words, page, start, around, boxes, headers = [] }, { text, pages, words: placed }) {
  const boxed = pages.length ? headers.filter((label) => label.box) : [];
  const marks = boxed.map((label) => ({ kind: "header", page: label.page ?? 1, boxes: [label.box] }));
  if (pages.length && boxes?.length) return [{ kind: "quote", page: page ?? 1, boxes }, ...marks];

  const from = placed[page - 1]?.[0]?.[0] ?? 0;
  const context = around ? text.indexOf(around.text, from) : -1;
  const at = context < 0 ? start : context + around.start;
  const found =
    at != null && text.startsWith(words, at) ? [[at, at + words.length]] : spansOf(words.slice(0, 500), text);
  const span = found.find(([begin]) => begin >= from) ?? found[0];
  if (!span) return [];
  for (const label of pages.length ? [] : headers) {
    const begin = text.lastIndexOf(label.text, span[0]);
    if (begin >= 0) marks.push({ kind: "header", span: [begin, begin + label.text.length] });
  }
  return [...marks, { kind: "quote", span }];
}
