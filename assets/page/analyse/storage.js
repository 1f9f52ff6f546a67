// The scripts in this folder run as one, as the tab's js_on_load, where Gradio provides `element`, `server` and `trigger`.
// This one keeps runs and annotations in IndexedDB, since a hosted app's disk does not outlive a restart.

const part = (name) => element.querySelector(`[data-part="${name}"]`);
const otherTabs = new BroadcastChannel("entailment-workbench");
const STORES = ["labels", "runs", "annotations"]; // each keyed by a run's id
// What the browser refused to store. It is still shown and exported, and saved with the next change that succeeds.
const unsaved = Object.fromEntries(STORES.map((store) => [store, new Map()]));

const settled = (request, event = "onsuccess") => new Promise((resolve, reject) => {
  request[event] = () => resolve(request.result);
  request.onerror = request.onabort = (failure) => reject(failure.target.error);
});

const database = (async () => {
  const request = indexedDB.open("entailment-workbench", 1);
  request.onupgradeneeded = () => STORES.forEach((store) => request.result.createObjectStore(store));
  return settled(request);
})().catch(() => null);

async function stored(store, id) {
  const waiting = unsaved[store].get(id) ?? [];
  const request = (await database)?.transaction(store).objectStore(store).get(id);
  return waiting.reduce((value, change) => change(value), request ? await settled(request) : undefined);
}

async function storedLabels() {
  const keys = (await database)?.transaction("labels").objectStore("labels").getAllKeys();
  const ids = new Set([...(keys ? await settled(keys) : []), ...unsaved.labels.keys()]);
  const labels = await Promise.all([...ids].map(async (id) => ({ id, ...(await stored("labels", id)) })));
  return labels.filter(({ label }) => label).sort((a, b) => b.added - a.added);
}

let writing = Promise.resolve();

// `change` is given what is stored at that moment, inside one transaction, so that no tab overwrites another's work.
function update(store, id, change) {
  writing = writing.then(async () => {
    const changes = [...(unsaved[store].get(id) ?? []), change];
    let saved = true;
    try {
      const transaction = (await database).transaction(store, "readwrite");
      const done = settled(transaction, "oncomplete");
      const records = transaction.objectStore(store);
      const value = changes.reduce((current, next) => next(current), await settled(records.get(id)));
      value === undefined ? records.delete(id) : records.put(value, id);
      await done;
      unsaved[store].delete(id);
      otherTabs.postMessage({ store, id });
    } catch {
      unsaved[store].set(id, changes);
      saved = false;
    }
    part("unsaved").hidden = !hasUnsaved();
    return saved;
  });
  return writing;
}

const hasUnsaved = () => STORES.some((store) => unsaved[store].size);
window.addEventListener("beforeunload", (event) => hasUnsaved() && event.preventDefault());
