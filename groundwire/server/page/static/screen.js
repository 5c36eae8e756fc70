// The job on show: its review, how far its run is, and what can be done with it.

import { Desk } from "./desk.js";
import { $, counted, fill, h } from "./dom.js";
import { download } from "./downloads.js";
import { isDone } from "./job.js";
import { note } from "./notes.js";
import { run } from "./running.js";
import { ReviewView } from "./view.js";

const MOST_STEPS = 200;
const MOST_NAMED = 10;

export class Screen {
  stopper = null;
  #remarks = [];

  constructor(job, server) {
    Object.assign(this, { job, server, desk: new Desk(job, server) });
    job.onchange = (row) => {
      if (row) this.desk.view.update(row);
      else this.#drawReview();
      this.draw();
    };
    for (const id of ["steps", "step", "remarks"]) fill($(id));
    [$("welcome").hidden, $("job").hidden] = [true, false];
    job.onchange();
  }

  close() {
    this.job.onchange = () => {};
    fill($("review"));
    [$("welcome").hidden, $("job").hidden] = [false, true];
  }

  async start(rows = this.job.left) {
    this.stopper = new AbortController();
    const [{ signal }, began] = [this.stopper, Date.now()];
    const tell = (event, row) => this.#tell(event, row);
    this.#tell({ message: "Starting" });
    if (this.job.about.isTalk && rows.length) this.#turnTo(rows[0]);
    await run(this.job, rows, { signal, tell, limits: this.server?.limits });
    const outcome = signal.aborted ? "Stopped after" : rows.length && !rows.some(isDone) ? "Failed after" : "Done in";
    fill($("step"), `${outcome} ${((Date.now() - began) / 1000).toFixed(1)} s`);
    if (this.job.about.isTalk && rows.length) this.#turnTo(rows.at(-1));
    if (document.activeElement === $("stop")) document.querySelector("main").focus();
    this.stopper = this.loading = null;
    this.draw();
  }

  async download(format) {
    this.#remarks = await download(this.job, format, this.server.limits).catch((error) => [error.message]);
    this.draw();
  }

  draw() {
    const [{ about, rows, left }, isRunning] = [this.job, Boolean(this.stopper)];
    const isBegun = left.length < rows.length;
    if ($("title").textContent !== about.title) fill($("title"), about.title);
    $("stop").hidden = $("progress").hidden = !isRunning;
    $("go").ariaDisabled = $("trial").ariaDisabled = $("new").ariaDisabled = $("jobs").inert = isRunning;
    $("resume").hidden = isRunning || !left.length || !this.job.canGrow;
    const isUntried = left.some((row) => !row.error) && rows.length > 1;
    $("resume").textContent = isUntried ? `Go on with ${counted(left.length, "row")}` : "Try again";
    $("downloads").hidden = !isBegun && !rows.some((row) => row.outcome);
    $("log").inert = !$("steps").children.length;
    const share = this.loading ?? rows.filter((row) => isDone(row) || row.error).length / rows.length;
    if (share && share < 1) $("progress").value = share;
    else $("progress").removeAttribute("value");
    const remarks = [...this.#remarks, ...this.#standingRemarks()].filter(Boolean);
    if (remarks.join("") !== $("remarks").textContent)
      fill(
        $("remarks"),
        remarks.map((each) => note("warning", each)),
      );
  }

  #standingRemarks() {
    const { job } = this;
    const needed = job.canGrow ? job.left.flatMap((row) => row.files).filter((name) => !job.has(name)) : [];
    const more = needed.length > MOST_NAMED ? ` and ${counted(needed.length - MOST_NAMED, "other")}` : "";
    const { unplaced } = job;
    return [
      needed.length && `To go on, add these files again: ${needed.slice(0, MOST_NAMED).join(", ")}${more}.`,
      job.unkept.size &&
        `This browser has no room for ${counted(job.unkept.size, "file")}, which a reload will ask for.`,
      unplaced &&
        `${counted(unplaced, "decision")} on fields or files that you removed will be back if you add them again.`,
    ];
  }

  #drawReview() {
    const { about, rows } = this.job;
    const before = this.desk.view?.chosen;
    const naming = rows.length > 1 && !about.isTalk ? about.naming : [];
    for (const row of this.job.left) for (const name of row.files) this.desk.viewer.library.forget(name);
    this.desk.view = new ReviewView($("review"), { naming, rows }, this.desk);
    if (rows.includes(before?.row)) this.#turnTo(before.row, before.cell?.column);
  }

  #turnTo(row, column) {
    const own = this.desk.view.values.places().filter((place) => place.row === row);
    const place = own.find(({ cell }) => cell.column === column) ?? own[0];
    if (place) this.desk.view.choose(place, false);
    else $("review").querySelector(".turn:last-child")?.scrollIntoView({ block: "nearest" });
  }

  #tell({ type, message, value }, row) {
    const isOneOfMany = row && type === "step" && this.job.rows.length > 1 && !this.job.about.isTalk;
    const told = isOneOfMany ? `${row.names[0]}: ${message}` : message;
    this.loading = type === "loading" && value?.total ? value.done / value.total : null;
    fill($("step"), told);
    $("steps").append(h("li", told));
    if ($("steps").children.length > MOST_STEPS) $("steps").firstChild.remove();
    this.draw();
  }
}
