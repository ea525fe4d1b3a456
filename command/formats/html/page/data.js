// The report as html.c wrote it, and the questions that the panels ask of it.

/** @typedef {[bytes: number, blocks: number]} Amount */
/**
 * @typedef {object} Metric
 * @property {string} name
 * @property {string} summary
 * @property {number} totals One bit for each of `Data.totals` that it adds up.
 * @property {boolean} countsBlocks
 * @property {boolean} needsProfile
 */
/**
 * @typedef {object} Sample
 * @property {number} milliseconds
 * @property {number} allocated
 * @property {Amount} useful
 * @property {number} overhead
 * @property {number} stackBytes
 * @property {number} resident
 * @property {boolean} peak
 * @property {boolean} detailed
 * @property {number[]} lines Place, bytes, blocks, and so on.
 */
/**
 * @typedef {{stack: number, depth: number, linked: boolean, alone: Amount, shared: Amount}} Step
 */
/**
 * @typedef {object} Holding
 * @property {string} title
 * @property {boolean} isLeak
 * @property {number} stack Of a leak, or -1.
 * @property {Amount} alone
 * @property {Amount} shared
 * @property {number[]} cycle Stacks.
 * @property {number} cycleBlocks
 * @property {Step[]} steps
 */
/** @typedef {{title: string, bar: string, headings: string[], cells: string[]}} RegionTable */
/** @typedef {{name: string, origin: string, hasSource: boolean, inCxxLibrary: boolean}} Callable */
/** @typedef {{place: number, first: number, lines: string[]}} Excerpt */
/**
 * @typedef {object} Data
 * @property {string} program
 * @property {string} command
 * @property {string} allocator
 * @property {number} pid
 * @property {number} unixTime
 * @property {number} milliseconds
 * @property {number} processes
 * @property {boolean} profiled
 * @property {boolean} timelineByBytes
 * @property {boolean} isDifference
 * @property {boolean} onlyNew
 * @property {string[]} problems
 * @property {string} view
 * @property {string} metric
 * @property {string[]} wrappers
 * @property {string[]} functionFilters
 * @property {string[]} moduleFilters
 * @property {Metric[]} metrics
 * @property {Callable[]} functions
 * @property {number[]} places Function, line, and so on.
 * @property {Excerpt[]} excerpts
 * @property {number[]} tree Depth first: a place goes down into a new node, and -N goes N up.
 * @property {string[]} totals
 * @property {number[][]} stacks Node, the hook's place or -1, then bytes and blocks for each total
 *     up to the last that is not zero.
 * @property {Sample[]} timeline
 * @property {Holding[]} holdings
 * @property {RegionTable[]} regions
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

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
 * The place that called the allocator, or that called the C++ library which did.
 * @param {number} stack
 */
export function siteOf(stack) {
  let node = nodeOf(stack);
  while (tree.parent[node] && functionAt(tree.place[node]).inCxxLibrary) node = tree.parent[node];
  return tree.place[node];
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
  for (let at = 2, bits = totals; bits && at < figures.length; at += 2, bits >>= 1) {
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
 * A test of whether any frame of a stack has the text in its function, file or module.
 * @param {string} text
 * @returns {(stack: number) => boolean}
 */
export function stackSearch(text) {
  const wanted = text.toLowerCase();
  if (!wanted) return () => true;
  const places = Uint8Array.from({ length: data.places.length / 2 }, (_, place) =>
    Number(`${functionAt(place).name} ${whereIs(place)}`.toLowerCase().includes(wanted)));
  const nodes = new Uint8Array(tree.size);
  for (let node = 1; node < tree.size; node++)
    nodes[node] = nodes[tree.parent[node]] | places[tree.place[node]];
  return (stack) => nodes[nodeOf(stack)] === 1 || places[data.stacks[stack][1]] === 1;
}
