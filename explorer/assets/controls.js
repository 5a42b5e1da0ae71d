// What Streamlit's download buttons and number fields would get wrong if left to themselves.

const RUN_STARTS = 100; // milliseconds for a field that the click has left to start its run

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

// A browser set to English drops a decimal comma, so that 4,5 would be 45.
function takeDecimalComma(event) {
  const takesFractions = event.target.type === "number" && event.target.step % 1;
  if (!takesFractions || !event.data?.includes(",")) return;
  event.preventDefault();
  document.execCommand("insertText", false, event.data.replace(",", "."));
}

function watchControls() {
  holdDownloads();
  watchDownloads();
  addEventListener("beforeinput", takeDecimalComma, true);
}
