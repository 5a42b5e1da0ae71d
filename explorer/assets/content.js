// Shows HTML that components/markup.py has escaped, and follows its links without a reload.

const mainArea = () => document.querySelector("[data-testid=stMain]");

// Streamlit reruns the page in the address when the history changes, so Back works as well.
function visit(address) {
  history.replaceState({ followed: address }, "");
  history.pushState({}, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
  mainArea()?.scrollTo(0, 0);
  mainArea()?.focus();
}

// A list's page buttons stand right after its container: see `pager` in components/fields.py.
function pageButton(inList, label) {
  const list = inList.getRootNode().host.closest("[data-testid=stLayoutWrapper]");
  return list?.nextElementSibling?.querySelector(`:scope > [data-testid=stPagination] [aria-label="${label}"]:enabled`);
}

function follow(event) {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const row = event.target.closest("input, summary") ? null : event.target.closest("tr.opens");
  const link = event.target.closest("a[href]") ?? row?.querySelector("a[href]");
  if (!link || (!link.contains(event.target) && String(getSelection()))) return;
  event.preventDefault();
  visit(link.getAttribute("href"));
}

// A table that is too wide is set tighter, or else each row is folded into a few labelled lines.
function fit(frame) {
  const isCut = () => frame.scrollWidth > frame.clientWidth + 1;
  frame.classList.remove("tight", "folded");
  if (isCut()) frame.classList.add("tight");
  if (!isCut()) return;
  const labels = [...frame.querySelectorAll("th")].map((one) => one.textContent.replace(/ [↓↑]$/, ""));
  for (const cell of frame.querySelectorAll("td")) cell.dataset.label = labels[cell.cellIndex] ?? "";
  frame.classList.replace("tight", "folded");
}

// In the next frame, as fitting changes the size of what is observed.
const widths = new ResizeObserver((changes) => {
  for (const { target } of changes) requestAnimationFrame(() => fitTables(target));
});

function fitTables(root) {
  if (root.fitted === root.clientWidth) return;
  root.fitted = root.clientWidth;
  root.querySelectorAll(".scroll").forEach(fit);
}

function render({ data, parentElement }) {
  const root =
    parentElement.querySelector(".content") ??
    parentElement.appendChild(Object.assign(document.createElement("div"), { className: "content" }));
  if (root.shown !== data.html) {
    root.innerHTML = root.shown = data.html;
    root.fitted = null;
    if (root.querySelector(".scroll")) {
      fitTables(root);
      widths.observe(root);
    }
    root.querySelector(".problem")?.scrollIntoView({ block: "nearest" });
    dispatchEvent(new Event("rendered")); // an observer of the document sees nothing in here
  }
  root.lang = data.language ?? "";
  root.onclick = follow;
  return root;
}
