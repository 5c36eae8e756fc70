// Quotes in their sources: in the text around them, or on the picture of their page.

import { boxAt, button, h, marked, reveal } from "./dom.js";

/** A quote's range in its source's text. The data counts code points, as Python does. */
export function spanOf(source, quote) {
  const letters = [...source.text];
  return quote.span.map((at) => letters.slice(0, at).join("").length);
}

export function sourceName({ url = "", title, page, published, paper, retracted }) {
  const link = { href: url, target: "_blank", rel: "noopener noreferrer" };
  const isLink = /^https?:\/\//i.test(url);
  const name = isLink ? h("a", link, title || url) : h("bdi", url.startsWith("file:") ? fileName(url) : url);
  const asides = [isLink && url.split("/")[2], page && `page ${page}`, published && `published ${published}`, paper];
  const aside = asides.filter(Boolean).map((each) => h("span.faint", each));
  return h("figcaption", h("strong", name), aside, retracted && h("span.badge.withheld", "retracted"));
}

export const fileName = (url) => decodeURIComponent(url.split("/").at(-1));

/** With `isBeside`, the whole document is on show, so a quote needs nothing around it. */
export function figuresOf(row, quotes, pictures, isBeside) {
  const byPlace = Map.groupBy(quotes, (quote) => quote.picture ?? `source ${quote.source}`);
  return [...byPlace].map(([place, own]) => {
    const source = row.sources[own[0].source];
    const picture = !isBeside && pictures?.[place];
    const isAlone = picture || isBeside;
    const texts = isAlone ? own.map((each) => inText(row.sources[each.source], [each], true)) : inText(source, own);
    const labels = [...new Set(own.flatMap((quote) => quote.headers ?? []).map((label) => label.text))];
    const under = labels.length > 0 && h("p.headers.faint.small", { dir: "auto" }, `Under: ${labels.join(" · ")}`);
    return h("figure", sourceName(source), picture && onPicture(picture, own, source.page), texts, under);
  });
}

export function revealQuotes(element) {
  for (const frame of element.querySelectorAll(".frame, blockquote")) reveal(frame, frame.querySelector(".quote"));
}

function inText(source, quotes, isAlone) {
  const marks = quotes.map((quote) => ({ span: spanOf(source, quote), kind: "quote" }));
  const [start, end] = isAlone ? marks[0].span : [0, source.text.length];
  return h("blockquote", { dir: "auto", tabindex: 0 }, marked(source.text, start, end, marks));
}

function onPicture({ url: src, width, height }, quotes, page) {
  const headers = quotes.flatMap((quote) => quote.headers ?? []).filter((label) => label.box && label.page === page);
  const boxes = quotes.flatMap((quote) => quote.boxes).map((box) => boxAt(box, "quote"));
  const image = h("img", { src, width, height, alt: `Page ${page}` });
  const sheet = h(
    "div.sheet",
    image,
    boxes,
    headers.map((label) => boxAt(label.box, "header")),
  );
  const frame = h("div.frame", { tabindex: 0, role: "group", "aria-label": "The page" }, sheet);
  const zoom = button("Zoom", () => {
    zoom.textContent = frame.classList.toggle("zoomed") ? "Fit" : "Zoom";
    reveal(frame, boxes[0]);
  });
  const isUnplaced = quotes.some((quote) => !quote.boxes.length);
  const unplaced = isUnplaced && h("p.note.warning", "A quote could not be found on the picture of its page.");
  return [unplaced, h("div.picture", frame, zoom)];
}
