// What is typed into a form. The server hears of it only when the form is submitted, so until then
// the tab keeps it, and types it again when the field is back.

const FORM = "[data-testid=stForm]";
const TYPED = `${FORM} :is(textarea, input[type=text]:not([role=combobox]))`;
const SUBMIT = "[data-testid=stFormSubmitButton] button";
const UPLOADING = "[data-testid=stFileChip]:not([aria-invalid=true])"; // see `files` in components/fields.py

// A draft belongs to the value that it was begun from, so a link that sets the field is obeyed.
function draftName(field) {
  const address = new URLSearchParams(location.search);
  const key = field.closest(ELEMENT).className.match(/st-key-field-(\S+)/)?.[1];
  return JSON.stringify([address.get("lattice"), location.pathname, key ?? field.ariaLabel, key && address.get(key)]);
}

// React takes no notice of a value that is simply assigned.
function retype(field, text) {
  Reflect.set(Object.getPrototypeOf(field), "value", text, field);
  field.dispatchEvent(new Event("input", { bubbles: true }));
}

function submits({ type, target, key, ctrlKey, metaKey, isComposing }) {
  if (type === "click") return Boolean(target.closest?.(SUBMIT));
  const sends = target.matches?.(`${TYPED}, ${FORM} [type=number]`) && (target.matches("input") || ctrlKey || metaKey);
  return key === "Enter" && !isComposing && sends;
}

function watchDrafts() {
  const drafts = new Map(JSON.parse(sessionStorage.getItem("drafts")));
  let held = null; // a form that was submitted before its files had arrived

  function submit(event) {
    if (!submits(event)) return;
    const form = event.target.closest(FORM);
    held = form.querySelector(UPLOADING) && form;
    if (held) event.stopPropagation();
    else for (const field of form.querySelectorAll(TYPED)) drafts.delete(draftName(field));
  }

  function restore() {
    for (const field of document.querySelectorAll(TYPED)) {
      const text = drafts.get(draftName(field)) ?? field.value;
      if (text !== field.value) retype(field, text);
    }
    if (held && !held.querySelector(UPLOADING)) held.querySelector(SUBMIT)?.click();
  }

  addEventListener("input", ({ target }) => target.matches(TYPED) && drafts.set(draftName(target), target.value), true);
  for (const type of ["click", "keydown"]) addEventListener(type, submit, true);
  addEventListener("pagehide", () => sessionStorage.setItem("drafts", JSON.stringify([...drafts])));
  new MutationObserver(restore).observe(document.body, { childList: true, subtree: true, attributeFilter: ["value"] });
  restore();
}
