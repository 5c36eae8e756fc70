// All text enters the document through `h` and `fill`, as text nodes, so none is read as markup.

// biome-ignore lint/suspicious/noControlCharactersInRegex: they are what it finds
export const UNSHOWABLE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;

/** An element, from "tag.class.class", any object of attributes and listeners, and its children. */
export function h(name, ...children) {
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  const shown = children.flat(Infinity).filter(Boolean);
  element.replaceChildren();
  for (const child of shown) element.append(child.replace?.(UNSHOWABLE, "") ?? child);
  return element;
}

export const $ = (id) => document.getElementById(id);

export const button = (label, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, label);

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

/** A rectangle over a page. Its edges are fractions of that. */
export function boxAt([left, top, right, bottom], kind) {
  const box = h(`span.box.${kind}`);
  box.style.inset = [top, 1 - right, 1 - bottom, left].map((n) => `${100 * n}%`).join(" ");
  return box;
}

/** The text from `start` to `end`, in which each `{ span, kind }` is marked. Later ones win. */
export function marked(text, start, end, marks) {
  const inner = marks.flatMap(({ span }) => span).filter((cut) => start < cut && cut < end);
  const cuts = [...new Set([start, end, ...inner])].sort((a, b) => a - b);
  return cuts.slice(0, -1).map((cut, at) => {
    const mark = marks.findLast(({ span }) => span[0] <= cut && cut < span[1]);
    const stretch = text.slice(cut, cuts[at + 1]);
    return mark ? h(`mark.${mark.kind}`, stretch) : stretch;
  });
}

/** Scrolls a frame to something in it, and nothing around the frame. */
export function reveal(frame, element) {
  if (!element) return;
  const [outer, inner] = [frame, element].map((each) => each.getBoundingClientRect());
  const isAside = inner.left < outer.left || inner.right > outer.right;
  const isInSight = inner.top > outer.top + 24 && inner.bottom < outer.bottom - 24;
  const across = Math.min(inner.left - outer.left, inner.right - outer.right + 48) - 24;
  frame.scrollBy(isAside ? across : 0, isInSight ? 0 : inner.top - outer.top - outer.height / 3);
}
