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
 * @property {Line[]} lines The largest, each with its largest stacks.
 */
/** @typedef {{stack: number, amount: Amount}} Share */
/** @typedef {{place: number, amount: Amount, stacks: Share[]}} Line */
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
/**
 * @typedef {object} Callable
 * @property {string} name
 * @property {string} origin Its source file, or else its module.
 * @property {boolean} hasSource
 * @property {boolean} isOwn It is the program's, and not the system's.
 * @property {boolean} inCxxLibrary
 */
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
 * @property {number} [residentSize]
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
 * @property {Amount} unfilteredLeaks
 * @property {string[]} compared The old and the new snapshot of a difference.
 * @property {Metric[]} metrics
 * @property {Callable[]} functions
 * @property {number[]} places Function, line, and so on.
 * @property {Excerpt[]} excerpts
 * @property {number[]} tree Depth first: a place goes down into a new node, and -N goes N up.
 * @property {string[]} totals
 * @property {number[][]} stacks Node, the hook's place or -1, the place that is charged, then
 *     bytes and blocks for each total up to the last that is not zero.
 * @property {Sample[]} timeline
 * @property {Holding[]} holdings
 * @property {RegionTable[]} regions
 */

/** @type {Data} */
export const data = JSON.parse(document.getElementById("data")?.textContent ?? "");

export const isFiltered = data.functionFilters.length + data.moduleFilters.length > 0;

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
