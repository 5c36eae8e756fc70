// Finished results, kept in this browser. Each row is a record, so that saving one costs only it.

const opened = new Promise((resolve, reject) => {
  const request = indexedDB.open("groundwire", 1);
  request.onupgradeneeded = () => {
    request.result.createObjectStore("runs", { keyPath: "id" });
    request.result.createObjectStore("rows", { keyPath: ["run", "place"] });
  };
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

async function transact(mode, work) {
  const transaction = (await opened).transaction(["runs", "rows"], mode);
  const request = work(transaction.objectStore("runs"), transaction.objectStore("rows"));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

const rowsIn = (id) => IDBKeyRange.bound([id, 0], [id, Infinity]);

export const runs = () => transact("readonly", (runs) => runs.getAll());
export const rowsOf = (id) => transact("readonly", (_, rows) => rows.getAll(rowsIn(id)));

export const save = (run, row) =>
  transact("readwrite", (runs, rows) => {
    runs.put(run);
    rows.put({ ...row, run: run.id });
  });

export const remove = (id) =>
  transact("readwrite", (runs, rows) => {
    runs.delete(id);
    rows.delete(rowsIn(id));
  });
