// The menu and the browser's history, which hold each page's state: see server/state.py.

const MENU = "a[data-testid=stSidebarNavLink]";
const LIVE = "input[autocomplete=off]:not([role=combobox])";
const RUN_STARTS = 100; // milliseconds for a field that the click has left to start its run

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

// Until a run ends, a download button offers the last run's file, or one that is already gone.
function holdDownloads() {
  let held = null, isReleased = false;

  function release() {
    if (document.querySelector("[data-test-script-state=running]")) return setTimeout(release, RUN_STARTS);
    isReleased = true;
    held.click();
    held = isReleased = null;
  }

  addEventListener("click", (event) => {
    const button = event.target.closest?.("[data-testid=stDownloadButton] button");
    if (!button || isReleased) return;
    event.stopPropagation();
    if (!held) setTimeout(release, RUN_STARTS);
    held = button;
  }, true);
}

// Streamlit gives no reason for a download that failed. The page's next run does.
function watchDownloads() {
  const seen = new WeakSet();
  new MutationObserver(() => {
    for (const failure of document.querySelectorAll("[data-testid=stDownloadButtonError]")) {
      if (!seen.has(failure)) window.frame.setTriggerValue("failed", true);
      seen.add(failure);
    }
  }).observe(document.body, { childList: true, subtree: true });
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
  holdDownloads();
  watchDownloads();
  watchHistory();
  watchFocus();
  watchDrafts();
  for (const type of ["click", "pointerdown", "focusin"]) addEventListener(type, aimMenu, true);
}
