// The view's state, as texts that follow `#` in the URL. An empty text is the default.

const STATE_KEYS = ["metric", "libraries", "thread", "widths", "view", "split", "zoom", "search",
  "function", "sort", "colors", "table"];
// Browsers ignore a page that rewrites its URL as fast as a key repeats.
const URL_DELAY_MS = 100;

let pendingUrl;

function readUrl() {
  clearTimeout(pendingUrl);
  const given = new URLSearchParams(location.hash.slice(1));
  return Object.fromEntries(STATE_KEYS.map((key) => [key, given.get(key) ?? ""]));
}

function urlOf(state) {
  return `#${new URLSearchParams(Object.entries(state).filter(([, value]) => value))}`;
}

function replaceUrl(state) {
  clearTimeout(pendingUrl);
  pendingUrl = setTimeout(() => history.replaceState(null, "", urlOf(state)), URL_DELAY_MS);
}

// The browser's Back button undoes this.
function pushUrl(previous, state) {
  clearTimeout(pendingUrl);
  if (urlOf(previous) !== urlOf(state)) {
    history.replaceState(null, "", urlOf(previous));
    history.pushState(null, "", urlOf(state));
  }
}
