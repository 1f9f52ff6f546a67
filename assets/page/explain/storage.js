// Workspaces in the browser's storage, one record a problem. A tab never writes over what it has not seen.
const PREFIX = "workbench:workspace:";
const OPEN_RECORD = "workbench:open";
let record = { key: null, raw: null }; // as this tab last read or wrote it

function storedRecords() {
  const read = (key) => {
    try {
      const raw = localStorage.getItem(key);
      const { title, savedAt, touched, workspace } = JSON.parse(raw);
      return { key, raw, title, savedAt, touched, workspace: JSON.stringify(workspace) };
    } catch {
      return null;
    }
  };
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX));
    return keys.map(read).filter(Boolean).sort((first, second) => second.savedAt - first.savedAt);
  } catch {
    return []; // storage is blocked, which the first save will report
  }
}

function adopt(stored) {
  record = stored;
  sessionStorage.setItem(OPEN_RECORD, stored.key);
}

function lastRecord() {
  const records = storedRecords();
  return records.length && (records.find(({ key }) => key === sessionStorage.getItem(OPEN_RECORD)) ?? records[0]);
}

// Returns whether another tab had changed the record, in which case this tab's work became a new one.
function save({ workspace, title, opened, keep }) {
  const current = record.key && localStorage.getItem(record.key);
  const conflict = Boolean(current) && current !== record.raw && !opened;
  // A problem that was only looked at gives way to the next one.
  const reuse = current === record.raw && current && !(opened && record.touched);
  const key = reuse ? record.key : `${PREFIX}${Date.now().toString(36)}${Math.random().toString(36).slice(2, 8)}`;
  const touched = Boolean(keep || !opened);
  const raw = JSON.stringify({ title, savedAt: Date.now(), touched, workspace: JSON.parse(workspace) });
  if (!reuse) record = { key: null, raw: null };
  localStorage.setItem(key, raw);
  adopt({ key, raw, touched });
  return conflict;
}

function listRecords(list, open) {
  const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const rows = storedRecords().filter(({ touched }) => touched).map((stored) => {
    const row = make("div", { className: "line row" });
    const isOpen = stored.key === record.key;
    const remove = () => {
      if (!confirm(`Delete “${stored.title}” from this browser?`)) return;
      localStorage.removeItem(stored.key);
      listRecords(list, open);
    };
    row.append(
      make("span", { className: "grow", textContent: stored.title || "(no hypothesis)" }),
      make("span", { className: "quiet", textContent: new Date(stored.savedAt).toLocaleString() }),
      make("button", { textContent: isOpen ? "In this tab" : "Open", disabled: isOpen, onclick: () => open(stored) }),
      make("button", { textContent: "Delete", disabled: isOpen, onclick: remove }),
    );
    return row;
  });
  list.replaceChildren(...(rows.length ? rows : [make("p", { textContent: "Nothing yet." })]));
}
