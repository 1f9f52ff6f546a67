// Runs once as the tree panel's js_on_load, where Gradio provides `element`, `trigger` and `watch`.
// The SVG is replaced on every update, so listeners sit on `element`.
const DRAG_PIXELS = 4;
const LARGEST_FITTED_SCALE = 1.15;
let drag = null;

const svg = () => element.querySelector("svg");
const idOf = (node) => node.id.replace("node-", "");

function highlight(id) {
  // A fact has no step of its own, so the step that uses it is shown.
  const feeds = id.startsWith("sent") && element.querySelector(`[id^="edge-${id}-"]`);
  const step = feeds ? feeds.id.split("-")[2] : id;
  for (const part of element.querySelectorAll(".node, .edge")) {
    part.classList.toggle("selected", part.id.endsWith(`-${step}`));
  }
}

function fit() {
  const [width, height] = ["width", "height"].map((side) => parseFloat(svg().getAttribute(side)));
  const frame = svg().getBoundingClientRect();
  const w = Math.max(width, frame.width / LARGEST_FITTED_SCALE);
  const h = Math.max(height, frame.height / LARGEST_FITTED_SCALE);
  svg().setAttribute("viewBox", `${(width - w) / 2} ${(height - h) / 2} ${w} ${h}`);
}

function zoom(factor, clientX, clientY) {
  const matrix = svg().getScreenCTM();
  if ((factor > 1 && matrix.a > 4) || (factor < 1 && matrix.a < 0.08)) return;
  const at = new DOMPoint(clientX, clientY).matrixTransform(matrix.inverse());
  const box = svg().viewBox.baseVal;
  const corner = [at.x - (at.x - box.x) / factor, at.y - (at.y - box.y) / factor];
  svg().setAttribute("viewBox", [...corner, box.width / factor, box.height / factor].join(" "));
}

function prepare() {
  if (!svg()) return;
  for (const node of element.querySelectorAll(".node")) {
    node.setAttribute("tabindex", "0");
    node.setAttribute("role", "button");
  }
  fit();
  highlight(element.querySelector(".canvas").dataset.selected);
}

function select(node) {
  highlight(idOf(node));
  trigger("click", { node: idOf(node) });
}

element.addEventListener("click", (event) => {
  const action = event.target.dataset.zoom;
  const node = event.target.closest(".node");
  const frame = svg().getBoundingClientRect();
  if (action === "fit") fit();
  else if (action) zoom(action === "in" ? 1.3 : 1 / 1.3, frame.x + frame.width / 2, frame.y + frame.height / 2);
  else if (node && !drag?.moved) select(node);
  drag = null;
});

element.addEventListener("keydown", (event) => {
  const node = event.target.closest(".node");
  if (node && (event.key === "Enter" || event.key === " ")) {
    event.preventDefault();
    select(node);
  }
});

element.addEventListener("wheel", (event) => {
  event.preventDefault();
  zoom(Math.exp(-event.deltaY / 500), event.clientX, event.clientY);
}, { passive: false });

element.addEventListener("pointerdown", (event) => {
  drag = { x: event.clientX, y: event.clientY, moved: false };
});

element.addEventListener("pointermove", (event) => {
  if (!drag || !event.buttons) return;
  const [dx, dy] = [event.clientX - drag.x, event.clientY - drag.y];
  if (!drag.moved && Math.hypot(dx, dy) < DRAG_PIXELS) return;
  const scale = svg().getScreenCTM().a;
  svg().viewBox.baseVal.x -= dx / scale;
  svg().viewBox.baseVal.y -= dy / scale;
  drag = { x: event.clientX, y: event.clientY, moved: true };
});

watch("value", prepare);
prepare();
