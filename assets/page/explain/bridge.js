// Sends the tab's actions to the server one at a time, in order. The other end is workbench/ui/explain/exchange.py.
// Runs once, after storage.js, as a js_on_load, where Gradio provides `element`, `props`, `trigger` and `watch`.
const tab = document.getElementById("explain");
const part = (id) => element.querySelector(`#${id}`);
const waiting = [];
let underWay = null;
let count = 0;
let held = { revision: null, workspace: null };
let shown = {}; // the last finished reply
let unsaved = false;
let lost = false;

function ask(request, afterwards = {}) {
  dismiss();
  waiting.push({ request, ...afterwards });
  sendNext();
}

function sendNext() {
  if (!underWay && waiting.length) send(waiting.shift());
  tab.dataset.state = !underWay ? "idle" : SEARCHES.has(underWay.request.act) ? "searching" : "busy";
}

function send(job, extra = {}) {
  underWay = { ...job, number: ++count };
  const request = { ...job.request, ...extra, number: count, revision: held.revision, cases: ownCases() };
  trigger(SEARCHES.has(request.act) ? "submit" : "click", request);
}

function report(trouble) {
  part("trouble").hidden = !trouble;
  part("trouble").textContent = trouble;
  echo(trouble, part("trouble"), "problem");
}

// A message whose place is scrolled out of sight is repeated at the top of the window, until the next action.
function echo(message, place, tone) {
  const { top, bottom } = place.getBoundingClientRect();
  if (!message || (top > -40 && bottom < innerHeight)) return;
  Object.assign(part("echo"), { textContent: message, className: `banner ${tone}`, hidden: false });
}

function keep(reply, stored) {
  const leftUnsaved = unsaved && reply.problem !== problem;
  try {
    const forked = save(reply, stored);
    unsaved = false;
    part("saved").textContent = "✓ Saved";
    if (leftUnsaved) report("The problem that you just left was not saved. Undo returns to it.");
    else report(forked ? "Another tab changed this problem too. Both versions are kept under My work." : "");
  } catch {
    unsaved = true;
    part("saved").textContent = "Not saved";
    report("Not saved: this browser's storage is full or blocked. Delete something under My work, or save the workspace as a file under Save and export.");
  }
}

function download({ name, base64 }) {
  const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([bytes])), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function receive(reply) {
  if (reply.number !== underWay?.number) return;
  if (reply.started) problem = reply.started;
  if (reply.resend) return send(underWay, held.workspace ? { workspace: held.workspace } : { restart: true });
  document.dispatchEvent(new CustomEvent("workbench:marked", { detail: reply }));
  if (!reply.done) return;
  const job = underWay;
  underWay = null;
  // The panel is patched in place, so another step would open as far down as the last one was read.
  if (`${reply.selected} ${reply.picked}` !== `${shown.selected} ${shown.picked}`) tab.querySelector("#step .panel")?.scrollTo(0, 0);
  shown = reply;
  held = { revision: reply.revision, workspace: reply.workspace ?? held.workspace };
  if (reply.unreadable) [record, held.workspace] = [NO_RECORD, null];
  echo(reply.error || reply.note, tab.querySelector("#status"), reply.error ? "problem" : "stopped");
  if (reply.workspace) keep(reply, reply.error ? null : job.stored);
  else if (lost) report("");
  lost = false;
  if (reply.download) download(reply.download);
  // What was queued behind a refused edit would act on text that the user meant to change.
  if (reply.error) waiting.length = 0;
  if (job.field) setTimeout(() => settle(job, Boolean(reply.error)));
  sendNext();
  if (!underWay) trigger("expand");
}

// A refused text stays in its field, marked, so that nothing typed is lost.
function settle({ field, request }, failed) {
  field.toggleAttribute("data-refused", failed);
  if (!failed && field.value === request.text) field.value = field.getAttribute("value");
}

const isEdited = (field) => field.value !== field.getAttribute("value");
const isQueued = (field) => [underWay, ...waiting].some((job) => job?.field === field && job.request.text === field.value);

function sendEdit(field) {
  const { edit, ...rest } = field.dataset;
  if (isEdited(field) && !isQueued(field)) ask({ ...rest, act: edit, text: field.value }, { field });
}

function revert(field) {
  field.value = field.getAttribute("value");
  field.removeAttribute("data-refused");
}

function act(request) {
  if (request.act === "cancel") {
    waiting.length = 0;
    if (underWay && SEARCHES.has(underWay.request.act)) send({ request });
    return sendNext();
  }
  const fields = tab.querySelectorAll("[data-edit]");
  if (["undo", "redo", "new_problem", "open_example"].includes(request.act)) {
    for (const field of fields) if (field.hasAttribute("data-refused")) revert(field);
  } else if (SEARCHES.has(request.act) || request.act === "state_question") {
    fields.forEach(sendEdit);
  }
  ask(request);
}

tab.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (button?.dataset.act) act({ ...button.dataset });
  if (!button?.dataset.tab) return;
  const target = [...tab.querySelectorAll("#more [role=tab]")].find((each) => each.textContent === button.dataset.tab);
  target?.click();
  target?.scrollIntoView({ behavior: "smooth", block: "center" });
});

tab.addEventListener("submit", (event) => {
  event.preventDefault();
  const field = event.target.elements.text;
  ask({ ...event.target.dataset, text: field.value }, { field });
});

tab.addEventListener("change", ({ target }) => target.dataset.edit && sendEdit(target));

document.addEventListener("workbench:act", ({ detail }) => {
  // Gradio reports a change of these two even when it came from the server.
  const echoes = { open_example: "example", choose_corpus: "corpus" }[detail.act];
  if (!echoes) act(detail);
  else setTimeout(() => detail.key && detail.key !== shown[echoes] && act(detail));
});

function giveUp() {
  [underWay, waiting.length, lost] = [null, 0, true];
  held.revision = "lost";
  report("The server did not answer, so that was not done. Your work is kept in this browser: try again, or reload the page.");
  sendNext();
}

document.addEventListener("workbench:lost", giveUp);

// Gradio reports no failure when the server goes away, so an action that lingers checks on it.
let lingering = null;
setInterval(async () => {
  const job = underWay;
  if (job && job === lingering) {
    const { root, api_prefix: prefix } = window.gradio_config;
    const alive = await fetch(`${root}${prefix}/app_id`).then((response) => response.ok, () => false);
    if (!alive && job === underWay) giveUp();
  }
  lingering = job;
}, 1000);

const dismiss = () => (part("echo").hidden = true);
part("echo").addEventListener("click", dismiss);
addEventListener("scroll", () => scrollY === 0 && dismiss());

part("stored-work").addEventListener("toggle", () =>
  listRecords(part("stored-rows"), (stored) => {
    part("stored-work").hidePopover();
    ask({ act: "open_stored", text: stored.workspace }, { stored });
  }),
);

// Typing that has not been confirmed would not come back after a reload.
window.addEventListener("beforeunload", (event) => {
  if (unsaved || [...tab.querySelectorAll("textarea[data-edit]")].some(isEdited)) event.preventDefault();
});

watch("value", () => receive(JSON.parse(props.value)));
const last = lastRecord();
if (last) {
  adopt(last);
  held = { revision: "stored", workspace: last.workspace };
}
setTimeout(() => ask({ act: "show", ...(last && { workspace: last.workspace }) }));
