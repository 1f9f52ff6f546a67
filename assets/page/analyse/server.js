// Asking the server, which holds a run only for a while and is sent it again when it has forgotten.

const UNREACHABLE = "The server did not answer. Your work is kept in this browser; try again when it is back.";

async function ask(call, fields = {}) {
  const most = catalogue.limits?.request ?? Infinity;
  if (JSON.stringify(fields).length > 0.99 * most) throw new Error(`Even compressed, this is over the limit of ${most / 2 ** 20} MB.`);
  const answer = await server.ask({ call, ...fields }).catch(() => null);
  if (!answer) throw new Error(UNREACHABLE);
  if (answer.error) throw Object.assign(new Error(answer.error), { forgotten: answer.forgotten });
  return answer;
}

async function packed(file) {
  if (!file) return null;
  const most = catalogue.limits.upload;
  if (file.size > most) throw new Error(`${file.name} is larger than the limit of ${most / 2 ** 20} MB.`);
  const reader = new FileReader();
  reader.readAsDataURL(await new Response(file.stream().pipeThrough(new CompressionStream("gzip"))).blob());
  return { name: file.name, gzipped: (await settled(reader, "onload")).split("base64,")[1] };
}

// A run that the server has analysed: its id, the key that the server knows it by, and the work left on it.
async function opened(id) {
  const run = await stored("runs", id);
  if (!run) throw new Error("That run has been deleted.");
  const file = await packed(new File([JSON.stringify(run)], "The run"));
  return { id, size: run.rows.length, task: run.task, ...(await ask("open", { file })) };
}

async function withRuns(runs, attempt) {
  try {
    return await attempt();
  } catch (error) {
    if (!error.forgotten) throw error;
    for (const run of runs.filter(Boolean)) Object.assign(run, await opened(run.id));
    return attempt();
  }
}

function askAboutRun(call, fields = {}) {
  const { run, baseline } = view;
  return withRuns([run, baseline], () => ask(call, { key: run?.key, baseline: baseline?.key, ...fields }));
}

function say(text, kind = "an-alert") {
  const banner = part("message");
  banner.hidden = !text;
  banner.className = `an-banner ${kind}`;
  banner.firstElementChild.textContent = text;
}

const reporting = (handler) => async (...values) => {
  try {
    await handler(...values);
  } catch (error) {
    say(error.message);
  }
};
