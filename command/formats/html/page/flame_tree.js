// The boxes of a flame graph. They are made when first looked at: few of them are ever wide enough.
import { amountOf, data, functionIndex, nodeOf, tree } from "./data.js";

/** @import { Metric } from "./types.js" */
/**
 * The calls of one function from one box.
 * @typedef {object} Box
 * @property {number} callable An index of `data.functions`, or -1 for the root.
 * @property {number[]} nodes Its nodes of `tree`: one for each way to it, line by line.
 * @property {number} start Where it begins, in the metric's unit.
 * @property {number} value
 * @property {number} depth
 * @property {Box} [parent]
 * @property {Box[]} [children]
 */

/**
 * The functions from the root down to a box, for the address.
 * @param {Box} box
 */
export function pathOf(box) {
  const callables = [];
  for (let at = box; at.parent; at = at.parent) callables.unshift(at.callable);
  return callables.join(".");
}

export class FlameTree {
  /**
   * @param {Metric} metric
   * @param {number} sign 1 takes the stacks that grew, and -1 those that shrank.
   */
  constructor(metric, sign) {
    this.values = new Float64Array(tree.size);
    this.heights = new Uint32Array(tree.size);
    const { values, heights } = this;
    data.stacks.forEach((_, stack) => {
      const value = amountOf(stack, metric.totals)[Number(metric.countsBlocks)];
      values[nodeOf(stack)] += Math.max(sign * value, 0);
    });
    for (let node = tree.size - 1; node > 0; node--) {
      if (!values[node]) continue;
      const parent = tree.parent[node];
      values[parent] += values[node];
      heights[parent] = Math.max(heights[parent], heights[node] + 1);
    }
    /** @type {Box} */
    this.root = { callable: -1, nodes: [0], start: 0, value: values[0], depth: 0 };
  }

  /**
   * The largest first.
   * @param {Box} box
   */
  childrenOf(box) {
    if (box.children) return box.children;
    /** @type {Map<number, Box>} */
    const children = new Map();
    for (const parent of box.nodes) {
      for (let node = parent + 1; node < tree.end[parent]; node = tree.end[node]) {
        if (!this.values[node]) continue;
        const callable = functionIndex(tree.place[node]);
        const child = children.get(callable)
          ?? { callable, nodes: [], start: 0, value: 0, depth: box.depth + 1, parent: box };
        children.set(callable, child);
        child.nodes.push(node);
        child.value += this.values[node];
      }
    }
    box.children = [...children.values()].sort((a, b) => b.value - a.value);
    let start = box.start;
    for (const child of box.children) {
      child.start = start;
      start += child.value;
    }
    return box.children;
  }

  /**
   * The deepest box along a path of `pathOf`.
   * @param {string} path
   */
  boxAtPath(path) {
    let box = this.root;
    for (const callable of path.split(".")) {
      const next = this.childrenOf(box).find((child) => String(child.callable) === callable);
      if (!next) break;
      box = next;
    }
    return box;
  }

  /**
   * The rows that the box, its callers and all below it take.
   * @param {Box} box
   */
  rowsOf(box) {
    return box.depth + 1 + box.nodes.reduce((most, node) => Math.max(most, this.heights[node]), 0);
  }

  /** @param {Box} box */
  selfOf(box) {
    return this.childrenOf(box).reduce((rest, child) => rest - child.value, box.value);
  }

  /**
   * The value of the stacks through any of some functions, each stack counted once.
   * @param {boolean[]} wanted For each function.
   */
  valueThrough(wanted) {
    let sum = 0;
    for (let node = 1; node < tree.size;) {
      const found = wanted[functionIndex(tree.place[node])];
      if (found) sum += this.values[node];
      node = found || !this.values[node] ? tree.end[node] : node + 1;
    }
    return sum;
  }
}
