// Text from the trace reaches the page only through textContent, Option and fillText.

const ROW_HEIGHT = 20;
const NARROWEST_BOX = 0.5;
const NARROWEST_LABEL = 24;
const LONGEST_LABEL = 400;
const HUES = { traced: 150, python: 12, native: 205, kernel: 80 };
const MATCH_COLOR = "#e07bf0";
const NEUTRAL_COLOR = "#cfd4da";

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const stacks = new Stacks(data);
const canvas = element("graph");
const scroller = element("scroller");
const tooltip = element("tooltip");

let boxes;
let zoomed;
// By function, while there is a search.
let matches = null;
// The rectangles on screen.
let drawn = [];

function formatWeight(weight) {
  const [step, units] = data.metric === "memory"
    ? [1024, ["B", "KiB", "MiB", "GiB", "TiB"]]
    : [1000, ["ns", "µs", "ms", "s"]];
  let unit = 0;
  for (; weight >= step - 0.5 && unit + 1 < units.length; unit++) {
    weight /= step;
  }
  const decimals = unit === 0 || weight >= 99.95 ? 0 : weight >= 9.995 ? 1 : 2;
  return `${weight.toFixed(decimals)} ${units[unit]}`;
}

function formatShare(weight) {
  return `${formatWeight(weight)} (${(100 * weight / (boxes.root.total || 1)).toFixed(1)}%)`;
}

function nameOf(box) {
  return box.label === NONE ? "all" : data.functions[box.label].label.slice(0, LONGEST_LABEL);
}

// The hue tells the kind of frame, and the shade follows the name.
const colors = data.functions.map(({ kind, name }) => {
  let hash = 0;
  for (const character of name.slice(0, LONGEST_LABEL)) {
    hash = (Math.imul(hash, 31) + character.codePointAt(0)) >>> 0;
  }
  return kind in HUES
    ? `hsl(${HUES[kind] + hash % 37} ${kind === "python" ? 88 : 52}% ${64 + (hash >>> 6) % 12}%)`
    : NEUTRAL_COLOR;
});

function colorOf(box) {
  if (box.label === NONE) {
    return NEUTRAL_COLOR;
  }
  return matches?.[box.label] ? MATCH_COLOR : colors[box.label];
}

function drawLabel(context, text, x, y, room) {
  let width = context.measureText(text).width;
  for (let length = text.length; width > room; width = context.measureText(text).width) {
    length = Math.min(length - 1, Math.floor(length * room / width));
    if (length < 2) {
      return;
    }
    text = text.slice(0, length) + "…";
  }
  context.fillStyle = "#15191d";
  context.fillText(text, x, y);
}

function drawBox(context, box, x, width) {
  const y = box.row * ROW_HEIGHT - scroller.scrollTop;
  if (y <= -ROW_HEIGHT || y >= scroller.clientHeight) {
    return;
  }
  drawn.push({ box, x, y, width });
  context.fillStyle = colorOf(box);
  context.fillRect(x, y, width > 2 ? width - 1 : width, ROW_HEIGHT - 1);
  if (width >= NARROWEST_LABEL) {
    drawLabel(context, nameOf(box), x + 4, y + ROW_HEIGHT / 2, width - 8);
  }
}

function draw() {
  element("extent").style.height = `${boxes.rows * ROW_HEIGHT}px`;
  const width = scroller.clientWidth;
  const height = Math.min(scroller.clientHeight, boxes.rows * ROW_HEIGHT);
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  canvas.style.width = `${width}px`;
  canvas.style.height = `${height}px`;
  const context = canvas.getContext("2d");
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = "12px system-ui, sans-serif";
  context.textBaseline = "middle";

  drawn = [];
  context.globalAlpha = 0.55;
  for (let box = zoomed.parent; box; box = box.parent) {
    drawBox(context, box, 0, width);
  }
  context.globalAlpha = 1;
  const scale = width / (zoomed.total || 1);
  const lastRow = (scroller.scrollTop + height) / ROW_HEIGHT;
  const waiting = [[zoomed, 0]];
  while (waiting.length > 0) {
    let [box, x] = waiting.pop();
    drawBox(context, box, x, box === zoomed ? width : box.total * scale);
    for (const child of box.row < lastRow ? boxes.childrenOf(box) : []) {
      if (child.total * scale < NARROWEST_BOX) {
        break;
      }
      waiting.push([child, x]);
      x += child.total * scale;
    }
  }
}

function zoomTo(box) {
  zoomed = box;
  const metric = { time: "Time", cpu: "CPU time", memory: "Memory allocated" }[data.metric];
  element("focus").textContent = boxes.root.total > 0
    ? `${metric} in ${nameOf(box)}: ${formatShare(box.total)}`
    : "There is nothing to show.";
  element("reset").disabled = box === boxes.root;
  tooltip.hidden = true;
  draw();
}

function resetZoom() {
  scroller.scrollTop = 0;
  zoomTo(boxes.root);
}

function findMatches() {
  const wanted = element("search").value.toLowerCase();
  const holds = (text) => text.toLowerCase().includes(wanted);
  matches = wanted ? data.functions.map(({ name, file }) => holds(name) || holds(file)) : null;
  element("matches").textContent =
    matches ? `Matched: ${formatShare(stacks.weightWith(boxes.roots, matches))}` : "";
}

// Returns the roots that each option stands for.
function fillThreadPicker() {
  const choices = [];
  const option = (name, roots) => {
    const weight = roots.reduce((sum, root) => sum + stacks.totals[root], 0);
    return new Option(`${name}: ${formatWeight(weight)}`, choices.push(roots) - 1);
  };
  const threadOf = (root) => data.threads[stacks.labels[root]];
  const byProcess = new Map();
  const heaviestFirst = (one, other) => stacks.totals[other] - stacks.totals[one] || one - other;
  for (const root of [...stacks.roots].sort(heaviestFirst)) {
    const { process } = threadOf(root);
    if (!byProcess.has(process)) {
      byProcess.set(process, []);
    }
    byProcess.get(process).push(root);
  }
  const options = document.createDocumentFragment();
  options.append(option("All threads", stacks.roots));
  for (const [process, roots] of byProcess) {
    const group = document.createElement("optgroup");
    group.label = data.processes[process];
    if (byProcess.size > 1 && roots.length > 1) {
      group.append(option("Whole process", roots));
    }
    roots.forEach((root) => group.append(option(threadOf(root).name, [root])));
    options.append(group);
  }
  element("threads").append(options);
  return choices;
}

const threadChoices = fillThreadPicker();

function rebuild() {
  const compareLabels = (one, other) => {
    const [first, second] = [data.functions[one].name, data.functions[other].name];
    return first < second ? -1 : first > second ? 1 : 0;
  };
  const roots = threadChoices[element("threads").value];
  boxes = new Boxes(stacks, roots, element("bottom-up").checked, compareLabels);
  findMatches();
  resetZoom();
}

function boxAt({ offsetX, offsetY }) {
  return drawn.find(({ x, y, width }) =>
    offsetX >= x && offsetX < x + width && offsetY >= y && offsetY < y + ROW_HEIGHT)?.box;
}

function describe(box) {
  const lines = [nameOf(box), data.functions[box.label]?.file.slice(0, LONGEST_LABEL)];
  if (!boxes.isBottomUp || box === boxes.root) {
    lines.push(`Total: ${formatShare(box.total)}`, `Self: ${formatShare(box.self)}`);
  } else {
    lines.push(`${box.row === 1 ? "Self" : "Through this caller"}: ${formatShare(box.total)}`);
  }
  return lines.filter(Boolean).join("\n");
}

canvas.addEventListener("mousemove", (event) => {
  const box = boxAt(event);
  tooltip.hidden = !box;
  canvas.style.cursor = box ? "pointer" : "";
  if (box) {
    tooltip.textContent = describe(box);
    const below = event.clientY + 16;
    const fitsBelow = below + tooltip.offsetHeight <= innerHeight;
    const left = Math.min(event.clientX + 12, innerWidth - tooltip.offsetWidth - 4);
    tooltip.style.left = `${Math.max(left, 0)}px`;
    tooltip.style.top = `${fitsBelow ? below : event.clientY - tooltip.offsetHeight - 8}px`;
  }
});
canvas.addEventListener("mouseleave", () => { tooltip.hidden = true; });
canvas.addEventListener("click", (event) => {
  const box = boxAt(event);
  if (box) {
    zoomTo(box);
  }
});
scroller.addEventListener("scroll", () => {
  tooltip.hidden = true;
  draw();
});
element("threads").addEventListener("change", rebuild);
element("bottom-up").addEventListener("change", rebuild);
element("reset").addEventListener("click", resetZoom);
element("search").addEventListener("input", () => {
  findMatches();
  draw();
});
addEventListener("resize", draw);
addEventListener("keydown", (event) => {
  if (event.target === element("search")) {
    return;
  }
  if (event.key === "/") {
    event.preventDefault();
    element("search").select();
  } else if (event.key === "Escape") {
    resetZoom();
  }
});

rebuild();
