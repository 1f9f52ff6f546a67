// Workspaces in the browser's storage, one record a problem. A tab never writes over what it has not seen.
const PREFIX = "workbench:workspace:";
const OPEN_RECORD = "workbench:open";
const OWN_CASES = "workbench:cases";
const NO_RECORD = { key: null, raw: null };
let record = NO_RECORD; // as this tab last read or wrote it
let problem = null; // the server's name for the problem in that record
const leftBehind = { keyOf: {}, records: {} }; // the other problems, which undo and redo can return to
let cases = { seen: null, mine: null }; // the user's own, as JSON: as last found in storage, and as this tab has them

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

function ownCases() {
  try {
    const stored = localStorage.getItem(OWN_CASES);
    if (stored !== cases.seen) cases = { seen: stored, mine: stored };
  } catch {
    // storage is blocked, so this tab's cases are all that there are
  }
  return cases.mine;
}

// Changes to the record of another problem. Returns whether that problem has none yet.
function turnTo(next, stored) {
  // A problem that was only looked at has no place of its own: it gives way to the next one.
  if (record.touched) {
    leftBehind.keyOf[problem] = record.key;
    leftBehind.records[record.key] = record;
  }
  const known = stored ?? leftBehind.records[leftBehind.keyOf[next]];
  if (known) record = known;
  else if (record.touched) record = NO_RECORD;
  problem = next;
  return !known;
}

// Returns whether another tab had changed the record, in which case this tab's work became a new one.
function save(reply, stored) {
  const workspace = JSON.parse(reply.workspace);
  cases.mine = JSON.stringify(workspace.workspace.tree.own_cases);
  const opened = reply.problem !== problem && turnTo(reply.problem, stored);
  const current = record.key && localStorage.getItem(record.key);
  const conflict = Boolean(current) && current !== record.raw && !opened;
  const reuse = current && current === record.raw;
  const key = reuse ? record.key : `${PREFIX}${Date.now().toString(36)}${Math.random().toString(36).slice(2, 8)}`;
  const about = { title: reply.title, savedAt: Date.now(), touched: Boolean(reply.keep || !opened) };
  const raw = JSON.stringify({ ...about, workspace });
  if (!reuse) record = NO_RECORD;
  localStorage.setItem(key, raw);
  adopt({ key, raw, ...about });
  if (cases.mine !== cases.seen) localStorage.setItem(OWN_CASES, cases.mine);
  cases.seen = cases.mine;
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
