"use strict";

// The data holds one tree of stacks per thread, in three arrays by node. A parent comes before its
// children. A root has the parent -1 and a thread's index as its label; any other label is a
// function's index. A weight, in nanoseconds or bytes, is that of the node's very stack.
// Stacks may be 50,000 deep, so nothing here recurses.

const NONE = -1;
// Each row of the bottom-up view costs a pass over the stacks that reach it.
const MOST_BOTTOM_UP_ROWS = 256;

class Stacks {
  constructor({ parents, labels, weights }) {
    Object.assign(this, { parents, labels, weights });
    const count = parents.length;
    this.totals = Float64Array.from(weights);
    this.firstChild = new Int32Array(count).fill(NONE);
    this.nextSibling = new Int32Array(count).fill(NONE);
    this.heights = new Int32Array(count);
    this.roots = [];
    for (let node = count - 1; node >= 0; node--) {
      const parent = parents[node];
      if (this.totals[node] === 0) {
        continue;
      }
      if (parent === NONE) {
        this.roots.push(node);
      } else {
        this.totals[parent] += this.totals[node];
        this.heights[parent] = Math.max(this.heights[parent], this.heights[node] + 1);
        this.nextSibling[node] = this.firstChild[parent];
        this.firstChild[parent] = node;
      }
    }
  }

  // Visits the nodes below `roots`, but not those below one for which `visit` returns false.
  walk(roots, visit) {
    const waiting = [...roots];
    while (waiting.length > 0) {
      const parent = waiting.pop();
      for (let node = this.firstChild[parent]; node !== NONE; node = this.nextSibling[node]) {
        if (visit(node)) {
          waiting.push(node);
        }
      }
    }
  }

  // The weight of the stacks that hold a marked function, each counted once.
  weightWith(roots, isMarked) {
    let weight = 0;
    this.walk(roots, (node) => {
      const marked = isMarked[this.labels[node]];
      weight += marked ? this.totals[node] : 0;
      return !marked;
    });
    return weight;
  }
}

// A rectangle of the graph, which merges nodes. Children are made when first drawn.
class Box {
  constructor(parent, label) {
    this.parent = parent;
    this.label = label;
    this.row = parent ? parent.row + 1 : 0;
    this.total = 0;
    this.self = 0;
    this.nodes = [];
    this.nodeWeights = [];
    this.children = null;
  }
}

// The boxes of some threads: callers above callees or, bottom-up, callees above callers.
class Boxes {
  constructor(stacks, roots, isBottomUp, compareLabels) {
    Object.assign(this, { stacks, roots, isBottomUp, compareLabels });
    this.root = new Box(null, NONE);
    this.root.nodes = roots;
    for (const node of roots) {
      this.root.total += stacks.totals[node];
      this.root.self += stacks.weights[node];
    }
    const rows = 1 + roots.reduce((most, node) => Math.max(most, stacks.heights[node]), 0);
    this.rows = isBottomUp ? Math.min(rows, MOST_BOTTOM_UP_ROWS) : rows;
  }

  childrenOf(box) {
    if (!box.children) {
      const children = new Map();
      const add = (node, weight) => {
        const label = this.stacks.labels[node];
        if (!children.has(label)) {
          children.set(label, new Box(box, label));
        }
        const child = children.get(label);
        child.nodes.push(node);
        child.nodeWeights.push(weight);
        child.total += weight;
        child.self += this.stacks.weights[node];
      };
      if (this.isBottomUp) {
        this.addCallers(box, add);
      } else {
        this.addCallees(box, add);
      }
      box.children = [...children.values()].sort(
        (one, other) => other.total - one.total || this.compareLabels(one.label, other.label));
      box.nodes = box.nodeWeights = null;
    }
    return box.children;
  }

  addCallees(box, add) {
    const { firstChild, nextSibling, totals } = this.stacks;
    for (const parent of box.nodes) {
      for (let node = firstChild[parent]; node !== NONE; node = nextSibling[node]) {
        add(node, totals[node]);
      }
    }
  }

  addCallers(box, add) {
    const { parents, weights } = this.stacks;
    if (box === this.root) {
      this.stacks.walk(this.roots, (node) => {
        if (weights[node] > 0) {
          add(node, weights[node]);
        }
        return true;
      });
    } else if (box.row + 1 < this.rows) {
      box.nodes.forEach((node, index) => {
        const caller = parents[node];
        if (parents[caller] !== NONE) {
          add(caller, box.nodeWeights[index]);
        }
      });
    }
  }
}
