// Lines between the aligned steps of two trees, and the jump to a step. The report carries this file too.

function linkTrees(scope) {
  const frame = scope.querySelector('[data-part="trees"]');
  const [ours, gold] = frame.querySelectorAll("section");
  if (!gold) return;
  const partners = (node) => frame.querySelectorAll(`[data-link="${node.dataset.link}"]`);

  function draw() {
    const origin = frame.getBoundingClientRect();
    const paths = [...ours.querySelectorAll('[data-link^="step"]')].map((node) => {
      const [from, to] = [node, [...partners(node)].at(-1)].map((end) => end.getBoundingClientRect());
      const [x1, x2] = [from.right - origin.left, to.left - origin.left];
      const [y1, y2] = [from.top - origin.top + 12, to.top - origin.top + 12];
      const bend = gold.getBoundingClientRect().left - origin.left;
      const middle = (x1 + bend) / 2;
      const kind = node.querySelector(".an-caption .an-good") ? "an-good" : "an-bad";
      return `<path class="${kind}" d="M${x1} ${y1} C${middle} ${y1} ${middle} ${y2} ${bend} ${y2} H${x2}"/>`;
    });
    frame.querySelector(":scope > svg").innerHTML = paths.join("");
  }

  draw();
  new ResizeObserver(draw).observe(frame);
  frame.onpointerover = (event) => {
    const node = event.target.closest(".an-node");
    const linked = node?.dataset.link ? [...partners(node)] : [];
    for (const other of frame.querySelectorAll(".an-node")) other.classList.toggle("an-linked", linked.includes(other));
  };
}

function jumpTo(scope, step) {
  const node = scope.querySelector(`[data-part="trees"] section [data-step="${step}"]`);
  node.focus({ preventScroll: true });
  node.scrollIntoView({ block: "nearest" });
}
