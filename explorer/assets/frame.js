// The menu and the browser's history, which hold each page's state: see server/state.py.

const MENU = "a[data-testid=stSidebarNavLink]";
const LIVE = "input[autocomplete=off]:not([role=combobox])";

const placeOf = (lattice, path) => `place ${lattice} ${path}`;

// The menu leads to a page as it was left, and to this page afresh.
function aimMenu(event) {
  const link = event.target.closest?.(MENU);
  if (!link) return;
  const lattice = new URLSearchParams(location.search).get("lattice");
  const bare = lattice ? `?${new URLSearchParams({ lattice })}` : "";
  const left = link.pathname !== location.pathname && sessionStorage.getItem(placeOf(lattice, link.pathname));
  link.search = left || bare;
  if (event.type !== "click") return;
  event.stopPropagation();
  follow(event);
}

function remember() {
  const lattice = new URLSearchParams(location.search).get("lattice");
  sessionStorage.setItem(placeOf(lattice, location.pathname), location.search);
}

// A search that is answered while it is typed is one step, until Enter or a click ends it.
function watchHistory() {
  const push = history.pushState.bind(history);
  let isTyping = false, hasStep = false;
  addEventListener("input", (event) => (isTyping = event.target.matches(LIVE)), true);
  const stop = (event) => (!event.key || event.key === "Enter") && (isTyping = hasStep = false);
  for (const type of ["keydown", "pointerdown", "focusin", "popstate"]) addEventListener(type, stop, true);
  addEventListener("popstate", remember);
  history.pushState = (...step) => {
    hasStep ? history.replaceState(...step) : push(...step);
    hasStep = isTyping;
    remember();
  };
}

const runAgain = () => window.frame.setTriggerValue("stale", true);

// A server that was started again knows nothing of the page's controls until it has drawn them.
function watchConnection() {
  const app = document.querySelector("[data-test-connection-state]");
  const changed = () => app.dataset.testConnectionState === "CONNECTED" && runAgain();
  new MutationObserver(changed).observe(app, { attributeFilter: ["data-test-connection-state"] });
}

// `st.html` would bring these rules after the page's content, which would jump from under the mouse.
function dressFrame(css) {
  if (document.getElementById("frame-style")) return;
  document.body.append(Object.assign(document.createElement("style"), { id: "frame-style", textContent: css }));
}

export default function (component) {
  dressFrame(component.data.css);
  render(component);
  remember();
  const isWatched = Boolean(window.frame);
  window.frame = component;
  if (isWatched) return;
  watchControls();
  watchConnection();
  watchHistory();
  watchFocus();
  watchDrafts();
  for (const type of ["click", "pointerdown", "focusin"]) addEventListener(type, aimMenu, true);
}
