// Which key presses are a page's shortcuts.

const OVERLAYS = "[data-testid=stPopoverBody], [role=dialog], [role=listbox], [role=menu]";
const TEXT_FIELDS = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable]";
const ARROWED = "[role=tab], [role=radio], [type=radio]";

function openOverlay() {
  return [...document.querySelectorAll(OVERLAYS)].find((one) => one.getClientRects().length);
}

function isPlain(event) {
  return !(event.ctrlKey || event.metaKey || event.altKey || event.isComposing);
}

// Not while the user types in a field, moves among tabs or has a menu open.
function isShortcut(event) {
  const takers = event.key?.startsWith("Arrow") ? `${TEXT_FIELDS}, ${ARROWED}` : TEXT_FIELDS;
  return isPlain(event) && !event.composedPath()[0].matches?.(takers) && !openOverlay();
}

// A list keeps the focus after a choice, and would take the keys that follow for a search.
const menus = new MutationObserver((changes) => {
  for (const { target } of changes) if (target.matches("[role=combobox][aria-expanded=false]")) target.blur();
});

function releaseMenus(isWanted) {
  if (isWanted) menus.observe(document.body, { subtree: true, attributeFilter: ["aria-expanded"] });
  else menus.disconnect();
}

// What is typed after opening a panel with a text field is meant for that field.
function typeIntoOverlay(event) {
  if (isPlain(event) && /^\S$/u.test(event.key) && !event.composedPath()[0].matches?.(TEXT_FIELDS))
    openOverlay()?.querySelector("input[type=text]")?.focus();
}
