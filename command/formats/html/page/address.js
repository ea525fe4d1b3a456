// The page's state in its address, as "#leaks?search=cache&leak=direct-7". A link to it shows what
// its sender saw, and Back undoes a step.

/** @typedef {Record<string, string | undefined>} State */
/** @typedef {{panel: string, state: State}} Address */

/** Browsers refuse to change the address more often than this, in milliseconds. */
const ADDRESS_PAUSE = 350;

/** @type {Address} */
let address = { panel: "", state: {} };
/** What the newest entry of the history changed, if it was a gradual change. */
let gradualKeys = "";
let addressTimer = 0;

/**
 * Empty values are left out.
 * @param {string} panel
 * @param {Record<string, string | number | undefined>} state
 */
export function linkTo(panel, state = {}) {
  const query = new URLSearchParams();
  for (const [key, value] of Object.entries(state))
    if (value !== "" && value !== undefined) query.set(key, String(value));
  return `#${panel}${query.size ? `?${query}` : ""}`;
}

/**
 * @param {string[]} known The panels.
 * @param {string} fallback
 */
export function readAddress(known, fallback) {
  const [, panel, query] = /^#?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  clearTimeout(addressTimer);
  addressTimer = 0;
  gradualKeys = "";
  address = { panel: known.includes(panel) ? panel : fallback,
    state: Object.fromEntries(new URLSearchParams(query)) };
  return address;
}

/** The link to what is showing. */
export const currentLink = () => linkTo(address.panel, address.state);

/** Brings the newest entry up to date, before another follows it. */
export function settleAddress() {
  clearTimeout(addressTimer);
  addressTimer = 0;
  history.replaceState({ scroll: scrollY }, "", currentLink());
}

/**
 * Records what the reader has changed in the panel that is showing.
 * @param {State} changes
 * @param {boolean} gradual A run of such changes, as in typing, is one step of the history.
 */
export function remember(changes, gradual = false) {
  const state = { ...address.state, ...changes };
  if (linkTo(address.panel, state) === currentLink()) return;
  const keys = gradual ? Object.keys(changes).join() : "";
  const continues = gradual && keys === gradualKeys;
  if (!continues) settleAddress();
  address = { panel: address.panel, state };
  gradualKeys = keys;
  if (continues) addressTimer ||= setTimeout(settleAddress, ADDRESS_PAUSE);
  else history.pushState(null, "", currentLink());
  document.dispatchEvent(new Event("statechange"));
}
