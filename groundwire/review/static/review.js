// The review: values on one side, and on the other the chosen one's quote in its source.
// All text enters the document through `h`, as text nodes, so none of it is ever read as markup.

const ROWS_AT_ONCE = 40;
const UNSHOWABLE = /[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]/g;
const WHY_EMPTY = {
  nothing_found: "The search found nothing that bears on this.",
  declined: "The sources were read, and do not answer this.",
  withheld: "Some values are withheld, as the sources do not support them.",
};
const MOVES = { ArrowLeft: [0, -1], ArrowRight: [0, 1], ArrowUp: [-1, 0], ArrowDown: [1, 0] };

/** An element, from "tag.class.class", its attributes and listeners, and its children. */
export function h(name, attributes, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes.filter(Boolean));
  for (const [key, value] of Object.entries(attributes ?? {})) {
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

export function worded(value) {
  if (value == null) return "";
  if (typeof value === "boolean") return value ? "yes" : "no";
  if (Array.isArray(value)) return value.map(worded).join("; ");
  if (typeof value !== "object") return String(value);
  return Object.entries(value).map(([name, part]) => `${name}: ${worded(part)}`).join(", ");
}

export const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

// Rounded down, or a value would pass for certain, or for sure enough, that is not.
const percent = (confidence) => `${Math.floor(100 * confidence + 1e-9)}%`;
const markOf = (cell) => (cell.correction === undefined ? cell.mark : "edited");
const valueOf = (cell) => cell.correction ?? worded(cell.value);
const isDoubted = (cell) => ["withheld", "doubtful"].includes(markOf(cell));

/** A word as well as a colour: what became of a claim, and how sure that is. */
function badge({ mark, verdict, confidence }) {
  const kind = mark ?? verdict;
  const word = mark === "doubtful" && verdict !== "supported" ? verdict : kind;
  return h(`span.badge.${kind}`, null, word, confidence != null && ` ${percent(confidence)}`);
}

function weakest(cell) {
  const claims = (cell.claims ?? []).filter((claim) => claim.mark === cell.mark);
  return claims.sort((a, b) => (a.confidence ?? 0) - (b.confidence ?? 0))[0];
}

function cellBadge(cell) {
  const claim = markOf(cell) === "edited" ? { mark: "edited" } : weakest(cell);
  return claim && badge(claim);
}

function valueIn(cell, row) {
  const withheld = (markOf(cell) === "withheld" ? cell.claims : []).filter((claim) => claim.withheld);
  const struck = withheld.map((claim, at) => [(at || valueOf(cell)) && " ", h("del", null, worded(claim.value))]);
  const none = Array.isArray(cell.value) ? "none found" : "not found";
  const isAnswer = cell.claims && ["answered", "no_evidence"].includes(row.status);
  const empty = isAnswer && !struck.length && markOf(cell) !== "edited" && h("span.faint", null, none);
  return h("span.value", { dir: "auto" }, valueOf(cell) || empty, struck);
}

function notesOn(row, withSearch) {
  const lacks = (cell) =>
    row.reason === "withheld" ? markOf(cell) === "withheld" : cell.claims && cell.value === null && !markOf(cell);
  const mended = row.cells.some((cell) => markOf(cell) === "edited") && !row.cells.some(lacks);
  const why = row.status === "no_evidence" && !mended && `No answer. ${WHY_EMPTY[row.reason] ?? ""}`;
  const found = [
    row.searched?.length && `Searched for ${row.searched.map((each) => `“${each}”`).join(", ")}`,
    row.retrieved && `Evidence from ${row.retrieved.slice(0, 16)} UTC`,
  ];
  return [
    row.error && h("p.note.failure", { role: "alert" }, row.error),
    row.status === "working" && row.cells.length > 0 && h("p.faint.small", null, "Not checked yet."),
    row.status === "pending" && h("p.note", null, "This has not been answered yet."),
    row.status === "stopped" && h("p.note", null, "The run was stopped before this was answered."),
    why && h("p.note", null, why),
    row.warnings?.map((warning) => h("p.note.warning", null, warning)),
    withSearch && h("p.faint.small", null, found.filter(Boolean).join(" · ")),
  ];
}

function sourceName({ url, title, page }) {
  const link = { href: url, target: "_blank", rel: "noopener noreferrer" };
  const isLink = /^https?:\/\//i.test(url);
  const name = isLink ? h("a", link, title || url) : h("bdi", null, url);
  const aside = isLink ? url.split("/")[2] : page && `page ${page}`;
  return h("figcaption", null, h("strong", null, name), aside && h("span.faint", null, aside));
}

/** `alone` leaves out what comes before and after, for where a picture shows that. */
function inText(text, spans, alone) {
  const letters = [...text]; // Offsets count code points, as Python does.
  const cuts = [...new Set([alone ? [] : [0, letters.length], ...spans].flat())].sort((a, b) => a - b);
  const stretches = cuts.slice(0, -1).map((cut, at) => {
    const stretch = letters.slice(cut, cuts[at + 1]).join("");
    return spans.some(([start, end]) => start <= cut && cut < end) ? h("mark", null, stretch) : stretch;
  });
  return h("blockquote", { dir: "auto", tabindex: 0 }, stretches);
}

function onPicture(picture, quotes, page) {
  const boxes = quotes.flatMap((quote) => quote.boxes);
  const marks = boxes.map(([left, top, right, bottom]) => {
    const box = h("span.box");
    box.style.inset = [top, 1 - right, 1 - bottom, left].map((n) => `${100 * n}%`).join(" ");
    return box;
  });
  const { url: src, width, height } = picture;
  const sheet = h("div.sheet", null, h("img", { src, width, height, alt: `Page ${page}` }), marks);
  const frame = h("div.frame", { tabindex: 0, role: "group", "aria-label": "The page" }, sheet);
  const onclick = () => {
    zoom.textContent = frame.classList.toggle("zoomed") ? "Fit" : "Zoom";
    centre(frame);
  };
  const zoom = h("button.zoom", { type: "button", onclick }, "Zoom");
  const unplaced = quotes.some((quote) => !quote.boxes.length);
  const note = unplaced && h("p.note.warning", null, "A quote could not be found on the picture of its page.");
  return [note, h("div.picture", null, frame, zoom)];
}

/** Scrolls a frame or a passage to its quote, and nothing around it. */
function centre(frame) {
  const quote = frame.querySelector(".box, mark")?.getBoundingClientRect();
  const { top, left, height } = frame.getBoundingClientRect();
  if (quote) frame.scrollBy(quote.left - left - 24, quote.top - top - height / 3);
}

export class ReviewView {
  #rows = new Map(); // Each row on show, with its element.
  #places = new WeakMap(); // Each button, with what it chooses.
  #order = []; // The rows that pass the filter, of which the first are on show.
  #end = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && this.#grow());
  #chosen = null;

  /** With `onCorrect`, cells can be corrected. It is called with the row after each change. */
  constructor(root, review, onCorrect) {
    Object.assign(this, { review, onCorrect, isTable: review.naming.length > 0 });
    this.summary = h("div.summary");
    this.values = h("div.values", { onkeydown: (event) => this.#move(event) });
    this.evidence = h("section.evidence", { "aria-label": "Evidence" });
    this.filter = h("input", { type: "search", placeholder: "Filter", "aria-label": "Filter rows" });
    this.doubtfulFirst = h("input", { type: "checkbox" });
    this.filter.oninput = this.doubtfulFirst.onchange = () => this.#draw();
    this.next = h("button", { type: "button", onclick: () => this.#nextDoubt() }, "Next to check");
    this.sorting = h("label", null, this.doubtfulFirst, "Doubtful first");
    const tools = h("div.tools", null, review.rows.length > 8 && this.filter, this.sorting, this.next);
    const onkeydown = (event) => event.key === "Escape" && this.#close();
    const bar = h("div.bar", null, this.summary, tools);
    const panes = h("div.panes", { onkeydown }, this.values, this.evidence);
    fill(root, h(`div.review.${this.isTable ? "many" : "one"}`, null, bar, panes));
    this.#draw();
  }

  /** Shows what has changed in one row. */
  update(row) {
    const focused = this.values.contains(document.activeElement);
    if (this.isTable && `${this.#columns()}` === `${this.columns}`) {
      this.#rows.get(row)?.replaceWith(this.#tableRow(row));
      this.#watchEnd();
      this.#settle();
    } else this.#draw();
    if (this.#chosen?.row === row) this.#showEvidence();
    if (focused) this.#button()?.focus({ preventScroll: true });
  }

  #columns() {
    return [...new Set(this.review.rows.flatMap((row) => row.cells.map((cell) => cell.column)))];
  }

  #ordered() {
    const wanted = this.filter.value.trim().toLowerCase();
    const text = (row) => [...row.names, row.status, ...row.cells.map(valueOf)].join("\n");
    const rows = this.review.rows.filter((row) => !wanted || text(row).toLowerCase().includes(wanted));
    const doubts = new Map(rows.map((row) => [row, row.cells.filter(isDoubted).length]));
    return this.doubtfulFirst.checked ? rows.sort((a, b) => doubts.get(b) - doubts.get(a)) : rows;
  }

  #draw() {
    this.#rows.clear();
    fill(this.values, this.isTable ? this.#table() : this.#list(this.review.rows[0]));
    this.#settle();
  }

  #settle() {
    const cells = this.review.rows.flatMap((row) => row.cells);
    const tally = (kind, count) => count > 0 && h(`span.badge.${kind}`, null, `${count.toLocaleString("en")} ${kind}`);
    const kindOf = (cell) => markOf(cell) ?? cell.claims?.[0]?.verdict;
    const kinds = this.isTable ? cells.map(kindOf) : cells.flatMap(kindsIn);
    fill(
      this.summary,
      this.isTable && h("strong", null, counted(this.review.rows.length, "row")),
      ["supported", "unchecked", "doubtful", "withheld", "edited"].map((kind) =>
        tally(kind, kinds.filter((each) => each === kind).length),
      ),
      tally("failed", this.review.rows.filter((row) => row.error).length),
    );
    this.next.hidden = this.sorting.hidden = !cells.some(isDoubted);

    const buttons = this.#buttons();
    const first = buttons.map((each) => this.#places.get(each)).find((place) => place.cell?.claims?.length);
    if (!this.#chosen) {
      this.#chosen = first ?? null;
      this.#showEvidence();
    }
    this.#markChosen();
  }

  #table() {
    [this.columns, this.#order, this.body] = [this.#columns(), this.#ordered(), h("tbody")];
    const heads = [this.review.naming.join(", "), ...this.columns].map((name) => h("th", { scope: "col" }, name));
    const none = !this.#order.length && h("p.faint.none", null, "There is no such row.");
    this.#grow();
    return h("div.scroller", null, h("table", null, h("thead", null, h("tr", null, heads)), this.body), none);
  }

  /** Draws more rows, and again whenever the last of them comes into sight. */
  #grow() {
    const more = this.#order.slice(this.#rows.size, this.#rows.size + ROWS_AT_ONCE);
    this.body.append(...more.map((row) => this.#tableRow(row)));
    this.#watchEnd();
  }

  #watchEnd() {
    this.#end.disconnect();
    if (this.#rows.size < this.#order.length) this.#end.observe(this.body.lastChild);
  }

  #tableRow(row) {
    const state = row.status !== "answered" && row.status.replace("_", " ");
    const name = this.#choice(
      { row },
      h("span.value", { dir: "auto" }, row.names.join(", ")),
      state && h(`span.badge.${row.status}`, null, state),
      row.warnings?.length > 0 && h("span.badge.doubtful", null, counted(row.warnings.length, "warning")),
    );
    const cells = this.columns.map((column) => {
      const cell = row.cells.find((each) => each.column === column);
      const why = cell && markOf(cell) === "withheld" && weakest(cell).reason;
      const reason = why && h("span.reason", null, why);
      const choice = cell && this.#choice({ row, cell }, valueIn(cell, row), cellBadge(cell), reason);
      return h(`td.${(cell && markOf(cell)) ?? ""}`, null, choice);
    });
    const element = h(`tr.${row.status}`, null, h("th", { scope: "row" }, name), cells);
    this.#rows.set(row, element);
    return element;
  }

  /** A single answer has a line for each claim, and for each field that has none. */
  #list(row) {
    const lines = row.cells.flatMap((cell) => {
      const isWhole = row.cells.length === 1 && cell.column === "answer";
      const label = (part = "") => {
        const words = isWhole ? part.includes(",") && part.replace(/^,? /, "") : cell.column + part;
        return words && h("span.label", null, words);
      };
      if (markOf(cell) === "edited" || !cell.claims?.length) {
        if (isWhole && !valueOf(cell)) return [];
        const line = this.#choice({ row, cell }, label(), valueIn(cell, row), cellBadge(cell));
        return { line, doubted: false };
      }
      return cell.claims.map((claim) => {
        const value = h(claim.withheld ? "del.value" : "span.value", { dir: "auto" }, worded(claim.value));
        const why = claim.mark && claim.reason && h("span.reason", null, claim.reason);
        const line = this.#choice({ row, cell, claim }, label(claim.part), value, badge(claim), why);
        return { line, doubted: Boolean(claim.mark) };
      });
    });
    if (this.doubtfulFirst.checked) lines.sort((a, b) => b.doubted - a.doubted);
    const items = lines.map(({ line }) => h("li", null, line));
    return [items.length > 0 && h(`ul.${row.status}`, null, items), notesOn(row, true)];
  }

  #choice(place, ...children) {
    const onclick = () => this.#choose(place);
    const button = h("button.choice", { type: "button", tabindex: -1, onclick }, children);
    this.#places.set(button, place);
    return button;
  }

  #buttons(within = this.values) {
    return [...within.querySelectorAll(".choice")];
  }

  /** The chosen value's, or else the first. */
  #button() {
    const buttons = this.#buttons();
    const alike = buttons.filter((button) => {
      const { row, cell } = this.#places.get(button);
      return row === this.#chosen?.row && cell?.column === this.#chosen.cell?.column;
    });
    return alike.find((each) => this.#places.get(each).claim === this.#chosen.claim) ?? alike[0] ?? buttons[0];
  }

  #markChosen() {
    const [before, now] = [this.values.querySelector(".choice[tabindex='0']"), this.#button()];
    before?.removeAttribute("aria-current");
    before?.setAttribute("tabindex", -1);
    now?.setAttribute("tabindex", 0);
    if (now && this.#places.get(now).row === this.#chosen?.row) now.setAttribute("aria-current", "true");
  }

  #choose(place) {
    this.#chosen = place;
    this.#markChosen();
    this.evidence.classList.add("open");
    this.#showEvidence();
    this.#button()?.focus();
  }

  #close() {
    this.evidence.classList.remove("open");
    this.#button()?.focus();
  }

  #move(event) {
    const [down, across] = MOVES[event.key] ?? [];
    if (down === undefined || !this.#places.has(event.target)) return;
    event.preventDefault();
    const line = event.target.closest("tr, li");
    const target = [line.previousElementSibling, line, line.nextElementSibling][1 + down];
    const buttons = target ? this.#buttons(target) : [];
    const at = this.#buttons(line).indexOf(event.target) + across;
    buttons[Math.min(at, buttons.length - 1)]?.click();
  }

  #nextDoubt() {
    const places = this.isTable
      ? this.#order.flatMap((row) => row.cells.map((cell) => ({ row, cell })))
      : this.#buttons().map((button) => this.#places.get(button));
    const at = places.findIndex(({ cell, claim }) => cell === this.#chosen?.cell && claim === this.#chosen.claim);
    const ahead = [...places.slice(at + 1), ...places.slice(0, at + 1)];
    const place = ahead.find(({ cell, claim }) => (claim ? claim.mark : isDoubted(cell)));
    if (!place) return;
    while (this.isTable && !this.#rows.has(place.row)) this.#grow();
    this.#choose(place);
  }

  #showEvidence() {
    if (!this.#chosen) return void fill(this.evidence);
    const { row } = this.#chosen;
    const cell = row.cells.find((each) => each.column === this.#chosen.cell?.column);
    const claim = cell?.claims?.includes(this.#chosen.claim) ? this.#chosen.claim : undefined;
    this.#chosen = { row, cell, claim };
    const claims = claim ? [claim] : (cell?.claims ?? []);
    const opened = cell && weakest(cell);
    const name = [row.names.join(", "), cell?.column].filter(Boolean).join(" · ");
    const close = h("button.close", { type: "button", onclick: () => this.#close() }, "Close");
    const lacking = cell?.claims?.length === 0 && row.status === "answered" && !valueOf(cell);
    fill(
      this.evidence,
      h("header", null, h("h3", { dir: "auto" }, name), close),
      cell && (markOf(cell) === "edited" || !claims.length) && h("p.said", null, valueIn(cell, row), cellBadge(cell)),
      lacking && h("p.faint", null, "Nothing in the sources was found to give this a value."),
      claims.map((each) => this.#claim(row, each, claims.length === 1 || each === opened)),
      this.isTable && notesOn(row, !claims.length),
      this.onCorrect && cell?.claims && this.#correction(row, cell),
    );
    this.evidence.scrollTop = 0;
    this.evidence.querySelectorAll(".frame, blockquote").forEach(centre);
    const open = claims.length > 1 && this.evidence.querySelector("details[open]");
    if (open) this.evidence.scrollTop = open.offsetTop - 60;
  }

  /** Its evidence is drawn only once it is opened, since a cell may hold a long list. */
  #claim(row, claim, open) {
    const part = claim.part.includes(",") && claim.part.replace(/^,? /, "");
    const value = h(claim.withheld ? "del.value" : "span.value", { dir: "auto" }, worded(claim.value));
    const grounds = h("div.grounds", null, open && this.#grounds(row, claim));
    const ontoggle = () => {
      if (grounds.hasChildNodes()) return;
      fill(grounds, this.#grounds(row, claim)).querySelectorAll(".frame, blockquote").forEach(centre);
    };
    const said = h("summary.said", null, part && h("span.faint", null, part), value, badge(claim));
    return h("details.claim", { open, ontoggle }, said, grounds);
  }

  #grounds(row, claim) {
    const byPlace = new Map(); // The quotes of one page share its picture.
    for (const quote of claim.quotes) {
      const place = quote.picture ?? `source ${quote.source}`;
      byPlace.set(place, [...(byPlace.get(place) ?? []), quote]);
    }
    const quotes = [...byPlace].map(([place, own]) => {
      const source = row.sources[own[0].source];
      const picture = (row.pictures ?? this.review.pictures)[place];
      const texts = picture
        ? own.map((quote) => inText(row.sources[quote.source].text, [quote.span], true))
        : inText(source.text, own.map((quote) => quote.span));
      return h("figure", null, sourceName(source), picture && onPicture(picture, own, source.page), texts);
    });
    const nearest = claim.verdict === "unsupported" && quotes.length > 0;
    return [
      claim.reason && h(`p.note.${claim.withheld ? "failure" : "warning"}`, null, claim.reason),
      nearest && h("p.faint.small", null, "The nearest words that were found:"),
      quotes,
    ];
  }

  #correction(row, cell) {
    const isPlain = [cell.value].flat().every((part) => part === null || typeof part !== "object");
    const given = isPlain ? worded(cell.value) : JSON.stringify(cell.value);
    const input = h("input", { type: "text", dir: "auto", value: cell.correction ?? given });
    const correct = (text) => {
      cell.correction = text === given ? undefined : text;
      this.update(row);
      this.#button()?.focus();
      this.onCorrect(row);
    };
    const onsubmit = (event) => {
      event.preventDefault();
      correct(input.value.trim());
    };
    const undo = h("button", { type: "button", onclick: () => correct(given) }, "Undo");
    const label = h("label", null, h("span", null, "Correct this value"), input);
    return h("form.correction", { onsubmit }, label, h("button", null, "Save"), cell.correction !== undefined && undo);
  }
}

function kindsIn(cell) {
  return markOf(cell) === "edited" ? "edited" : (cell.claims ?? []).map((claim) => claim.mark ?? claim.verdict);
}
