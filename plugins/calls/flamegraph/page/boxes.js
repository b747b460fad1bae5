// The rectangles of the graph. Each merges nodes, and gets its children when it is first drawn.

// Each row of the bottom-up view costs a pass over the stacks that reach it.
const MOST_BOTTOM_UP_ROWS = 256;

class Box extends Sums {
  nodes = [];
  // Bottom-up, the last node of the stack that led to each of `nodes`.
  leaves = [];
  children = null;

  // `witness` is the last node of one stack that leads here.
  constructor(parent, label, witness) {
    super();
    this.parent = parent;
    this.label = label;
    this.witness = witness;
    this.row = parent ? parent.row + 1 : 0;
  }
}

function compareLabels(one, other) {
  const [first, second] = [data.functions[one].label, data.functions[other].label];
  return first < second ? -1 : first > second ? 1 : 0;
}

// The boxes of some threads: callers above callees or, bottom-up, callees above callers.
class Boxes {
  constructor(roots, { isBottomUp, hasBaseWidths, isByProcess }) {
    Object.assign(this, { roots, isBottomUp, hasBaseWidths });
    // The row of the boxes whose nodes are whole threads.
    this.threadsRow = isByProcess ? 1 : 0;
    this.root = new Box(null, NONE, NONE);
    this.root.nodes = roots;
    roots.forEach((node) => stacks.add(this.root, node));
    const rows = this.threadsRow + 1
      + roots.reduce((most, node) => Math.max(most, stacks.heights[node]), 0);
    this.rows = isBottomUp ? Math.min(rows, MOST_BOTTOM_UP_ROWS) : rows;
  }

  widthOf(box) {
    return this.hasBaseWidths ? box.base.total : box.total;
  }

  // A function that was renamed shares a box with its new name, so their callees are compared.
  labelOf(node) {
    return stacks.parents[node] === NONE ? FIRST_PROCESS + stacks.threadOf(node).process
      : stacks.paired[node];
  }

  // The widest first.
  childrenOf(box) {
    if (!box.children) {
      const children = new Map();
      const add = (node, leaf, ...weights) => {
        const label = this.labelOf(node);
        if (!children.has(label)) {
          children.set(label, new Box(box, label, leaf));
        }
        const child = children.get(label);
        child.nodes.push(node);
        child.leaves.push(leaf);
        stacks.add(child, node, ...weights);
      };
      if (box.row < this.threadsRow) {
        this.roots.forEach((root) => add(root, root));
      } else if (this.isBottomUp) {
        this.addCallers(box, add);
      } else {
        this.addCallees(box, add);
      }
      box.children = [...children.values()].filter((child) => this.widthOf(child) > 0).sort(
        (one, other) =>
          this.widthOf(other) - this.widthOf(one) || compareLabels(one.label, other.label));
      box.nodes = box.leaves = null;
    }
    return box.children;
  }

  addCallees(box, add) {
    const { ends } = stacks;
    for (const parent of box.nodes) {
      for (let node = parent + 1; node < ends[parent]; node = ends[node]) {
        add(node, node);
      }
    }
  }

  addCallers(box, add) {
    const { ends, parents, weights, significant } = stacks;
    if (box.row === this.threadsRow) {
      for (const root of box.nodes) {
        for (let node = root + 1; node < ends[root]; node++) {
          if (weights[node] > 0) {
            add(node, node, weights[node], significant[node]);
          }
        }
      }
    } else if (box.row + 1 < this.rows) {
      box.nodes.forEach((node, index) => {
        if (stacks.callerOf(node) !== NONE) {
          const leaf = box.leaves[index];
          add(parents[node], leaf, weights[leaf], significant[leaf]);
        }
      });
    }
  }

  // A short text from which `find` gives the box back, however deep it is.
  addressOf(box) {
    return box === this.root ? "" : `${box.witness}.${box.row}`;
  }

  // The box at an address, or the nearest one above it that there is.
  find(address) {
    const [witness, row] = address.split(".").map(Number);
    const labels = [];
    let node = witness;
    for (; stacks.parents[node] >= 0; node = stacks.parents[node]) {
      labels.push(this.labelOf(node));
    }
    if (!this.isBottomUp) {
      labels.reverse();
    }
    if (this.threadsRow > 0 && stacks.parents[node] === NONE) {
      labels.unshift(this.labelOf(node));
    }
    let box = this.root;
    for (const label of labels.slice(0, row ?? 0)) {
      const child = this.childrenOf(box).find((candidate) => candidate.label === label);
      if (!child) {
        break;
      }
      box = child;
    }
    return box;
  }

  // Null if the function has no box.
  widestOf(index) {
    // The old name of a function that was renamed has no box of its own.
    const label = stacks.paired.includes(index) ? index : stacks.paired[stacks.labels.findIndex(
      (each, node) => each === index && stacks.parents[node] !== NONE)];
    let [widest, width] = [null, 0];
    for (const waiting = [this.root]; waiting.length > 0;) {
      const box = waiting.pop();
      if (this.widthOf(box) <= width) {
        continue;
      }
      if (box.label === label) {
        [widest, width] = [box, this.widthOf(box)];
      } else {
        [...this.childrenOf(box)].reverse().forEach((child) => waiting.push(child));
      }
    }
    return widest;
  }
}
