// The heap over time as a picture. It is laid out in percent, so it fits any width.
import { data, isFiltered } from "./data.js";
import { fill, make } from "./dom.js";
import { duration, largest, roughSize } from "./figures.js";

/** @import { Sample } from "./types.js" */

/** @param {Sample} sample */
const timeOf = (sample) => (data.timelineByBytes ? sample.allocated : sample.milliseconds);
/** @param {Sample} sample */
const heapOf = (sample) => sample.useful[0] + sample.overhead;

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {Element[]} children
 */
const shape = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/**
 * Round values from zero up to `most`.
 * @param {number} most
 * @param {boolean} binary
 */
function ticks(most, binary) {
  const power = 10 ** Math.floor(Math.log10(most / 5));
  const step = Math.max(1, binary ? 2 ** Math.ceil(Math.log2(most / 5))
    : power * ([1, 2, 5].find((factor) => factor * power * 6 >= most) ?? 10));
  return Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => index * step);
}

/**
 * @param {string} kind
 * @param {Partial<CSSStyleDeclaration>} position
 */
function pinned(kind, position, text = "") {
  const element = make("span", kind, text);
  Object.assign(element.style, position);
  return element;
}

/** @param {number} height In pixels. */
export function heapChart(height, withResident = false) {
  const samples = data.timeline;
  const end = Math.max(largest(samples.map(timeOf)), 1);
  const top = 1.12 * Math.max(largest(samples.map(heapOf)), 1,
    withResident ? largest(samples.map((sample) => sample.resident)) : 0);
  /** @param {Sample} sample */
  const xOf = (sample) => (100 * timeOf(sample)) / end;
  /** @param {number} bytes */
  const yOf = (bytes) => 100 - (100 * bytes) / top;
  /** @param {(sample: Sample) => number} bytesOf */
  const points = (bytesOf) => samples.map((one) => `${xOf(one)},${yOf(bytesOf(one))}`).join(" ");
  /**
   * @param {string} kind
   * @param {(sample: Sample) => number} bytesOf
   */
  const area = (kind, bytesOf) => shape("polygon", { class: kind,
    points: `${xOf(samples[0])},100 ${points(bytesOf)} ${xOf(samples[samples.length - 1])},100` });

  const plot = make("div", "plot",
    ...ticks(top, true).map((bytes) =>
      pinned("y-tick", { top: `${yOf(bytes)}%` }, roughSize(bytes))),
    ...ticks(end, data.timelineByBytes).map((time) =>
      pinned("x-tick", { left: `${(100 * time) / end}%` },
        data.timelineByBytes ? roughSize(time) : duration(time))),
    shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": "true" },
      area("overhead", heapOf), area("useful", (sample) => sample.useful[0]),
      shape("polyline", { class: "resident",
        points: withResident ? points((sample) => sample.resident) : "" })),
    ...samples.filter((sample) => sample.peak).map((sample) =>
      pinned(`peak${xOf(sample) > 80 ? " late" : ""}`,
        { left: `${xOf(sample)}%`, top: `${yOf(sample.useful[0])}%` },
        `peak ${roughSize(sample.useful[0])}`)));
  plot.style.height = `${height}px`;

  const legend = make("div", "legend", make("span", "useful", "asked for"),
    !isFiltered && make("span", "overhead", "allocator overhead"),
    withResident && make("span", "resident", "resident"),
    data.timelineByBytes && "against bytes allocated");
  return { element: make("div", "chart", plot, legend), plot, xOf };
}
