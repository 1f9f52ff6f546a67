// Slow work on a run, one turn after another. Each turn's rows are stored before the next is asked for.

const JOBS = { prove: "Proving", judge: "Judging with BLEURT", check: "Verifying steps" };
const POSITIONS_A_TURN = 200;
let working = null; // {run, label, job, cancelled}
let tickets = 0;

const nextJob = (run) => Object.keys(JOBS).find((job) => run?.left[job].length);

function takeTurn(run, job, abandoned) {
  const ticket = (tickets += 1);
  return new Promise((resolve, reject) => {
    document.addEventListener("workbench:turn", ({ detail }) => {
      // After a failed event Gradio hands over the last answer again.
      const answer = JSON.parse(detail || "{}");
      answer.ticket === ticket ? resolve(answer) : reject(new Error(UNREACHABLE));
    }, { once: true });
    abandoned.catch(reject);
    trigger("submit", { ticket, job, key: run.key, positions: run.left[job].slice(0, POSITIONS_A_TURN) });
  });
}

async function advance(run, job) {
  const watch = watchServer();
  const { rows, error, forgotten } = await takeTurn(run, job, watch.gone).finally(watch.stop);
  await update("runs", run.id, (saved) => saved && {
    ...saved, rows: saved.rows.map((row, position) => (position in rows ? { ...row, ...rows[position] } : row)),
  });
  run.left[job] = run.left[job].filter((position) => !(position in rows));
  if (error) throw Object.assign(new Error(error), { forgotten });
}

// Gradio does not always end an event whose server has died.
function watchServer() {
  let timer;
  const gone = new Promise((_, reject) => { timer = setInterval(() => ask("ping").catch(reject), 5000); });
  return { gone, stop: () => clearInterval(timer) };
}

async function work() {
  if (working || !nextJob(view.run)) return;
  const mine = (working = { run: structuredClone(view.run), label: part("run").selectedOptions[0].text });
  let redrawAt = 0;
  try {
    while (!mine.cancelled && (mine.job = nextJob(mine.run))) {
      showJob();
      await withRuns([mine.run], () => advance(mine.run, mine.job));
      const watched = mine.job === "prove" && view.run?.id === mine.run.id && !view.example && Date.now() > redrawAt;
      if (!mine.cancelled && (watched || !mine.run.left[mine.job].length)) {
        const began = Date.now();
        await catchUp(mine.run);
        redrawAt = Date.now() + Math.max(5000, 20 * (Date.now() - began)); // a long run takes longer to analyse
      }
    }
    if (mine.cancelled && !mine.deleted) await catchUp(mine.run);
  } catch (error) {
    mine.failed = true;
    if (view.run?.id === mine.run.id) view.run.left = mine.run.left;
    await catchUp(mine.run).catch(() => {});
    say(error.message);
  } finally {
    working = null;
    showJob();
  }
  if (mine.next && !mine.failed) await work();
}

async function catchUp(run) {
  Object.assign(run, await opened(run.id));
  const shown = [view.run, view.baseline].filter((other) => other?.id === run.id);
  shown.forEach((other) => Object.assign(other, structuredClone(run)));
  if (shown.length) await showRun();
}

// Verifying starts by itself and gives way to the open run. Proving waits to be asked, and is never interrupted.
function workOnOpenRun(evenProving = false) {
  const job = nextJob(view.run);
  if (job && (job !== "prove" || evenProving)) {
    if (!working) reporting(work)();
    else Object.assign(working, { next: true, cancelled: working.cancelled || working.job !== "prove" });
  }
  showJob();
}

function toggleJob() {
  say("");
  if (!working) return work();
  Object.assign(working, { cancelled: true, next: false });
  showJob();
}

function showJob() {
  const run = working?.run ?? view.run;
  const job = working?.job ?? nextJob(run);
  const [text, bar, button] = part("job").children;
  part("job").hidden = !job;
  if (!job) return;
  const done = run.size - run.left[job].length;
  const whose = working && run.id !== view.run?.id ? ` (${working.label})` : "";
  text.textContent = `${JOBS[job]}${whose}${working ? "" : " is stopped"}: ${done} of ${run.size} trees`;
  if (working && job === "prove" && !done && run.task === 3) text.textContent += ". A corpus is indexed when first used.";
  Object.assign(bar, { max: run.size, value: done });
  button.textContent = working ? "Cancel" : "Resume";
  button.disabled = Boolean(working?.cancelled);
}
