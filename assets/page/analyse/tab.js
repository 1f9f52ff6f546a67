// What the tab shows, and what each click and key does.

const view = {
  run: null,
  baseline: null,
  annotations: {},
  selection: { slices: [], query: "", order: "run" },
  order: [], // the positions that the selection lists
  position: null, // of the example on show
  wanted: null, // of the one that has been asked for
  example: null,
};
let catalogue = { offers: [] };
const root = element.querySelector(".analysis");
const isNarrow = () => getComputedStyle(element.querySelector(".an-panes")).display !== "grid";

// Answers can overtake one another. Only the last request for each region is shown.
const requests = {};
async function latest(region, request) {
  const mine = (requests[region] = request);
  const answer = await mine;
  return requests[region] === mine ? answer : null;
}

async function loadCatalogue() {
  const known = catalogue.forms;
  catalogue = await ask("catalogue");
  if (catalogue.forms !== known) part("forms").innerHTML = catalogue.forms;
  await showChoices();
}

async function showChoices() {
  const mine = await storedLabels();
  const offers = catalogue.offers.filter(({ id }) => !mine.some((other) => other.id === id));
  for (const [name, chosen] of [["run", view.run], ["baseline", view.baseline]]) {
    const groups = [["In this browser", mine], ["Ready to open", offers]].map(([label, runs]) => {
      const group = Object.assign(document.createElement("optgroup"), { label });
      group.append(...runs.filter(({ id }) => name === "run" || id !== view.run?.id).map((run) => new Option(run.label, run.id)));
      return group;
    });
    const none = name === "baseline" || !chosen ? [new Option(name === "run" ? "Choose a run" : "No other run", "")] : [];
    part(name).replaceChildren(...none, ...groups.filter((group) => group.children.length));
    part(name).value = chosen?.id ?? "";
  }
  root.classList.toggle("an-no-run", !view.run);
}

async function fetched(id) {
  if (!(await stored("runs", id))) await keep(await ask("offer", { name: id }));
  return opened(id);
}

async function busy(action) {
  root.setAttribute("aria-busy", true);
  try {
    await action();
  } finally {
    await showChoices();
    root.setAttribute("aria-busy", false);
  }
}

async function openRun(id, startProving = false) {
  say("");
  await busy(async () => {
    const run = await latest("run", fetched(id));
    if (!run) return;
    const annotations = (await stored("annotations", id)) ?? {};
    closeExample();
    Object.assign(view, { run, annotations, baseline: null });
    Object.assign(view.selection, { slices: [], query: (part("query").value = "") });
    await update("labels", "last", () => ({ run: id }));
    await showRun({ page: 0 });
  });
  workOnOpenRun(startProving);
}

function compareWith(id) {
  say("");
  return busy(async () => {
    view.selection.slices = view.selection.slices.filter((slice) => !slice.startsWith("change:"));
    view.baseline = id ? await fetched(id) : null;
    await showRun({ page: 0 });
  });
}

async function showRun(place) {
  const overview = latest("overview", askAboutRun("overview")).then((answer) => {
    if (answer) part("overview").innerHTML = answer.html;
    markSlices();
  });
  try {
    await Promise.all([overview, showTable(place), view.example && showExample(view.wanted)]);
  } catch (error) {
    if (!view.baseline) throw error;
    view.baseline = null; // the two can't be compared, or no longer
    await Promise.all([showRun(place), showChoices()]);
    say(error.message);
  }
}

async function showTable(place) {
  const { selection, annotations } = view;
  const page = Number(part("page")?.dataset.number ?? 0);
  const answer = await latest("table", askAboutRun("table", { selection, annotations, page, ...place }));
  if (!answer) return;
  const scrolled = place ? 0 : element.querySelector(".an-rows")?.scrollTop;
  part("table").innerHTML = answer.html;
  element.querySelector(".an-rows").scrollTop = scrolled;
  view.order = answer.order;
  markPlace();
}

function markSlices() {
  for (const slice of part("overview").querySelectorAll("[data-slice]")) {
    slice.setAttribute("aria-pressed", view.selection.slices.includes(slice.dataset.slice));
  }
}

// A click replaces the overview's filter, so that the count clicked is the count listed. Shift adds to it.
async function toggleSlice(name, adding) {
  const { slices } = view.selection;
  view.selection.slices = slices.includes(name) ? slices.filter((other) => other !== name) : adding ? [...slices, name] : [name];
  markSlices();
  await showTable({ page: 0 });
  if (isNarrow()) element.querySelector(".an-list").scrollIntoView({ block: "start" });
}

function markPlace() {
  for (const row of part("table").querySelectorAll("[data-position]")) {
    row.setAttribute("aria-current", Number(row.dataset.position) === view.position);
  }
  if (!view.example) return;
  const at = view.order.indexOf(view.position);
  part("place").textContent = at < 0 ? "not in the list" : `${at + 1} of ${view.order.length}`;
  element.querySelector('[data-do="previous"]').disabled = at <= 0;
  element.querySelector('[data-do="next"]').disabled = at + 1 === view.order.length;
}

async function showExample(position) {
  view.wanted = position;
  const example = await latest("example", askAboutRun("example", { position }));
  if (!example) return;
  const isAnotherTree = position !== view.position;
  Object.assign(view, { example, position });
  root.dataset.view = "example";
  part("example").innerHTML = example.html;
  linkTrees(part("example"));
  showAnnotation(isAnotherTree);
  markPlace();
  if (!isAnotherTree) return;
  if (part("example").getBoundingClientRect().top < 0) root.scrollIntoView();
  if (!part("table").querySelector('[aria-current="true"]')) await showTable({ position });
  const [rows, row] = [element.querySelector(".an-rows"), part("table").querySelector('[aria-current="true"]')];
  if (row) rows.scrollTop = Math.min(row.offsetTop - 30, Math.max(rows.scrollTop, row.offsetTop + row.offsetHeight - rows.clientHeight));
}

function closeExample() {
  Object.assign(view, { example: null, position: null, wanted: null });
  requests.example = null;
  root.dataset.view = "overview";
  part("example").replaceChildren();
  markPlace();
}

function move(by) {
  const position = view.order[view.order.indexOf(view.wanted) + by];
  if (position !== undefined) return showExample(position);
}

async function deleteRun() {
  const { id } = view.run;
  if (!confirm(`Delete “${part("run").selectedOptions[0].text}”, with its tags and notes, from this browser?`)) return;
  if (working?.run.id === id) Object.assign(working, { cancelled: true, deleted: true });
  for (const store of STORES) await update(store, id, () => undefined);
  await showNoRun();
}

async function showNoRun() {
  closeExample();
  Object.assign(view, { run: null, baseline: null });
  part("overview").innerHTML = '<p class="an-empty">Choose a run above, start a new one, or import predictions.</p>';
  showJob();
  await showChoices();
}

async function switchJudge(useBleurt) {
  await update("runs", view.run.id, (run) => ({ ...run, judge: useBleurt ? "bleurt" : "token" }));
  await catchUp(view.run);
  workOnOpenRun();
}

function openInExplain() {
  document.querySelector('[role="tab"][data-tab-id="explain"]').click();
  document.dispatchEvent(new CustomEvent("workbench:act", { detail: { act: "open_attempt", ...view.example.attempt } }));
  window.scrollTo(0, 0);
}

const ACTIONS = {
  newRun: () => showForm("start"),
  importFile: () => showForm("import"),
  closeForm: () => element.querySelector("dialog[open]").close(),
  dismiss: () => say(""),
  previous: () => move(-1),
  next: () => move(1),
  firstBad: () => part("firstBad").click(),
  explain: openInExplain,
  closeExample,
  deleteRun,
  toggleJob,
};
const KEYS = { ArrowLeft: "previous", ArrowRight: "next", k: "previous", j: "next", b: "firstBad", B: "firstBad", Escape: "closeExample" };

element.addEventListener("click", reporting((event) => {
  if (!event.target.closest(".an-menu")) part("menu").open = false;
  const target = event.target.closest("[data-do], [data-slice], [data-position], [data-page], [data-jump], [data-tag], [data-export]");
  const data = target?.dataset ?? {};
  if (data.do) return ACTIONS[data.do]();
  if (data.slice) return toggleSlice(data.slice, event.shiftKey);
  if (data.position) return showExample(Number(data.position));
  if (data.page) return showTable({ page: Number(data.page) });
  if (data.jump) return jumpTo(part("example"), data.jump);
  if (data.tag) return toggleTag(data.tag, target.getAttribute("aria-pressed") !== "true");
  if (data.export) return download(data.export);
}));

element.addEventListener("change", reporting(({ target }) => {
  const name = target.dataset.part;
  if (name === "run" && target.value) return openRun(target.value);
  if (name === "baseline") return compareWith(target.value);
  if (name === "bleurt") return switchJudge(target.checked);
  if (target.name === "method") showMethodSettings();
  // An export says by itself what it is for.
  if (target.name === "file") target.form.querySelector("fieldset").hidden = /\.(json|csv)$/i.test(target.value);
}));

element.addEventListener("input", reporting(({ target }) => {
  const name = target.dataset.part;
  if (name === "note") return saveNote();
  if (name !== "query" && name !== "order") return;
  view.selection[name] = target.value;
  return showTable({ page: 0 });
}));

element.addEventListener("submit", reporting((event) => {
  event.preventDefault();
  return event.target.dataset.form === "tag" ? addTags(event.target) : submit(event.target);
}));

document.addEventListener("keydown", reporting((event) => {
  const elsewhere = event.target.closest("input, textarea, select, dialog") || event.ctrlKey || event.metaKey || event.altKey;
  if (elsewhere || !view.example || !root.offsetParent || !KEYS[event.key]) return;
  event.preventDefault();
  return ACTIONS[KEYS[event.key]]();
}));

otherTabs.onmessage = reporting(async ({ data: { store, id } }) => {
  if (store === "annotations" && id === view.run?.id) await reloadAnnotations();
  if (store === "labels") await (view.run && !(await stored("labels", view.run.id)) ? showNoRun() : showChoices());
});

// The dataset may be downloaded while the page is open, and it brings runs with it.
root.querySelector(".an-toolbar").addEventListener("pointerenter", reporting(() => catalogue.splits?.length === 0 && loadCatalogue()));

reporting(async () => {
  try {
    await loadCatalogue();
    const last = (await stored("labels", "last"))?.run;
    const first = (await storedLabels()).find(({ id }) => id === last) ?? catalogue.offers[0];
    if (first) await openRun(first.id);
  } finally {
    if (!view.run) await showNoRun();
  }
})();
