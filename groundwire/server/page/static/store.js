// Work, kept in this browser. Each row and each decision is a record of its own, so that saving one
// costs only it, and two tabs do not write over each other.

import { upgrade, VERSION } from "./upgrade.js";

const OF_A_JOB = ["rows", "decisions", "files"];
// Files can be added again and decisions cannot, so room for those is taken before any file is kept.
const [RESERVE, RESERVE_BYTES] = ["reserve", 5e6];
const REFUSED = "This browser does not let the page keep anything, so a reload would lose your work.";
const FULL = "This browser's store is full, so a reload would lose your latest work. Delete earlier jobs to make room.";
const NEARLY_FULL = "This browser's store is nearly full. Delete earlier jobs to make room.";
const CURE = "Download the table as Excel before you leave: the page can open that again.";

const tabs = new BroadcastChannel("groundwire");

/** Tells of a `trouble`, and of a `change` that another tab has made. */
export const news = new EventTarget();
const tell = (kind, detail) => news.dispatchEvent(new CustomEvent(kind, { detail }));
tabs.onmessage = ({ data }) => tell("change", data);

let database;
let reserved;

function connect(resolve, reject) {
  const request = indexedDB.open("groundwire", VERSION);
  request.onupgradeneeded = ({ oldVersion }) => upgrade(request.transaction, oldVersion);
  request.onblocked = () => tell("trouble", "Another tab has an earlier version of this page open. Close it to go on.");
  request.onerror = () => reject(request.error);
  request.onsuccess = () => {
    request.result.onversionchange = () => request.result.close();
    tell("trouble", "");
    resolve(request.result);
  };
}

async function transact(mode, work) {
  database ??= new Promise(connect);
  const names = ["runs", "sets", ...OF_A_JOB];
  const transaction = (await database).transaction(names, mode);
  const request = work(Object.fromEntries(names.map((name) => [name, transaction.objectStore(name)])));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

const complain = (error) => void tell("trouble", `${error?.name === "QuotaExceededError" ? FULL : REFUSED} ${CURE}`);
const read = (work) => transact("readonly", work).catch(complain);

/** Says whether it is kept. `change` is what other tabs hear. */
async function write(change, work) {
  try {
    await transact("readwrite", work).catch(async (error) => {
      if (error?.name !== "QuotaExceededError") throw error;
      await transact("readwrite", ({ files }) => files.delete(RESERVE));
      await transact("readwrite", work);
      tell("trouble", `${NEARLY_FULL} ${CURE}`);
    });
    tabs.postMessage(change);
    return true;
  } catch (error) {
    complain(error);
    return false;
  }
}

const under = (...key) => IDBKeyRange.bound(key, [...key, []]);
const all = async (name, ...key) =>
  (await read((stores) => stores[name].getAll(key.length ? under(...key) : null))) ?? [];

export const jobs = () => all("runs");
export const sets = () => all("sets");
export const job = (run) => read(({ runs }) => runs.get(run));
export const rows = (...key) => all("rows", ...key);
export const decisions = (...key) => all("decisions", ...key);
export const file = (run, name) => read(({ files }) => files.get([run, name]));

export async function fileNames(run) {
  return ((await read(({ files }) => files.getAllKeys(under(run)))) ?? []).map(([, name]) => name);
}

/** `about` is the whole of it, for a job that is not there. Else only `changes` are written. */
export const saveJob = (about, changes, rows = []) =>
  write({ run: about.id, isWhole: rows.length > 0 }, (stores) => {
    stores.runs.get(about.id).onsuccess = ({ target }) => stores.runs.put({ ...(target.result ?? about), ...changes });
    for (const row of rows) stores.rows.put(row);
  });

export const saveRow = (row) => write({ run: row.run, place: row.place }, ({ rows }) => rows.put(row));

export const saveDecision = (run, place, field, decision) =>
  write({ run, place }, ({ decisions }) =>
    decision ? decisions.put({ run, place, field, decision }) : decisions.delete([run, place, field]),
  );

/** Says whether there was room for it. */
export async function saveFile(run, name, content) {
  try {
    reserved ??= transact("readwrite", ({ files }) => files.put(new Blob([new ArrayBuffer(RESERVE_BYTES)]), RESERVE));
    await reserved;
    await transact("readwrite", ({ files }) => files.put(content, [run, name]));
    return true;
  } catch {
    return false;
  }
}

export const saveSet = (set) => write({}, ({ sets }) => sets.put(set));
export const removeSet = (name) => write({}, ({ sets }) => sets.delete(name));

export const removeJob = (run) =>
  write({ run, isWhole: true }, (stores) => {
    stores.runs.delete(run);
    for (const name of OF_A_JOB) stores[name].delete(under(run));
  });
