// Runs: starting, watching, stopping, keeping and downloading them.

import * as api from "./api.js";
import { $, setUpForm, taskInForm } from "./form.js";
import { counted, fill, h, ReviewView } from "./review.js";
import * as store from "./store.js";

const FILES_AT_ONCE = 3; // A browser has six connections to a host, for all its tabs.
const MOST_STEPS = 200;

let server = null;
let shown = null;

/** `about` is what is stored of it beside its rows. `groups` has each row's files, until a reload. */
class Run {
  stopper = null;
  troubles = new Set();

  constructor(about, saved, groups) {
    const byPlace = new Map(saved.map((row) => [row.place, row]));
    const blank = (name, place) => ({ place, names: name ? [name] : [], status: "stopped", cells: [] });
    const rows = about.names.map((name, place) => byPlace.get(place) ?? blank(name, place));
    Object.assign(this, { about, rows, groups });
    shown = this;
    sessionStorage.setItem("shown", about.id);
    const review = { naming: rows.length > 1 ? ["file"] : [], rows };
    this.view = new ReviewView($("review"), review, (row) => this.keep(row));
    fill($("title"), about.title);
    fill($("steps"));
    fill($("step"), new Date(about.id).toLocaleString([], { dateStyle: "medium", timeStyle: "short" }));
    this.draw();
  }

  static of({ question, schema, groups }) {
    const names = groups.map((files) => files.map((file) => file.name).join(", "));
    const count = groups.flat().length;
    const title = question || (count > 1 ? counted(count, "file") : names[0] || "The server's documents");
    return new Run({ id: Date.now(), title, question, schema, names }, [], groups);
  }

  get left() {
    return this.rows.filter((row) => !row.result);
  }

  async start() {
    const [waiting, began] = [this.left, Date.now()];
    const { signal } = (this.stopper = new AbortController());
    for (const row of waiting) this.change(row, { status: "pending", error: null, cells: [] });
    this.tell(this.groups[0].length ? "Sending" : "Asking");
    const work = async () => {
      while (waiting.length) await this.answer(waiting.shift(), signal);
    };
    await Promise.all(Array.from({ length: FILES_AT_ONCE }, work));
    const outcome = signal.aborted ? "Stopped after" : this.left.length === this.rows.length ? "Failed after" : "Done in";
    fill($("step"), `${outcome} ${((Date.now() - began) / 1000).toFixed(1)} s`);
    const wasOnStop = document.activeElement === $("stop");
    this.stopper = null;
    this.draw();
    if (wasOnStop) $("resume").focus();
  }

  async answer(row, signal) {
    const files = this.groups[row.place];
    const hear = ({ type, message, value }) => {
      if (type === "partial" || type === "dropped") this.change(row, { cells: type === "partial" ? cellsSoFar(value) : [] });
      if (message) this.tell(this.rows.length > 1 ? `${row.names[0]}: ${message}` : message);
    };
    try {
      signal.throwIfAborted();
      checkSize(files);
      this.change(row, { status: "working" });
      this.change(row, { ...(await api.review(this.about, files, signal, hear)), names: row.names });
    } catch (error) {
      this.change(row, { cells: [], ...(signal.aborted ? { status: "stopped" } : { status: "failed", error: error.message }) });
      if (error.status === 401) unlock();
    }
    if (row.result || (row.error && this.rows.length > 1)) await this.keep(row);
  }

  change(row, changes) {
    this.view.update(Object.assign(row, changes));
    this.draw();
  }

  tell(message) {
    fill($("step"), message);
    $("steps").append(h("li", null, message));
    if ($("steps").children.length > MOST_STEPS) $("steps").firstChild.remove();
  }

  async keep(row) {
    try {
      await store.save(this.about, row);
      await listRuns();
    } catch {
      this.troubles.add("This browser could not keep the results. Download them before you reload, or delete earlier runs.");
      this.draw();
    }
  }

  draw() {
    const running = Boolean(this.stopper);
    [$("welcome").hidden, $("run").hidden] = [true, false];
    $("stop").hidden = $("progress").hidden = !running;
    $("go").ariaDisabled = $("runs").inert = running;
    $("resume").hidden = running || !this.groups || !this.left.length;
    $("resume").textContent = this.left.length < this.rows.length ? "Try the rest again" : "Try again";
    $("downloads").hidden = this.left.length === this.rows.length;
    $("log").inert = !$("steps").children.length;
    const ended = this.rows.filter((row) => row.result || row.error).length;
    if (ended) $("progress").value = ended / this.rows.length;
    else $("progress").removeAttribute("value");
    const errors = this.rows.length > 1 ? new Set(this.rows.map((row) => row.error).filter(Boolean)) : [];
    const notes = [...this.troubles, ...[...errors].slice(0, 3)];
    if (notes.join("") !== $("troubles").textContent) {
      fill($("troubles"), notes.map((note) => h("p.note.failure", { role: "alert" }, note)));
    }
  }

  async download(format) {
    const { question, schema, title, names } = this.about;
    const rows = this.rows.map(({ names: [name], result, error, cells }) => {
      const corrected = cells.filter((cell) => cell.correction !== undefined);
      const corrections = Object.fromEntries(corrected.map((cell) => [cell.column, cell.correction]));
      return { name: name ?? question, result, error, corrections };
    });
    this.troubles.clear();
    try {
      const content = await api.table({ format, rows, schema: schema || null, naming: names[0] ? "file" : "question" });
      const name = title.replace(/[^\p{L}\p{N}]+/gu, " ").trim().slice(0, 60) || "table";
      const link = h("a", { href: URL.createObjectURL(content), download: `${name}.${format}` });
      link.click();
      setTimeout(URL.revokeObjectURL, 60_000, link.href);
    } catch (error) {
      this.troubles.add(error.message);
    }
    this.draw();
  }
}

/** The server would hang up in the midst of a large upload, and the browser not say why. */
function checkSize(files) {
  const most = server?.limits.upload_bytes ?? Infinity;
  if (files.reduce((sum, file) => sum + file.size, 0) > most) {
    throw new Error(`${files.map((file) => file.name).join(", ")}: over ${most / 1e6} MB. Send it in smaller parts.`);
  }
}

/** What the model has written so far, less its quotes. None of it is checked yet. */
function cellsSoFar(answer) {
  const bare = (value) => {
    if (Array.isArray(value)) return value.map(bare);
    if (!value || typeof value !== "object") return value;
    if ("statement" in value || "quote" in value) return bare(value.statement ?? value.value);
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, bare(part)]));
  };
  const value = bare(answer);
  const isRecord = value && typeof value === "object" && !Array.isArray(value);
  return Object.entries(isRecord ? value : { answer: value }).map(([column, value]) => ({ column, value }));
}

async function listRuns() {
  const item = (about) => {
    const open = async () => {
      new Run(about, await store.rowsOf(about.id));
      await listRuns();
      document.querySelector("main").focus();
    };
    const remove = async () => {
      if (!confirm(`Delete “${about.title}”, with its corrections?`)) return;
      await store.remove(about.id);
      if (shown?.about.id === about.id) [shown, $("welcome").hidden, $("run").hidden] = [null, false, true];
      await listRuns();
    };
    const day = new Date(about.id).toLocaleDateString([], { day: "numeric", month: "short" });
    const current = shown?.about.id === about.id && "true";
    return h(
      "li",
      null,
      h("button.open", { onclick: open, "aria-current": current }, h("bdi", null, about.title), h("span.faint", null, day)),
      h("button.remove", { onclick: remove, "aria-label": `Delete ${about.title}` }, "×"),
    );
  };
  const runs = (await store.runs()).reverse();
  fill($("runs"), runs.map(item));
  $("earlier").hidden = !runs.length;
  return runs;
}

function complain(message) {
  fill($("problem"), message).hidden = !message;
}

function unlock() {
  const cure = "Ask whoever runs the server for its GROUNDWIRE_TOKEN.";
  $("why").textContent = sessionStorage.getItem("token") ? `That token is wrong. ${cure}` : cure;
  if (!$("lock").open) $("lock").showModal();
}

async function connect() {
  try {
    server = await api.info();
    fill($("source"), server.docs ? "or the server's documents are searched" : "or the web is searched");
    const models = server.reader ? `${server.reader} reads, ${server.model} composes` : server.model;
    fill($("about"), `Groundwire ${server.version} · ${models}`);
  } catch (error) {
    if (error.status === 401) unlock();
    else complain(error.message);
  }
}

setUpForm();
$("task").onsubmit = (event) => {
  event.preventDefault();
  if (shown?.stopper) return complain("A run is under way. Wait for it, or stop it.");
  try {
    Run.of(taskInForm(server)).start().then(() => complain(""));
    complain("");
    document.querySelector("main").focus({ preventScroll: true });
    document.querySelector("main").scrollIntoView({ block: "nearest" });
  } catch (error) {
    complain(error.message);
  }
};
$("stop").onclick = () => shown.stopper.abort();
$("resume").onclick = () => shown.start();
$("downloads").onclick = ({ target }) => target.value && shown.download(target.value);
$("lock").onsubmit = () => {
  sessionStorage.setItem("token", $("token").value.trim());
  $("token").value = "";
  connect();
};
onbeforeunload = (event) => void (shown?.stopper && event.preventDefault());

connect();
const runs = await listRuns().catch(() => []);
const last = runs.find((about) => String(about.id) === sessionStorage.getItem("shown"));
if (last) {
  const rows = await store.rowsOf(last.id);
  if (!shown) new Run(last, rows);
  await listRuns();
}
