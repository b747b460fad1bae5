// The chosen function's callers, callees and hot lines.

const MOST_ENTRIES = 50;

function detailList(id, heading, columns, entries, createEntry) {
  if (entries.length === 0) {
    return "";
  }
  const [{ rank }, { rank: secondRank } = columns[0]] = columns;
  entries.sort((one, other) =>
    rank(other) - rank(one) || secondRank(other) - secondRank(one) || one.key - other.key);
  const omitted = entries.length - MOST_ENTRIES;
  return create("div", { id },
    create("h3", { className: "entry" }, ...columns.map((column) => headingCell(column)),
      create("span", { className: "name" }, heading)),
    ...entries.slice(0, MOST_ENTRIES).map(createEntry),
    omitted > 0 ? create("p", { className: "faint" }, `and ${formatCount(omitted)} more`) : "");
}

function showDetails({ boxes, functions, chosen, colors, callsCross }, { choose, findInGraph }) {
  const pane = element("details");
  const hadFocus = pane.contains(document.activeElement);
  const sums = functions.find(({ key }) => key === chosen);
  pane.classList.toggle("empty", !sums);
  if (!sums) {
    pane.replaceChildren(create("p", { className: "faint" },
      "Choose a function, in the table or the graph, for its callers, callees and hot lines."));
    return;
  }
  const whole = boxes.root.total;
  const { labels, lines } = stacks;
  const tally = (keyOf) => stacks.tally(boxes.roots, keyOf);
  const callers = tally((node) => labels[node] === chosen ? stacks.callerOf(node) : NONE);
  const callees = tally((node) => stacks.callerOf(node) === chosen ? labels[node] : NONE);
  const hotLines = tally((node) => labels[node] === chosen && lines[node] > 0 ? lines[node] : NONE);
  const functionEntry = (entry) =>
    create("button", { className: "entry", onclick: () => choose(entry.key) },
      TOTAL_COLUMN.cell(entry, whole), functionCell(entry, colors));
  const lineEntry = (entry) =>
    create("div", { className: "entry line" }, TOTAL_COLUMN.cell(entry, whole),
      SELF_COLUMN.cell(entry, whole), create("span", { className: "name" }, String(entry.key)));
  const inferred = callsCross ? " (inferred)" : "";
  const find =
    create("button", { id: "find", onclick: () => findInGraph(chosen) }, "Find in graph");
  pane.replaceChildren(
    create("h2", {}, find, create("span", { id: "chosen" }, labelOf(chosen))),
    create("p", { id: "whole-name" }, data.functions[chosen].whole_name ?? ""),
    create("p", { className: "faint" }, bounded(data.functions[chosen].file)),
    create("p", { id: "chosen-sums" },
      `Total: ${formatSums(sums, "total", whole)}. Self: ${formatSums(sums, "self", whole)}.`),
    create("p", { id: "chosen-calls" }, formatCalls(sums)),
    create("div", { className: "lists" },
      detailList("callers", `Callers${inferred}`, [TOTAL_COLUMN], callers, functionEntry),
      detailList("callees", `Callees${inferred}`, [TOTAL_COLUMN], callees, functionEntry),
      detailList("lines", "Line", [TOTAL_COLUMN, SELF_COLUMN], hotLines, lineEntry)));
  pane.scrollTop = 0;
  if (hadFocus) {
    find.focus();
  }
}
