// What is asked, and whether it goes on with the job on show or begins another.

import { $, counted } from "./dom.js";
import { draftOfFields, schemaInForm, showFields, showSchema, wrong } from "./fields.js";
import { filesInForm, showFiles } from "./files.js";
import { session } from "./session.js";

const MOST_FILES = 1000;

let job = null;

/** Throws if it cannot be asked as it stands. The schema is text, as the server takes it. */
export function taskInForm(server) {
  const schema = schemaInForm();
  const task = { ...outline(), schema };
  const { question, files, together } = task;
  if (!question && (task.isTalk || !(schema && (files.length || server?.docs)))) {
    const cure = files.length ? "or add the fields to fill from the files" : "or drop in files and name their fields";
    throw wrong($("question"), `Type a question, ${cure}.`);
  }
  const most = together ? (server?.limits.files ?? MOST_FILES) : MOST_FILES;
  if (files.length > most) throw wrong($("picker"), `There are over ${counted(most, "file")}. Remove some.`);
  // Its earlier turns were asked with its fields just as they are defined.
  return { ...task, goesOn: task.goesOn && (!task.isTalk || schema === job.about.schema) };
}

/** As far as it can be told from a form that is half filled. */
function outline() {
  const [question, files, { fields, pasted }] = [$("question").value.trim(), filesInForm(), draftOfFields()];
  const together = files.length > 1 && $("together").checked;
  const names = pasted === null ? fields.map(({ name }) => name).filter(Boolean) : namesIn(pasted);
  const isTalk = files.length
    ? !names.length && (files.length === 1 || together)
    : Boolean(question || job?.about.isTalk);
  const task = { question, files, together, names, isTalk };
  return { ...task, goesOn: Boolean(job?.canGrow) && goesOn(task) };
}

/** A table goes on while it keeps its question, and one of its files and of its fields. */
function goesOn({ question, files, together, names, isTalk }) {
  const { about, fileNames } = job;
  const before = namesIn(about.schema);
  if (isTalk || about.isTalk) return isTalk === about.isTalk && `${names}` === `${before}`;
  const shares = (now, then) => (now.length ? now.some((name) => then.includes(name)) : !then.length);
  const isAlike = question === about.question && together === Boolean(about.together);
  return (
    isAlike &&
    shares(names, before) &&
    shares(
      files.map(({ name }) => name),
      fileNames,
    )
  );
}

function namesIn(schema) {
  try {
    return schema.trim() ? Object.keys(JSON.parse(schema).properties ?? { answer: null }) : [];
  } catch {
    return ["answer"];
  }
}

/** With no job, it is empty. */
export function showForm(shown) {
  job = shown;
  const asked = job?.canGrow ? job.about : {};
  $("question").value = asked.question ?? "";
  $("together").checked = Boolean(asked.together || asked.isTalk);
  $("sets").value = "";
  showSchema(asked.schema ?? "");
  showFiles(job?.canGrow ? job : null);
}

/** What was typed before a reload. It is read first, since showing the form saves another. */
export function draftRestorer() {
  const draft = session.get("draft");
  return () => {
    if (!draft?.fields || draft.job !== job?.about.id) return;
    $("question").value = draft.question;
    showFields(draft);
    formChanged();
  };
}

export function formChanged() {
  const { files, together, isTalk, goesOn } = outline();
  const [anew, isChat] = [job && !goesOn, isTalk || !(files.length || job)];
  $("joining").hidden = files.length < 2;
  $("source").hidden = files.length > 0;
  $("trial").hidden = files.length < 2 || together || (goesOn && !job.left.length);
  $("asking").textContent = isTalk && goesOn ? "Follow-up question" : "Question";
  if (isChat) $("go").textContent = anew ? "Ask in a new conversation" : "Ask";
  else if (goesOn) $("go").textContent = "Update the table";
  else
    $("go").textContent =
      `Read ${files.length ? counted(files.length, "file") : "the documents"}${anew ? " into a new table" : ""}`;
  session.set("draft", { job: job?.about.id, question: $("question").value, ...draftOfFields() });
}

$("task").oninput = $("task").onchange = formChanged;
$("question").onkeydown = (event) => {
  if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
  event.preventDefault();
  $("go").click();
};
