// Runs once as the tree panel's js_on_load, where Gradio provides `element` and `watch`.
// The SVG is replaced on every update, so listeners sit on `element`.
const DRAG_PIXELS = 4;
const LARGEST_FITTED_SCALE = 1.15;
let drag = null;
let hasKeyboard = false; // whether a box was the last thing focused
let marked = { selected: "", picked: [] };

const svg = () => element.querySelector("svg");
const idOf = (node) => node.id.replace("node-", "");

function highlight() {
  // A fact has no step of its own, so the step that uses it is shown.
  const { selected, picked } = marked;
  const feeds = selected.startsWith("sent") && element.querySelector(`[id^="edge-${selected}-"]`);
  const step = feeds ? feeds.id.split("-")[2] : selected;
  for (const part of element.querySelectorAll(".node, .edge")) {
    part.classList.toggle("selected", !picked.length && part.id.endsWith(`-${step}`));
    part.classList.toggle("picked", picked.includes(idOf(part)));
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
  highlight();
  // Redrawing replaces the boxes, which would send the keyboard back to the top of the page.
  if (hasKeyboard && (document.activeElement === document.body || document.activeElement.matches(".node"))) {
    (element.querySelector(`#node-${marked.selected}`) ?? element.querySelector(".node")).focus({ preventScroll: true });
  }
}

// Graphviz writes the boxes in an order of its own.
function inReadingOrder() {
  const middle = ({ y, height }) => Math.round((y + height / 2) / 10);
  const placed = [...element.querySelectorAll(".node")].map((node) => ({ node, box: node.getBBox() }));
  return placed.sort((a, b) => middle(a.box) - middle(b.box) || a.box.x - b.box.x).map(({ node }) => node);
}

// Once one premise is picked, a plain click picks another.
function select(node, event = {}) {
  const id = idOf(node);
  const picks = id !== "hypothesis" && (event.shiftKey || event.ctrlKey || event.metaKey || marked.picked.length);
  if (!picks) marked = { selected: id, picked: [] };
  highlight();
  document.dispatchEvent(new CustomEvent("workbench:act", { detail: { act: picks ? "pick" : "select", node: id } }));
}

document.addEventListener("workbench:marked", ({ detail }) => {
  marked = detail;
  highlight();
});

document.addEventListener("workbench:move", ({ detail: direction }) => {
  const nodes = inReadingOrder();
  const from = nodes.includes(document.activeElement) ? idOf(document.activeElement) : marked.selected;
  const at = nodes.findIndex((node) => idOf(node) === from);
  const next = nodes.at((at + direction) % nodes.length);
  next.focus({ preventScroll: true });
  if (!marked.picked.length) select(next);
});

document.addEventListener("focusin", ({ target }) => (hasKeyboard = target.matches("#tree .node")));

element.addEventListener("click", (event) => {
  const action = event.target.dataset.zoom;
  const node = event.target.closest(".node");
  const frame = svg().getBoundingClientRect();
  if (action === "fit") fit();
  else if (action) zoom(action === "in" ? 1.3 : 1 / 1.3, frame.x + frame.width / 2, frame.y + frame.height / 2);
  else if (node && !drag?.moved) select(node, event);
  drag = null;
});

element.addEventListener("keydown", (event) => {
  const node = event.target.closest(".node");
  if (node && ["Enter", " ", "p"].includes(event.key) && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    event.stopPropagation();
    select(node, { shiftKey: event.shiftKey || event.key === "p" });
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
