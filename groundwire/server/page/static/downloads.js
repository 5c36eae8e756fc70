// A job as a file, and a workbook as a job.

import * as api from "./api.js";
import { h } from "./dom.js";
import { Job } from "./job.js";

export function saveAs(content, title, ending) {
  const name =
    title
      .replace(/[^\p{L}\p{N}]+/gu, " ")
      .trim()
      .slice(0, 60) || "table";
  const link = h("a", { href: URL.createObjectURL(content), download: `${name}.${ending}` });
  link.click();
  setTimeout(URL.revokeObjectURL, 60_000, link.href);
}

/** Gives what there is to say of it. */
export async function download(job, format, limits) {
  const { question, schema, title, isTalk } = job.about;
  const book = await job.book();
  const rows = job.rows.map(({ names, question: asked, outcome, answers, error, decisions, origin }) => {
    const name = asked ?? names[0] ?? question;
    return { name, outcome, answers, error: error?.replace("\n\n", " "), decisions, origin: book ? origin : null };
  });
  const [files, left] = format === "html" ? await quotedFiles(job, limits) : [[], 0];
  const body = { format, title, question, schema: schema || null, naming: isTalk ? "question" : "file", rows };
  const { content, lost } = await api.download(body, files, book);
  saveAs(content, title, format);
  return left ? [`The report shows the quotes of ${left} of the files in their text, not on their pages.`] : lost;
}

/** As many of those with pages as the server takes at once, and how many others there are. */
async function quotedFiles(job, limits) {
  const paged = job.rows.filter((row) => row.sources?.some((source) => source.page));
  const names = [...new Set(paged.flatMap((row) => row.files))];
  const files = [];
  let room = limits.upload_bytes / 2;
  for (const name of names.filter((each) => job.has(each)).slice(0, limits.files)) {
    const file = await job.file(name);
    room -= file.size;
    if (room > 0) files.push(file);
  }
  return [files, names.length - files.length];
}

export async function jobOfWorkbook(book) {
  const { rows, naming, ...task } = await api.opened(book);
  const isTalk = `${naming}` === "question" && !task.question;
  const job = Job.begin({ ...task, naming, isTalk, files: [], title: book.name.replace(/\.xlsx$/i, "") });
  await job.takeBook(book, rows);
  return job;
}
