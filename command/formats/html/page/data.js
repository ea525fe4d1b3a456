// The report as html.c wrote it, and the questions that the panels ask of it.

/** @import { Amount, Data, Details, Holding, Line, Step } from "./types.js" */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const isFiltered = data.functionFilters.length + data.moduleFilters.length > 0;

const detailsByStack = new Map(data.details.map((details) => [details.stack, details]));

/**
 * @param {number} stack
 * @returns {Details}
 */
export const detailsOf = (stack) => detailsByStack.get(stack) ?? { stack };

/** Whether some blocks go by their type or shape, for want of a stack. */
export const hasKinds = data.details.some(({ blocks }) => blocks);

/** The stacks as one tree of places. Node 0 is the root; a node's subtree ends before `end`. */
export const tree = decodeTree(data.tree.splice(0));

/** @param {number[]} moves */
function decodeTree(moves) {
  const size = moves.reduce((count, move) => count + Number(move >= 0), 1);
  const place = new Int32Array(size);
  const parent = new Int32Array(size);
  const end = new Int32Array(size).fill(size);
  let current = 0;
  let next = 1;
  for (const move of moves) {
    for (let up = move; up < 0; up++) {
      end[current] = next;
      current = parent[current];
    }
    if (move >= 0) {
      place[next] = move;
      parent[next] = current;
      current = next++;
    }
  }
  return { size, place, parent, end };
}

/** @param {number} place */
export const functionIndex = (place) => data.places[2 * place];
/** @param {number} place */
export const functionAt = (place) => data.functions[functionIndex(place)];
/** @param {number} place */
export const lineAt = (place) => data.places[2 * place + 1];
/** @param {number} stack */
export const nodeOf = (stack) => data.stacks[stack][0];
/**
 * The program's own line that led to the allocation.
 * @param {number} stack
 */
export const siteOf = (stack) => data.stacks[stack][2];
/**
 * The place of the function that allocated, or -1.
 * @param {number} stack
 */
export const hookOf = (stack) => data.stacks[stack][1];
/** @param {string} path */
export const fileName = (path) => path.slice(path.lastIndexOf("/") + 1);

/**
 * A function's name without its parameters and template arguments.
 * @param {string} name
 */
export function bareName(name) {
  let bare = name;
  for (let before = ""; before !== bare;)
    [before, bare] = [bare, bare.replace(/<[^<>]*>|\([^()]*\)( const)?/g, "")];
  return bare || name;
}

/**
 * "FILE:LINE", or else the module.
 * @param {number} place
 */
export function whereIs(place) {
  const { origin, hasSource } = functionAt(place);
  return hasSource && lineAt(place) ? `${origin}:${lineAt(place)}` : origin;
}

/**
 * A stack's places, innermost first, without the hook.
 * @param {number} stack
 */
export function placesOf(stack) {
  const places = [];
  for (let node = nodeOf(stack); node; node = tree.parent[node]) places.push(tree.place[node]);
  return places;
}

/**
 * The bits that stand for some totals.
 * @param {string[]} names
 */
export const totalsNamed = (...names) =>
  names.reduce((bits, name) => bits | (1 << data.totals.indexOf(name)), 0);

/**
 * @param {number} stack
 * @param {number} totals
 * @returns {Amount}
 */
export function amountOf(stack, totals) {
  const figures = data.stacks[stack];
  let bytes = 0;
  let blocks = 0;
  for (let at = 3, bits = totals; bits && at < figures.length; at += 2, bits >>= 1) {
    if (bits & 1) {
      bytes += figures[at];
      blocks += figures[at + 1];
    }
  }
  return [bytes, blocks];
}

/**
 * @param {Amount} a
 * @param {Amount} b
 * @returns {Amount}
 */
export const plus = (a, b) => [a[0] + b[0], a[1] + b[1]];
/** @param {Amount} amount */
export const isPresent = (amount) => amount[0] !== 0 || amount[1] !== 0;
/** @param {Holding | Step} part */
export const heldBy = (part) => plus(part.alone, part.shared);

/**
 * Some totals, over all stacks.
 * @param {string[]} names
 * @returns {Amount}
 */
export function sumOf(...names) {
  const totals = totalsNamed(...names);
  /** @type {Amount} */
  let sum = [0, 0];
  for (const stack of data.stacks.keys()) sum = plus(sum, amountOf(stack, totals));
  return sum;
}

/**
 * Some totals by the line that is charged with them, in no order.
 * @param {number} totals
 * @param {(stack: number) => boolean} wanted
 */
export function linesOf(totals, wanted = () => true) {
  /** @type {Map<number, Line>} */
  const lines = new Map();
  for (const stack of data.stacks.keys()) {
    const amount = amountOf(stack, totals);
    if (!isPresent(amount) || !wanted(stack)) continue;
    const place = siteOf(stack);
    const line = lines.get(place) ?? { place, amount: [0, 0], stacks: [] };
    lines.set(place, line);
    line.amount = plus(line.amount, amount);
    line.stacks.push({ stack, amount });
  }
  return [...lines.values()];
}

/** Those that the report has figures for. */
export const metrics = data.metrics.filter((metric) => data.profiled || !metric.needsProfile);

/**
 * The one that the command was given stands in for a name that is unknown.
 * @param {string} [name]
 */
export const metricNamed = (name) => metrics.find((metric) => metric.name === name)
  ?? metrics.find((metric) => metric.name === data.metric) ?? metrics[0];
