// The New run and Import dialogs, and exports.

const MOST_RUNS = 50;
const form = (name) => element.querySelector(`[data-form="${name}"]`);

async function showForm(name) {
  await loadCatalogue();
  const error = form(name).querySelector("[role=alert]");
  error.hidden = true;
  if (name === "start" && !form(name).querySelector("[type=number][data-setting]").value) showMethodSettings();
  form(name).closest("dialog").showModal();
}

const methodSettings = () => JSON.parse(form("start").dataset.methods)[form("start").elements.method.value];

function showMethodSettings() {
  for (const input of form("start").querySelectorAll("[data-setting]")) {
    input[input.type === "checkbox" ? "checked" : "value"] = methodSettings()[input.dataset.setting];
  }
}

function changedSettings() {
  const values = [...form("start").querySelectorAll("[data-setting]")].map((input) => (
    [input.dataset.setting, input.type === "checkbox" ? input.checked : input.type === "number" ? input.valueAsNumber : input.value]
  ));
  return Object.fromEntries(values.filter(([name, value]) => value !== methodSettings()[name]));
}

async function problemFields({ task, kind, name, problems }) {
  const file = kind.value === "file" ? await packed(problems.files[0]) : null;
  return { task: Number(task.value), kind: kind.value, name: name.value, problems: file };
}

async function keep({ run, label }) {
  const labels = await storedLabels();
  if (labels.length >= MOST_RUNS && !labels.some(({ id }) => id === run.id)) {
    throw new Error(`This browser holds ${MOST_RUNS} runs, which is the limit. Export and delete one first.`);
  }
  // A run that is here already keeps whatever has been worked out for it since.
  await update("runs", run.id, (saved) => (
    saved ? { ...saved, rows: saved.rows.map((row, at) => (row || run.rows[at]) && { ...run.rows[at], ...row }) } : run
  ));
  let unique = label;
  for (let copy = 2; labels.some((other) => other.label === unique); copy += 1) unique = `${label} (${copy})`;
  await update("labels", run.id, (saved) => saved ?? { label: unique, added: Date.now() });
  return run.id;
}

const SUBMISSIONS = {
  async start(fields) {
    const choices = { method: fields.method.value, sample: fields.sample.valueAsNumber || null, settings: changedSettings() };
    await openRun(await keep(await ask("start", { ...(await problemFields(fields)), ...choices })), true);
  },

  async import(fields) {
    const answer = await askAboutRun("import", { ...(await problemFields(fields)), file: await packed(fields.file.files[0]) });
    const id = answer.run ? await keep(answer) : view.run.id;
    if (answer.annotations) await mergeAnnotations(id, answer.annotations);
    await openRun(id);
    if (answer.annotations) say(`Imported the tags and notes of ${Object.keys(answer.annotations).length} of the trees.`, "");
    fields.file.value = fields.name.value = "";
  },
};

async function submit(sent) {
  const [error, button] = [sent.querySelector("[role=alert]"), sent.querySelector(".an-main")];
  [error.hidden, button.disabled] = [true, true];
  try {
    await SUBMISSIONS[sent.dataset.form](sent.elements);
    sent.closest("dialog").close();
  } catch (failure) {
    Object.assign(error, { hidden: false, textContent: failure.message });
  }
  button.disabled = false;
}

async function download(kind) {
  part("menu").open = false;
  await writing;
  // The export should hold the trees that a job has finished since the run was drawn.
  if (working?.run.id === view.run.id) Object.assign(view.run, await opened(view.run.id));
  const annotations = (await stored("annotations", view.run.id)) ?? {};
  const { name, text } = await askAboutRun("export", { name: kind, annotations });
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([text])), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60000);
}
