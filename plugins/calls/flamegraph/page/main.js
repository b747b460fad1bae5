// Turns actions into states, and a state into what each part shows.

let state = {};
// What follows from the state: boxes, functions, callsCross, colors, matches, zoomed and chosen.
const view = {};

const hasProcesses = data.processes?.length > 1;
const functionsByLabel = new Map(data.functions.map(({ label }, index) => [label, index]));
const labelInUrl = (index) => data.functions[index]?.label ?? "";

function change(changes) {
  show({ ...state, ...changes });
  replaceUrl(state);
}

function navigate(changes) {
  const previous = state;
  show({ ...state, ...changes });
  pushUrl(previous, state);
}

const actions = {
  zoomTo: (box) => navigate({ zoom: view.boxes.addressOf(box), function: labelInUrl(box.label) }),
  choose: (index) => change({ function: labelInUrl(index) }),
  sortBy: (sort) => change({ sort }),
  findInGraph(index) {
    // A function that only one run has is drawn with that run's widths.
    const sums = view.functions.find(({ key }) => key === index);
    if (isComparison && view.boxes.widthOf(sums) === 0) {
      change({ widths: state.widths === "base" ? "" : "base", zoom: "" });
    }
    const box = view.boxes.widestOf(index);
    if (box) {
      actions.zoomTo(box);
    }
  },
};

let threadChoices = null;
const graph = new Graph(view, actions);
const table = new FunctionTable(view, actions);

function showStacks() {
  element("metrics").value = Object.hasOwn(data.weights, state.metric) ? state.metric : data.metric;
  element("fold").checked = state.libraries === "folded";
  stacks = new Stacks(element("metrics").value, element("fold").checked);
  threadChoices = fillThreadPicker(element("threads"));
  element("threads").hidden = isComparison && threadChoices.size < 2;
}

function showThreads() {
  const thread = threadChoices.has(state.thread) ? state.thread : "";
  const roots = threadChoices.get(thread);
  element("threads").value = thread;
  element("widths").value = state.widths === "base" ? "base" : "new";
  element("bottom-up").checked = state.view === "bottom-up";
  element("by-process").checked = hasProcesses && state.split === "process";
  view.boxes = new Boxes(roots, {
    isBottomUp: state.view === "bottom-up",
    hasBaseWidths: isComparison && state.widths === "base",
    isByProcess: element("by-process").checked,
  });
  view.functions = stacks.tally(roots, (node) => stacks.labels[node]);
  view.callsCross = roots.some((root) => stacks.threadOf(root).calls_cross);
  showNotices(roots);
}

function showLegend() {
  const { roots, root } = view.boxes;
  const faults = [["raised", "Raised"], ["unfinished", "Never returned"]]
    .filter(([what]) => data[what].length > 0).map(([what, text]) => [faultColor(what), text]);
  element("legend").replaceChildren(
    create("span", { className: "faint" }, view.colors.heading),
    ...[...view.colors.legend(roots, root.total), ...faults].map(
      ([color, text]) => create("span", {}, swatch(color), text)));
}

function showSearch() {
  element("search").value = state.search;
  const { matches, isPattern } = state.search ? search(state.search) : {};
  view.matches = matches;
  element("matches").textContent = "";
  if (matches) {
    const { roots, root } = view.boxes;
    const [sums] = stacks.tally(roots, (node) => matches[stacks.labels[node]] ? 0 : NONE);
    element("matches").textContent =
      `Matched: ${formatSums(sums ?? new Sums(), "total", root.total)}`
      + (isPattern ? "" : ", as plain text: it is not a regular expression");
  }
}

function showZoom() {
  const { root } = view.boxes;
  const box = view.zoomed = view.boxes.find(state.zoom);
  element("focus").textContent = root.total + root.base.total > 0
    ? `${METRIC_NAMES[stacks.metric]} in ${labelOf(box.label)}: `
      + formatSums(box, "total", root.total)
    : "There is nothing to show.";
  element("reset").disabled = box === root;
  graph.showZoom();
}

// Works out again only what depends on a part of the state that has changed.
function show(next) {
  const previous = state;
  state = next;
  const hasNewStacks = previous.metric !== next.metric || previous.libraries !== next.libraries;
  const differs = (...keys) => hasNewStacks || keys.some((key) => previous[key] !== next[key]);
  if (hasNewStacks) {
    showStacks();
  }
  const hasNewBoxes = differs("thread", "widths", "view", "split");
  element("panes").hidden = state.table === "no";
  element("show-table").checked = state.table !== "no";
  view.chosen = functionsByLabel.get(state.function) ?? NONE;
  if (hasNewBoxes) {
    showThreads();
  }
  if (differs("colors")) {
    element("colors").value = COLORINGS.has(state.colors) ? state.colors : [...COLORINGS.keys()][0];
    view.colors = COLORINGS.get(element("colors").value)();
  }
  if (differs("thread", "colors")) {
    showLegend();
  }
  if (differs("thread", "search")) {
    showSearch();
  }
  if (hasNewBoxes || differs("zoom")) {
    showZoom();
  }
  if (differs("thread", "search", "sort", "table")) {
    table.fill(state.sort);
  }
  if (differs("thread", "function", "colors", "table")) {
    table.scrollToChosen();
    showDetails(view, actions);
  }
  graph.draw();
  table.draw();
}

for (const name of Object.keys(data.weights)) {
  element("metrics").append(new Option(METRIC_NAMES[name], name));
}
element("metrics").hidden = element("metrics").length < 2;
element("split").hidden = !hasProcesses;
element("widths").hidden = !isComparison;
COLORINGS.forEach((_, name) => element("colors").append(new Option(`Colour by ${name}`, name)));

const listen = (id, type, act) => element(id).addEventListener(type, ({ target }) => act(target));
listen("metrics", "change", ({ value }) => navigate({ metric: value, thread: "", zoom: "" }));
listen("fold", "change", ({ checked }) =>
  navigate({ libraries: checked ? "folded" : "", zoom: "" }));
listen("threads", "change", ({ value }) => navigate({ thread: value, zoom: "" }));
listen("widths", "change", ({ value }) => navigate({ widths: value === "base" ? value : "" }));
listen("bottom-up", "change", ({ checked }) =>
  navigate({ view: checked ? "bottom-up" : "", zoom: "" }));
listen("by-process", "change", ({ checked }) =>
  navigate({ split: checked ? "process" : "", zoom: "" }));
listen("colors", "change", ({ value }) => change({ colors: value }));
listen("show-table", "change", ({ checked }) => change({ table: checked ? "" : "no" }));
listen("search", "input", ({ value }) => change({ search: value }));
listen("reset", "click", () => actions.zoomTo(view.boxes.root));
addEventListener("keydown", (event) => {
  if (event.target === element("search")) {
    if (event.key === "Enter") {
      element(state.table === "no" ? "scroller" : "rows-scroller").focus();
    }
  } else if (event.key === "/") {
    event.preventDefault();
    element("search").select();
  } else if (event.key === "Escape") {
    actions.zoomTo(view.boxes.root);
  }
});
DARK_SCHEME.addEventListener("change", () => {
  const current = state;
  state = {};
  show(current);
});
addEventListener("popstate", () => show(readUrl()));

show(readUrl());
