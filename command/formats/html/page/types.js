// The data that html.c writes into the page. It has only types, so it is not part of the page.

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
 * @property {string} sharer The title of another root that leads to what is shared, or "".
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
/** @typedef {{hook: number, places: number[]}} Frames The hook's place may be -1. */
/**
 * @typedef {{kind: string, title: string, remark: string, frames: Frames,
 *     holder: Frames}} StoryEvent
 */
/** @typedef {{amount: Amount, error: Amount}} Estimate */
/**
 * What only some stacks have.
 * @typedef {object} Details
 * @property {number} stack
 * @property {string} [blocks] Where there is no stack, what the blocks are: "of type Session".
 * @property {number} [resembles] The sampled stack whose leaks are like those blocks.
 * @property {StoryEvent[]} [events]
 * @property {number} [pairedChanges]
 * @property {{command: string, processes: number, direct: Amount, indirect: Amount}[]} [leakers]
 * @property {{isDirect: boolean, contents: string}[]} [objects]
 * @property {Estimate} [estimatedLeaks]
 * @property {Estimate} [estimatedLive]
 */
/** @typedef {{bytes: number, shared: number, swapped: number}} Pages */
/** @typedef {Pages & {kind: string, cause: string, stack: number}} ResidentRow */
/**
 * @typedef {Pages & {proportional: number, trimmable: number, isEstimate: boolean,
 *     isTree: boolean, rows: ResidentRow[]}} Residency
 */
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
 * @property {number} peakSlack How many bytes the peak may be off by.
 * @property {boolean} profiled
 * @property {boolean} timelineByBytes
 * @property {boolean} isDifference
 * @property {boolean} isLowerBound
 * @property {boolean} isSampled
 * @property {boolean} onlyNew
 * @property {string[]} problems
 * @property {string} view
 * @property {string} metric
 * @property {string[]} wrappers
 * @property {string[]} functionFilters
 * @property {string[]} moduleFilters
 * @property {Amount} unfilteredLeaks
 * @property {string[]} compared The old and the new snapshot of a difference.
 * @property {Amount} [knownLeaks] What a baseline excused.
 * @property {Amount} [fixedLeaks]
 * @property {Metric[]} metrics
 * @property {Callable[]} functions
 * @property {number[]} places Function, line, and so on.
 * @property {Excerpt[]} excerpts
 * @property {number[]} tree Depth first: a place goes down into a new node, and -N goes N up.
 * @property {string[]} totals
 * @property {number[][]} stacks Node, the hook's place or -1, the place that is charged, then
 *     bytes and blocks for each total up to the last that is not zero.
 * @property {Details[]} details
 * @property {Residency} [resident]
 * @property {Sample[]} timeline
 * @property {Holding[]} holdings
 * @property {RegionTable[]} regions
 */

export {};
