// The figures that the table and the details show for some sums. A column has a `heading`, a
// `cell(sums, whole)` and the `rank(sums)` by which it sorts, the greatest first.

function shareColumn(heading, which) {
  return {
    heading,
    isWide: true,
    rank: (sums) => sums[which],
    cell(sums, whole) {
      const cell = create("span", { className: "figure wide" }, formatShare(sums[which], whole));
      cell.style.setProperty("--part", formatPercent(sums[which], whole));
      return cell;
    },
  };
}

function plainColumn(heading, rank, format) {
  const cell = (sums) => create("span", { className: "figure" }, format(rank(sums)));
  return { heading, rank, cell };
}

function changeColumn(heading, which, isMarked = () => false) {
  return {
    heading,
    isWide: true,
    rank: (sums) => Math.abs(sums[which]),
    cell(sums) {
      const trend = { "+": "grew", "−": "shrank", "": "" }[signOf(sums[which])];
      const mark = isMarked(sums) ? [create("b", { title: "Significant" }, "* ")] : [];
      const className = `figure wide ${trend}`;
      return create("span", { className }, ...mark, formatChange(sums[which]));
    },
  };
}

const SIGNIFICANT = new Set(data.comparison?.significant);
const TOTAL_COLUMN =
  isComparison ? changeColumn("Total change", "change") : shareColumn("Total", "total");
const SELF_COLUMN =
  isComparison ? changeColumn("Self change", "selfChange") : shareColumn("Self", "self");

// By their names in the URL. The first sorts by default.
const FUNCTION_COLUMNS = new Map(isComparison ? [
  ["change", changeColumn("Self change", "selfChange", ({ key }) => SIGNIFICANT.has(key))],
  ["base", plainColumn("Base", (sums) => sums.base.self, formatWeight)],
  ["new", plainColumn("New", (sums) => sums.self, formatWeight)],
  ["total", TOTAL_COLUMN],
] : [
  ["self", SELF_COLUMN],
  ["total", TOTAL_COLUMN],
  ...data.calls.length === 0 ? [] : [
    ["calls", plainColumn("Calls", (sums) => sums.calls, formatCount)],
  ],
]);

const headingCell = ({ heading, isWide }, content = heading) =>
  create("span", { className: isWide ? "figure wide" : "figure" }, content);

function functionCell(sums, colors) {
  const { name, label, file, whole_name: whole = label } = data.functions[sums.key];
  // A label may end with its place.
  const start = label.startsWith(`${name} (`) ? name.length : label.length;
  const place = label.slice(start + 2, -1) || (label === name ? file.split(/[/\\]/).pop() : "");
  const title = `${bounded(whole)}\n${bounded(file)}`.trim();
  return create("span", { className: "name", title },
    swatch(colors.colorOf(sums.key, sums)),
    create("span", { className: "words" }, bounded(label.slice(0, start)),
      create("span", { className: "faint" }, place && ` (${bounded(place)})`)),
    ...faultsOf(sums).map(
      (text) => create("span", { className: `badge ${text.split(" ")[1]}` }, ` ${text}`)));
}
