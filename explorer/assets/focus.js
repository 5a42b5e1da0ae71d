// Where the keyboard's focus goes. Streamlit drops it when it redraws a control, and never gives
// it to a panel that has opened.

const CONTROLS = "a[href], button, input, textarea, summary";
const COMPONENT = "[data-testid=stBidiComponentIsolated]";
const ELEMENT = "[data-testid=stElementContainer]";
const ROW_STEPS = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" };
const PAGE_TURNS = { ArrowRight: "Next page", ArrowLeft: "Previous page" };

// Finds what should have the focus if nothing has. It holds until the user's next move.
let heir = null;

function restoreFocus() {
  if ([document.body, mainArea()].includes(document.activeElement)) heir?.()?.focus();
}

// What Tab stops at, in order, and inside our components too.
function stopsIn(root) {
  return [...(root?.querySelectorAll(`${CONTROLS}, ${COMPONENT}`) ?? [])]
    .flatMap((one) => (one.shadowRoot ? stopsIn(one.shadowRoot) : one))
    .filter((one) => one.tabIndex >= 0 && !one.disabled && one.getClientRects().length);
}

// What a control has in common with its redrawing: Streamlit's key, or else its words.
function identity(control) {
  const key = control.closest(ELEMENT)?.className.match(/st-key-\S+/)?.[0];
  return key?.replace(/-\d+$/, "") ?? control.textContent.replace(/ [↓↑]$/, "");
}

function keepFocusOn(control) {
  const isLink = control.matches("a");
  if (isLink && !control.getAttribute("href")?.startsWith("?")) return; // it leads to a new subject
  const own = identity(control);
  const redrawn = () => stopsIn(document).findLast((one) => identity(one) === own);
  heir = () => (control.isConnected ? control : (redrawn() ?? (isLink ? mainArea() : null)));
}

// Back leads to the link that was followed.
function returnToLink({ state }) {
  const isFollowed = (one) => one.getAttribute("href") === state.followed;
  heir = state?.followed ? () => stopsIn(mainArea()).find(isFollowed) : null;
}

// Tab goes through an open panel as if it stood after its button, and closes it on leaving.
function tabThroughPanel(event, focused) {
  const panel = document.querySelector("[data-testid=stPopoverBody]");
  const button = document.querySelector("[data-testid=stPopoverButton][aria-expanded=true]");
  if (!panel || !button) return;
  if (!panel.querySelector(ELEMENT)) return event.preventDefault(); // its fields are on their way
  const stops = [button, ...stopsIn(panel)];
  const next = stops[Math.max(0, stops.indexOf(focused)) + (event.shiftKey ? -1 : 1)];
  (next ?? button).focus();
  if (next) event.preventDefault();
  else setTimeout(() => button.click()); // once the field that was left has given its value
}

// A new page of a list is read from its top.
function startPage({ target, detail: clicks }) {
  const list = target.closest("[data-testid=stPagination] button")?.closest(ELEMENT).previousElementSibling;
  if (!list) return;
  if (list.getBoundingClientRect().top < 0) list.scrollIntoView();
  const firstRow = () => stopsIn(list).find((one) => one.closest("tr.opens"));
  if (!clicks && firstRow()) (heir = firstRow)().focus();
}

// A section's link to more of its rows leads to the first that is new.
function continueSection(event) {
  const link = event.composedPath()[0];
  if (!link.matches?.("section > a.more")) return;
  const sections = link.getRootNode().querySelector(".content").getElementsByTagName("section");
  const index = [...sections].indexOf(link.parentElement);
  const rows = () => [...(sections[index]?.querySelectorAll(":scope > :is(.entry, details)") ?? [])];
  const nameOf = (row) => row.querySelector("a")?.getAttribute("href");
  const shown = new Set(rows().map(nameOf));
  heir = () => rows().find((row) => !shown.has(nameOf(row)))?.querySelector("summary, a");
}

function moveInTable(event, row) {
  if (event.key in ROW_STEPS) row[ROW_STEPS[event.key]]?.querySelector("a[href]")?.focus();
  else if (event.key in PAGE_TURNS) pageButton(row, PAGE_TURNS[event.key])?.click();
  else return;
  event.preventDefault();
}

function steerFocus(event) {
  const focused = event.composedPath()[0];
  const presses = ["Enter", " "].includes(event.key) && focused.matches("a, button");
  if (presses && event.repeat) return event.preventDefault(); // the focus stays, so it would press again
  heir = null;
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (presses) keepFocusOn(focused);
  else if (event.key === "Tab") tabThroughPanel(event, focused);
  else if (focused.matches("[role=tab]")) heir = () => document.querySelector("[role=tab][aria-selected=true]");
  else if (focused.closest("tr.opens")) moveInTable(event, focused.closest("tr"));
}

function watchFocus() {
  addEventListener("keydown", steerFocus, true);
  for (const type of ["pointerdown", "wheel"]) addEventListener(type, () => (heir = null), true);
  addEventListener("popstate", (event) => event.isTrusted && returnToLink(event));
  addEventListener("click", startPage, true);
  addEventListener("click", continueSection, true);
  addEventListener("rendered", restoreFocus);
  const changes = { childList: true, subtree: true, attributeFilter: ["disabled", "aria-disabled"] };
  new MutationObserver(restoreFocus).observe(document.body, changes);
}
