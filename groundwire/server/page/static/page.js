// The page's buttons, and which job is on show.

import * as api from "./api.js";
import { $, fill } from "./dom.js";
import { jobOfWorkbook } from "./downloads.js";
import { listJobs } from "./earlier.js";
import { switchForm } from "./fields.js";
import { draftRestorer, formChanged, showForm, taskInForm } from "./form.js";
import { Job } from "./job.js";
import { Screen } from "./screen.js";
import { session } from "./session.js";
import { exportSet, forgetSet, listSets, saveSet, useSet } from "./sets.js";
import * as store from "./store.js";

let server = null;
let shown = null;
let isBusy = false;

const main = document.querySelector("main");
const list = () => listJobs(shown?.job.about.id, actions);

function complain(message) {
  fill($("problem"), message).hidden = !message;
}

/** A handler whose failure is shown under the form. */
const told = (action) => async (given) => {
  try {
    complain("");
    await action(given);
  } catch (error) {
    complain(
      error.name.startsWith("Not")
        ? "A file has been changed or moved since it was added. Add it again."
        : error.message,
    );
  }
  formChanged();
};

/** Only while nothing else of this kind is under way. */
const alone = (action) =>
  told(async (given) => {
    if (isBusy) throw new Error("A run is under way. Wait for it, or stop it.");
    isBusy = true;
    await Promise.resolve(given)
      .then(action)
      .finally(() => (isBusy = false));
    complain("");
  });

const mayLeave = () =>
  !shown?.job.isUnsaved || confirm("This job could not be kept in the browser. Leave it all the same?");

function show(job) {
  shown?.close();
  shown = job ? new Screen(job, server) : null;
  session.set("shown", job?.about.id ?? null);
  showForm(job);
  list();
}

async function begin(isTrial) {
  const task = taskInForm(server);
  if (!task.goesOn && !mayLeave()) return;
  const job = task.goesOn ? shown.job : Job.begin(task);
  for (const entry of task.goesOn ? [] : task.files) entry.file ??= await shown.job.file(entry.name);
  await job.grow(task);
  if (task.goesOn) showForm(job);
  else show(job);
  if (!task.isTalk) main.focus({ preventScroll: true });
  main.scrollIntoView({ block: "nearest" });
  await shown.start(task.isTalk ? job.rows.slice(-1) : job.left.slice(0, isTrial ? 1 : Infinity));
}

const actions = {
  open: alone(async ({ id }) => {
    if (mayLeave()) show(await Job.open(id));
    main.focus();
  }),
  async rename(about) {
    const title = prompt("A name for this job", about.title)?.trim();
    if (!title) return;
    if (about.id === shown?.job.about.id) await shown.job.rename(title);
    else await store.saveJob(about, { title });
    shown?.draw();
    await list();
  },
  async remove({ id, title }) {
    if (!confirm(`Delete “${title}”, with its files and your decisions?`)) return;
    await store.removeJob(id);
    if (id === shown?.job.about.id) show(null);
    await list();
  },
};

async function connect() {
  try {
    server = await api.info();
    if (shown) shown.server = shown.desk.server = server;
    fill($("source"), server.docs ? "or the server's documents are searched" : "or the web is searched");
    const models = server.reader ? `${server.reader} reads` : server.model;
    fill($("about"), `Groundwire ${server.version} · ${models}`);
  } catch (error) {
    if (error.status !== 401) complain(error.message);
  }
}

$("task").onsubmit = (event) => {
  event.preventDefault();
  alone(begin)(event.submitter === $("trial"));
};
$("new").onclick = alone(() => {
  if (mayLeave()) show(null);
  $("question").focus();
});
$("book").onchange = alone(async () => {
  const [book] = $("book").files;
  $("book").value = "";
  if (book && mayLeave()) show(await jobOfWorkbook(book));
});
$("stop").onclick = () => shown.stopper.abort();
// The second click of a double one was meant for Stop, in whose place this appears.
$("resume").onclick = (event) => event.detail < 2 && alone(() => shown.start())();
$("downloads").onclick = ({ target }) => target.value && shown.download(target.value);
$("fold").onclick = () => {
  $("fold").ariaExpanded = !document.body.classList.toggle("folded");
};
$("switch").onclick = told(switchForm);
$("sets").onchange = told(useSet);
$("keep").onclick = told(saveSet);
$("forget").onclick = told(forgetSet);
$("export").onclick = told(exportSet);
$("lock").onsubmit = () => {
  session.set("token", $("token").value.trim());
  $("token").value = "";
  connect();
};

addEventListener("locked", () => {
  const cure = "Ask whoever runs the server for it.";
  $("why").textContent = session.get("token") ? `That token is wrong. ${cure}` : cure;
  if (!$("lock").open) $("lock").showModal();
});
addEventListener("beforeunload", (event) => {
  if (shown?.stopper || shown?.job.isUnsaved) event.preventDefault();
});

store.news.addEventListener("trouble", ({ detail }) => {
  fill($("unkept"), detail).hidden = !detail;
});
store.news.addEventListener("saved", list);
store.news.addEventListener("change", async ({ detail: { run, place, isWhole } }) => {
  const job = run === shown?.job.about.id && shown?.job;
  if (job && (isWhole || place !== undefined)) {
    if (!(await job.refresh(place))) show(null);
    else if (isWhole) showForm(job);
  } else if (job) {
    job.about.title = ((await store.job(run)) ?? job.about).title;
    shown?.draw();
  }
  await (run ? list() : listSets());
});

const restoreDraft = draftRestorer();
await Promise.all([connect(), listSets()]);
show(session.get("shown") && (await Job.open(session.get("shown"))));
restoreDraft();
$("task").inert = false;
