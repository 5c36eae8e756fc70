// The jobs that this browser keeps.

import { $, button, counted, fill, h } from "./dom.js";
import * as store from "./store.js";

/** `open`, `rename` and `remove` each get what is stored about a job. */
export async function listJobs(shown, { open, rename, remove }) {
  const item = (about) => {
    const when = new Date(about.changed ?? about.id).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const told = [h("bdi", about.title), h("span.faint", [when, ...progressOf(about)].join(" · "))];
    const act = (sign, name, action) =>
      button(sign, () => action(about), { class: "remove", "aria-label": `${name} ${about.title}`, title: name });
    const opening = button(told, () => open(about), { class: "open", "aria-current": about.id === shown && "true" });
    return h("li", opening, act("✎", "Rename", rename), act("×", "Delete", remove));
  };
  const jobs = (await store.jobs()).reverse();
  const buttons = () => [...$("jobs").querySelectorAll("button")];
  const focused = buttons().indexOf(document.activeElement);
  fill($("jobs"), jobs.map(item));
  buttons()[focused]?.focus();
  $("earlier").hidden = !jobs.length;
}

function progressOf({ progress, isTalk }) {
  if (!progress) return [];
  const { rows, unanswered, toCheck } = progress;
  const size = `${unanswered ? `${rows - unanswered} of ` : ""}${counted(rows, isTalk ? "question" : "row")}`;
  return toCheck || !unanswered ? [size, toCheck ? `${toCheck} to check` : "nothing to check"] : [size];
}
