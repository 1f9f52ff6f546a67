// Tags and notes. A run's annotations are {position: {tags, note}}.

const MOST_TAGS = 100;
const LONGEST_NOTE = 10000;
const blank = () => ({ tags: [], note: "" });
let noteSeen = ""; // the text that the note box was last given or last saved
let noteSaves = 0; // under way

function edited(annotations = {}, position, edit) {
  const annotation = edit(annotations[position] ?? blank());
  const { [position]: _, ...others } = annotations;
  return annotation.tags.length || annotation.note ? { ...others, [position]: annotation } : others;
}

// Where two notes meet, neither is dropped.
const bothNotes = (ours, theirs) => (ours.includes(theirs) ? ours : theirs.includes(ours) ? theirs : `${ours}\n${theirs}`);

async function annotate(edit) {
  const { run, position } = view;
  const saved = await update("annotations", run.id, (annotations) => edited(annotations, position, edit));
  part("saved").textContent = saved ? "Saved in this browser" : "Not saved";
}

async function toggleTag(tag, wanted) {
  if (wanted && view.annotations[view.position]?.tags.length >= MOST_TAGS) throw new Error(`A tree takes at most ${MOST_TAGS} tags.`);
  await annotate(({ tags, note }) => ({ note, tags: [...tags.filter((other) => other !== tag), ...(wanted ? [tag] : [])] }));
  await reloadAnnotations();
}

async function addTags(form) {
  const tags = form.elements.tag.value.split(";").map((tag) => tag.trim()).filter(Boolean);
  form.reset();
  for (const tag of tags) await toggleTag(tag, true);
}

async function saveNote() {
  const [before, typed] = [noteSeen, part("note").value];
  if (typed.length > LONGEST_NOTE) {
    part("saved").textContent = "Not saved";
    throw new Error(`This note is not saved: it has ${typed.length} characters, and the limit is ${LONGEST_NOTE}.`);
  }
  noteSeen = typed;
  noteSaves += 1;
  await annotate(({ tags, note }) => {
    if (note === before) return { tags, note: typed };
    say("Another tab changed this note too. Both texts are kept.", "");
    return { tags, note: bothNotes(typed, note) };
  });
  noteSaves -= 1;
  await reloadAnnotations();
}

function mergeAnnotations(id, incoming) {
  return update("annotations", id, (annotations) => Object.entries(incoming).reduce(
    (merged, [position, theirs]) => edited(merged, position, ({ tags, note }) => (
      { tags: [...new Set([...tags, ...theirs.tags])], note: bothNotes(note, theirs.note) }
    )),
    annotations ?? {},
  ));
}

async function reloadAnnotations() {
  const { id } = view.run;
  const annotations = (await stored("annotations", id)) ?? {};
  if (id !== view.run?.id) return;
  view.annotations = annotations;
  if (view.example) showAnnotation();
  await showTable();
}

function showAnnotation(isAnotherTree = false) {
  const { tags, note } = view.annotations[view.position] ?? blank();
  const used = Object.values(view.annotations).flatMap((annotation) => annotation.tags).sort();
  const offered = new Set(["gold is wrong", ...view.example.flags, ...used]);
  const focused = document.activeElement.dataset.tag;
  part("tags").replaceChildren(...[...offered].map((tag) => {
    const chip = Object.assign(document.createElement("button"), { className: "an-chip an-own", textContent: tag });
    chip.dataset.tag = tag;
    chip.setAttribute("aria-pressed", tags.includes(tag));
    return chip;
  }));
  [...part("tags").children].find((chip) => chip.dataset.tag === focused)?.focus();
  if (isAnotherTree) part("saved").textContent = "";
  // Typing that is still on its way to storage is newer than what was just read from there.
  if (isAnotherTree || (!noteSaves && note !== noteSeen && part("note").value === noteSeen)) part("note").value = noteSeen = note;
}
