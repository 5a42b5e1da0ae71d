// What Streamlit's download buttons and number fields would get wrong if left to themselves.

const DOWNLOAD = "[data-testid=stDownloadButton] button";
const RUN_STARTS = 100; // milliseconds for a field that the click has left to start its run

// Until a run ends, a download button offers the last run's file, or one that is already gone.
function holdDownloads() {
  let held = null, isReleased = false;

  function release() {
    if (document.querySelector("[data-test-script-state=running]")) return setTimeout(release, RUN_STARTS);
    isReleased = true;
    const buttons = [...document.querySelectorAll(DOWNLOAD)]; // the run may have replaced it
    (held.isConnected ? held : buttons.find((one) => one.textContent === held.textContent))?.click();
    held = isReleased = null;
  }

  addEventListener("click", (event) => {
    const button = event.target.closest?.(DOWNLOAD);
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
      if (!seen.has(failure)) runAgain();
      seen.add(failure);
    }
  }).observe(document.body, { childList: true, subtree: true });
}

// Browsers would read 4,5 as 45, and 1.000 as 1. Either mark is a decimal point, unless it stands
// before three digits in a field that steps by whole numbers.
function readSeparators(event) {
  const { target: field, data } = event;
  if (field.type !== "number" || !data) return;
  const ungrouped = (text) => (field.step % 1 ? text : text.replace(/(?<=[1-9]\d*)\.(?=\d{3}(?!\d))/g, ""));
  const typed = ungrouped(data.replaceAll(",", "."));
  event.preventDefault();
  document.execCommand("insertText", false, typed);
  if (ungrouped(field.value) !== field.value) retype(field, ungrouped(field.value));
}

function watchControls() {
  holdDownloads();
  watchDownloads();
  addEventListener("beforeinput", readSeparators, true);
}
