// The trees of stacks, and sums over them. Stacks may be 50,000 deep, so nothing recurses.

class Sums {
  total = 0;
  self = 0;
  calls = 0;
  raised = 0;
  unfinished = 0;
  // In a comparison, the figures above are the new run's.
  base = { total: 0, self: 0, calls: 0, raised: 0, unfinished: 0 };
  // The part of `change` that is in functions whose own change is significant.
  significantChange = 0;

  get change() {
    return this.total - this.base.total;
  }

  get selfChange() {
    return this.self - this.base.self;
  }
}

// The arrays of `data` for one metric. With `foldsLibraries`, a library's frame that another
// library frame called gives its weight and its callees to that one.
function nodesOf(metric, foldsLibraries) {
  const given = { ...data, weights: data.weights[metric], paired: data.comparison?.paired ?? [] };
  if (!foldsLibraries) {
    return given;
  }
  const inLibrary = data.functions.map((each) => packageOf(each) !== OWN_CODE);
  const isLibrary = (node) => data.parents[node] !== NONE && inLibrary[data.labels[node]];
  const kept = { parents: [], labels: [], lines: [], weights: [], paired: [],
    calls: [], raised: [], unfinished: [] };
  const numbers = new Int32Array(data.parents.length);
  data.parents.forEach((parent, node) => {
    if (isLibrary(node) && isLibrary(parent)) {
      kept.weights[numbers[node] = numbers[parent]] += given.weights[node];
    } else {
      numbers[node] = kept.parents.length;
      Object.entries(kept).forEach(([name, values]) => values.push(given[name][node]));
      kept.parents[numbers[node]] = parent === NONE ? NONE : numbers[parent];
    }
  });
  return kept;
}

// Nodes are numbered depth first here, so those below a node run from it to `ends[node]`.
class Stacks {
  constructor(metric, foldsLibraries) {
    const { threads, comparison } = data;
    const { parents, labels, lines, weights, paired, calls, raised, unfinished } =
      nodesOf(metric, foldsLibraries);
    this.metric = metric;
    const count = parents.length;
    const sizes = new Int32Array(count).fill(1);
    for (let given = count - 1; given >= 0; given--) {
      if (parents[given] !== NONE) {
        sizes[parents[given]] += sizes[given];
      }
    }
    for (const name of ["parents", "ends", "labels", "paired", "heights"]) {
      this[name] = new Int32Array(count);
    }
    for (const name of ["lines", "weights", "totals", "calls", "raised", "unfinished",
      "significant", "significantTotals"]) {
      this[name] = new Float64Array(count);
    }
    this.isBase = new Uint8Array(count);
    this.roots = [];

    const significantPairs = new Set(comparison?.significant_pairs);
    const numbers = new Int32Array(count);
    for (let given = 0, nextRoot = 0; given < count; given++) {
      const parent = parents[given] === NONE ? NONE : numbers[parents[given]];
      const node = numbers[given] = parent === NONE ? nextRoot : this.ends[parent];
      if (parent === NONE) {
        nextRoot += sizes[given];
        this.roots.push(node);
      } else {
        this.ends[parent] += sizes[given];
      }
      this.parents[node] = parent;
      this.ends[node] = node + 1;
      this.isBase[node] = parent === NONE ? threads[labels[given]].is_base : this.isBase[parent];
      this.labels[node] = labels[given];
      this.lines[node] = lines[given];
      this.weights[node] = weights[given] * (this.isBase[node] ? comparison.base_scale : 1);
      this.calls[node] = calls[given] ?? 0;
      this.raised[node] = raised[given] ?? 0;
      this.unfinished[node] = unfinished[given] ?? 0;
      this.paired[node] = paired[given] ?? labels[given];
      if (significantPairs.has(this.paired[node])) {
        this.significant[node] = this.isBase[node] ? -this.weights[node] : this.weights[node];
      }
    }
    for (let node = count - 1; node >= 0; node--) {
      const parent = this.parents[node];
      this.totals[node] += this.weights[node];
      this.significantTotals[node] += this.significant[node];
      if (parent !== NONE && this.totals[node] > 0) {
        this.significantTotals[parent] += this.significantTotals[node];
        this.totals[parent] += this.totals[node];
        this.heights[parent] = Math.max(this.heights[parent], this.heights[node] + 1);
      }
    }
  }

  threadOf(root) {
    return data.threads[this.labels[root]];
  }

  // The function that called a node's, or NONE.
  callerOf(node) {
    const parent = this.parents[node];
    return this.parents[parent] === NONE ? NONE : this.labels[parent];
  }

  // By default with all that is below the node.
  add(sums, node, total = this.totals[node], significant = this.significantTotals[node]) {
    sums.significantChange += significant;
    const run = this.isBase[node] ? sums.base : sums;
    run.total += total;
    run.self += this.weights[node];
    run.calls += this.calls[node];
    run.raised += this.raised[node];
    run.unfinished += this.unfinished[node];
  }

  // Sums, each with its `key`, of the nodes below `roots`. `keyOf(node)` gives NONE to leave one
  // out. A stack counts once in a total, however many of its nodes have that key.
  tally(roots, keyOf) {
    const byKey = new Map();
    for (const root of roots) {
      for (let node = root + 1; node < this.ends[root]; node++) {
        const key = this.totals[node] > 0 || this.calls[node] > 0 ? keyOf(node) : NONE;
        if (key === NONE) {
          continue;
        }
        if (!byKey.has(key)) {
          byKey.set(key, Object.assign(new Sums(), { key, outermost: 0, outermostEnd: 0 }));
        }
        const sums = byKey.get(key);
        const isOutermost = node < sums.outermost || node >= sums.outermostEnd;
        if (isOutermost) {
          sums.outermost = node;
          sums.outermostEnd = this.ends[node];
          this.add(sums, node);
        } else {
          this.add(sums, node, 0, 0);
        }
      }
    }
    return [...byKey.values()];
  }
}

// main.js replaces it when the metric or the folding changes.
let stacks = null;
