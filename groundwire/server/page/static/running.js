// Asking for a job's rows, a few at a time.

import * as api from "./api.js";
import { heldIn, isRecord, worded } from "./cells.js";

const ROWS_AT_ONCE = 3; // A browser has six connections to a host, for all its tabs.
const MOST_TURNS = 20;

/** `tell` gets each step's event. */
export async function run(job, rows, { signal, tell, limits }) {
  const waiting = [...rows];
  const work = async () => {
    while (waiting.length && !signal.aborted) await answer(job, waiting.shift(), { signal, tell, limits });
  };
  await Promise.all(Array.from({ length: job.about.isTalk ? 1 : ROWS_AT_ONCE }, work));
}

async function answer(job, row, { signal, tell, limits }) {
  const cells = row.outcome ? row.cells : [];
  const hear = (event) => {
    const isDraft = !cells.length && ["partial", "dropped"].includes(event.type);
    if (isDraft) job.change(row, { cells: event.type === "partial" ? cellsSoFar(event.value) : [] });
    if (["step", "loading"].includes(event.type)) tell(event, row);
  };
  job.change(row, { status: "working", error: null, cells });
  try {
    const files = await Promise.all(row.files.map((name) => job.file(name)));
    const sent = files.every(Boolean) ? files : [];
    checkSize(sent, limits);
    const answered = await api.answered(asked(job, row), sent, signal, hear);
    job.change(row, { ...answered, names: row.names, answers: null, pictures: null });
  } catch (error) {
    const failure = error.code === "file_needed" ? { status: "pending" } : { status: "failed", error: error.message };
    job.change(row, { cells, ...(signal.aborted ? { status: "stopped" } : failure) });
  }
  await job.keep(row);
}

function asked(job, row) {
  const { question, schema, isTalk } = job.about;
  const earlier = isTalk ? job.rows.slice(0, job.rows.indexOf(row)).filter((turn) => turn.outcome) : [];
  const history = earlier.slice(-MOST_TURNS).flatMap((turn) => [
    { role: "user", content: turn.question },
    { role: "assistant", content: said(turn) },
  ]);
  const stored = { name: row.names[0] ?? "", outcome: row.outcome, answers: row.answers };
  return {
    ...stored,
    question: row.question ?? question,
    schema: schema || null,
    history,
    has_own: row.files.length > 0,
  };
}

/** With a person's corrections, and without what was withheld. */
function said({ cells }) {
  const parts = cells.filter((cell) => worded(heldIn(cell)));
  const named = parts.map((cell) => (cells.length > 1 ? `${cell.column}: ` : "") + worded(heldIn(cell)));
  return named.join("\n") || "No answer was found.";
}

/** The server would hang up in the midst of a large upload, and the browser not say why. */
function checkSize(files, limits) {
  const most = limits?.upload_bytes ?? Infinity;
  if (files.reduce((sum, file) => sum + file.size, 0) > most) {
    throw new Error(`${files.map((file) => file.name).join(", ")}: over ${most / 1e6} MB. Send it in smaller parts.`);
  }
}

/** What the model has written so far, less its quotes. None of it is checked yet. */
function cellsSoFar(draft) {
  const bare = (value) => {
    if (Array.isArray(value)) return value.map(bare);
    if (!isRecord(value)) return value;
    if ("statement" in value || "quote" in value) return bare(value.statement ?? value.value);
    return Object.fromEntries(Object.entries(value).map(([name, part]) => [name, bare(part)]));
  };
  const whole = bare(draft);
  return Object.entries(isRecord(whole) ? whole : { answer: whole }).map(([column, value]) => ({ column, value }));
}
