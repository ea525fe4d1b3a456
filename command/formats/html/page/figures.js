// Numbers as the page shows them. Only axes and headlines are rounded.
import { data } from "./data.js";
import { make } from "./dom.js";

/** @import { Amount, Estimate } from "./types.js" */

const digits = new Intl.NumberFormat("en");

/** @param {number} value */
export const plain = (value) => digits.format(value);

/** @param {number} value */
const signOf = (value) => (data.isDifference && value > 0 ? "+" : "");

/**
 * With a sign in a difference.
 * @param {number} value
 */
export const signed = (value) => signOf(value) + plain(value);

/**
 * @param {number} value
 * @param {string} noun
 */
export const counted = (value, noun, format = signed) =>
  `${format(value)} ${noun}${Math.abs(value) === 1 ? "" : "s"}`;

/** @param {Amount} amount */
export const amountText = ([bytes, blocks]) =>
  `${counted(bytes, "byte")} in ${counted(blocks, "block")}`;

/** @param {Estimate} estimate */
export const estimateText = ({ amount, error }) => `an estimated ${plain(amount[0])} ± ${
  plain(error[0])} bytes in ${plain(amount[1])} ± ${plain(error[1])} blocks`;

/** @param {number} bytes */
export function roughSize(bytes) {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
  const power = Math.floor(Math.log2(Math.max(Math.abs(bytes), 1)) / 10);
  const value = bytes / 1024 ** power;
  return `${signOf(bytes)}${Number(value.toFixed(power ? 1 : 0))} ${units[power]}`;
}

/** @param {number} milliseconds */
export const duration = (milliseconds) =>
  milliseconds < 10000 ? `${plain(milliseconds)} ms` : `${plain(milliseconds / 1000)} s`;

/**
 * @param {number} part
 * @param {number} whole
 */
export const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(2)}%`;

/** @param {number[]} values */
export const largest = (values) => values.reduce((most, one) => Math.max(most, Math.abs(one)), 0);

/**
 * A bar made of parts, each given by its class and its value.
 * @param {number} full The value that fills it.
 * @param {Record<string, number>} parts
 */
export function meter(full, parts) {
  const bar = make("span", { class: "meter", "aria-hidden": "true" });
  for (const [kind, value] of Object.entries(parts)) {
    if (!value) continue;
    const part = make("span", value < 0 ? "shrank" : kind);
    part.style.width = percent(Math.abs(value), full);
    bar.append(part);
  }
  return bar;
}
