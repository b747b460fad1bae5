// Figures and names, for people to read.

const LONGEST_TEXT = 400;
const METRIC_NAMES = {
  time: "Time", cpu: "CPU time", memory: "Memory allocated", gc: "Garbage collection time",
  await: "Time awaited",
};

function formatWeight(weight) {
  const [step, units] = stacks.metric === "memory"
    ? [1024, ["B", "KiB", "MiB", "GiB", "TiB"]]
    : [1000, ["ns", "µs", "ms", "s"]];
  let unit = 0;
  for (; weight >= step - 0.5 && unit + 1 < units.length; unit++) {
    weight /= step;
  }
  const decimals = unit === 0 || weight >= 99.95 ? 0 : weight >= 9.995 ? 1 : 2;
  return `${weight.toFixed(decimals)} ${units[unit]}`;
}

const formatCount = (count) => count.toLocaleString("en");
const formatPercent = (part, whole) => `${(100 * part / (whole || 1)).toFixed(1)}%`;
const formatShare = (part, whole) => `${formatWeight(part)} (${formatPercent(part, whole)})`;
const signOf = (change) => Math.abs(change) < 0.5 ? "" : change > 0 ? "+" : "−";
const formatChange = (change) => signOf(change) + formatWeight(Math.abs(change));

function formatGrowth(before, after) {
  if ((before === 0) !== (after === 0)) {
    return before === 0 ? "new" : "gone";
  }
  return signOf(after - before) + formatPercent(Math.abs(after - before), before);
}

// `which` is "total" or "self".
function formatSums(sums, which, whole) {
  const [before, after] = [sums.base[which], sums[which]];
  return isComparison
    ? `${formatWeight(before)} → ${formatWeight(after)} (${formatGrowth(before, after)})`
    : formatShare(after, whole);
}

// The end is kept, since it tells namesakes apart.
function bounded(text) {
  const half = LONGEST_TEXT / 2;
  return text.length > LONGEST_TEXT ? `${text.slice(0, half)}…${text.slice(-half)}` : text;
}

const labelOf = (index) => index === NONE ? "all" : bounded(data.functions[index].label);

// As in ["10 raised", "1 unfinished"].
function faultsOf({ raised, unfinished }) {
  return Object.entries({ raised, unfinished }).filter(([, count]) => count > 0)
    .map(([what, count]) => `${formatCount(count)} ${what}`);
}

// Empty for samples.
function formatCalls(sums) {
  const count = `${formatCount(sums.calls)} ${sums.calls === 1 ? "call" : "calls"}`;
  return [...sums.calls > 0 ? [count] : [], ...faultsOf(sums)].join(", ");
}

// For a narrow box: a module by its file.
function shortLabelOf(index) {
  const label = labelOf(index);
  return label.startsWith("<module> (") ? label.slice("<module> (".length, -1) : label;
}
