// The review sheet's keys and clicks. components/sheet.py draws the rows and saves the edits.

const JUDGEMENTS = { a: "accepted", r: "rejected", c: "" };
const FIELDS = { e: "name", n: "note", m: "merged_into" };
const STEPS = { arrowdown: 1, j: 1, arrowup: -1, k: -1 };
const TURNS = { arrowright: "Next page", l: "Next page", arrowleft: "Previous page", h: "Previous page" };
const FIRST_RETRY = 3000; // milliseconds
const LAST_RETRY = 20000;
const READING = 4000;
const sheets = new WeakMap();

const isOurs = (key) => key in STEPS || key in TURNS || /^([acemnrxz]|enter)$/.test(key);

// The edits that the server has not acknowledged, and the sessions that this tab has had, whose
// edits it may undo. Both outlive a reload, a visit to another page and a restart of the server.
class Outbox {
  constructor(name) {
    const kept = JSON.parse(sessionStorage.getItem(name));
    Object.assign(this, { name, pending: [], authors: [], used: false }, kept);
  }

  // A new session has heard nothing of what was sent to the last.
  hear(component) {
    const { author, handled } = component.data;
    const isNew = author !== this.component?.data.author;
    this.component = component;
    this.authors = [...new Set([...this.authors, author])];
    this.pending = this.pending.filter((edit) => !handled.includes(edit.name));
    this.keep();
    if (isNew || !this.timer) this.send();
  }

  add(edit) {
    this.pending.push({ ...edit, name: crypto.getRandomValues(new Uint32Array(3)).join("_") });
    this.keep();
    this.send();
  }

  keep() {
    sessionStorage.setItem(this.name, JSON.stringify({ pending: this.pending, authors: this.authors }));
  }

  send(patience = FIRST_RETRY) {
    this.rest();
    if (!this.pending.length) return;
    this.used = true;
    this.timer = setTimeout(() => this.send(Math.min(2 * patience, LAST_RETRY)), patience);
    // As a trigger, since Streamlit drops a value that is still queued when the page is left.
    this.component.setTriggerValue("edits", { pending: [...this.pending] });
  }

  rest() {
    this.timer = clearTimeout(this.timer);
  }
}

class Sheet {
  ticked = new Set();
  // It is off the rows after the last is judged, or if its row goes while the user is at work.
  cursor = 0;
  wasElsewhere = true;
  // The keys that were pressed since a page was turned, until that page is there.
  early = null;
  // The row of each edit since another control was used, for Z to go back to.
  edited = [];

  constructor(name) {
    this.place = `row ${name}`;
    this.outbox = new Outbox(name);
  }

  get rows() {
    return [...(this.root?.querySelectorAll("tbody tr") ?? [])];
  }

  get field() {
    const focused = this.root?.getRootNode().activeElement;
    return focused?.type === "text" ? focused : null;
  }

  // New rows wait until every edit is saved and no field is being typed in.
  update(component = this.component) {
    this.component = component;
    this.outbox.hear(component);
    const { html, rows } = component.data;
    const isSaved = !this.outbox.pending.length;
    if (isSaved && component.data.refused) this.edited = [];
    if (rows === this.phrases) {
      if (isSaved) this.refresh(html);
    } else if (!this.root || (isSaved && !this.field)) this.draw(component);
    this.paint();
  }

  draw(component) {
    const current = this.rows[this.cursor]?.dataset.phrase;
    const isFirst = !this.root;
    this.root = render(component);
    this.root.onclick = (event) => this.click(event);
    this.root.onchange = (event) => this.commit(event.target);
    this.phrases = component.data.rows;
    this.cursor = this.wasElsewhere ? 0 : this.rows.findIndex((row) => row.dataset.phrase === current);
    this.ticked.clear();
    if (isFirst) this.resume();
    else if (this.wasElsewhere && this.root.getBoundingClientRect().top < 0) this.moveTo(0);
    this.catchUp();
  }

  catchUp() {
    const keys = this.early ?? [];
    this.early = null;
    for (const key of keys) {
      const field = this.field;
      if (this.early) this.early.push(key); // one of them turned the page again
      else if (!field) isOurs(key.toLowerCase()) && this.press(key.toLowerCase());
      else if (key === "Enter" || key === "Escape") this.leave(field, key === "Enter");
      else if (key === "Backspace") field.value = field.value.slice(0, -1);
      else if (key.length === 1) field.value += key;
    }
  }

  // Back, a reload and the menu lead to the row that was left.
  resume() {
    this.returnTo(sessionStorage.getItem(this.place));
  }

  returnTo(phrase) {
    const index = this.rows.findIndex((row) => row.dataset.phrase === phrase);
    if (index >= 0 && index !== this.cursor) this.moveTo(index);
  }

  turn(label) {
    const button = pageButton(this.root, label);
    if (!button) return;
    Object.assign(this, { cursor: -1, wasElsewhere: true, early: [] });
    this.ticked.clear();
    button.click();
  }

  // In place, as replacing a row would lose a click or a word that is under way.
  refresh(html) {
    const fresh = Object.assign(document.createElement("template"), { innerHTML: html }).content;
    const rows = this.rows;
    fresh.querySelectorAll("tbody tr").forEach((row, index) => {
      const own = (selector) => rows[index].querySelector(selector);
      this.mark(rows[index], row.dataset.judgement);
      const subject = row.querySelector(".subject").innerHTML;
      if (own(".subject").innerHTML !== subject) own(".subject").innerHTML = subject;
      for (const { name, value } of row.querySelectorAll("[type=text]")) {
        const input = own(`[name=${name}]`);
        if (input !== this.field) input.value = input.defaultValue = value;
      }
    });
  }

  mark(row, judgement) {
    row.querySelector(".judgement").textContent = row.dataset.judgement = judgement;
  }

  paint() {
    this.rows.forEach((row, index) => {
      row.classList.toggle("current", index === this.cursor);
      // Tab stops only in the row that the keys act on.
      for (const one of row.querySelectorAll("a, button, input, summary")) one.tabIndex = index === this.cursor ? 0 : -1;
      row.querySelector("[name=tick]").checked = this.ticked.has(row.dataset.phrase);
    });
    if (this.rows[this.cursor]) sessionStorage.setItem(this.place, this.rows[this.cursor].dataset.phrase);
    const { pending, used } = this.outbox;
    const done = this.component.data.refused ? "Not saved" : "Saved";
    this.root.querySelector(".saved").textContent = pending.length ? "Saving…" : used ? done : "";
    this.remark(this.component.data.remarks);
    this.root.querySelector(".end").hidden = !this.cursor || this.cursor < this.rows.length;
  }

  // The next edit takes a remark away, but not before it can have been read.
  remark(html) {
    const place = this.root.querySelector(".remarks");
    if (html && html !== this.remarked?.html) this.remarked = { html, until: Date.now() + READING };
    const left = this.remarked?.until - Date.now();
    clearTimeout(this.fading);
    if (!html && left > 0) this.fading = setTimeout(() => this.paint(), left);
    else if (!html) this.remarked = null;
    const shown = this.remarked?.html ?? "";
    if (place.shown !== shown) place.innerHTML = place.shown = shown;
  }

  edit(rows, parts) {
    const changes = Object.fromEntries(rows.map((row) => [row.dataset.phrase, parts]));
    if (!rows.length) return;
    this.outbox.add({ changes });
    this.edited.push(rows[0].dataset.phrase);
  }

  undo() {
    this.outbox.add({ undo: this.outbox.authors });
    this.returnTo(this.edited.pop());
  }

  judge(rows, judgement) {
    for (const row of rows) this.mark(row, judgement);
    this.edit(rows, { judgement });
  }

  // A field's default is what Esc goes back to.
  commit(input) {
    if (input?.type !== "text" || input.value === input.defaultValue) return;
    input.defaultValue = input.value;
    this.edit([input.closest("tr")], { [input.name]: input.value.trim() });
    this.paint();
  }

  moveTo(index) {
    this.cursor = index;
    this.paint(); // the current row may be taller
    (this.rows[index] ?? this.rows.at(-1))?.scrollIntoView({ block: "nearest" });
  }

  step(by) {
    this.moveTo(Math.max(0, Math.min(this.cursor + by, this.rows.length - 1)));
  }

  isInView(row) {
    const { top, bottom } = row.getBoundingClientRect();
    return bottom > this.root.querySelector(".tools").getBoundingClientRect().bottom && top < innerHeight;
  }

  act(key) {
    const rows = this.rows;
    const row = rows[this.cursor];
    const ticked = rows.filter((one) => this.ticked.has(one.dataset.phrase));
    if (key === "z") this.undo();
    else if (key in TURNS) this.turn(TURNS[key]);
    else if (key in STEPS) this.step(STEPS[key]);
    else if (key in JUDGEMENTS && ticked.length) {
      this.judge(ticked, JUDGEMENTS[key]);
      this.ticked.clear();
    } else if (key === "m" && ticked.length > 1) {
      this.edit(ticked.slice(1), { merged_into: ticked[0].dataset.phrase });
      this.ticked.clear();
    } else if (key in FIELDS) this.enter(FIELDS[key]);
    else if (row && !this.isInView(row)) this.moveTo(this.cursor);
    else if (row) this.actOn(row, key);
    this.paint();
  }

  actOn(row, key) {
    if (key in JUDGEMENTS) {
      this.judge([row], JUDGEMENTS[key]);
      this.moveTo(this.cursor + 1);
    } else if (key === "enter") row.querySelector("a").click();
    else this.ticked.delete(row.dataset.phrase) || this.ticked.add(row.dataset.phrase);
  }

  // Always into some field, as the letters that follow would otherwise be taken for keys.
  enter(name) {
    this.step(0);
    const input = this.rows[this.cursor]?.querySelector(`[name=${name}]`);
    input?.focus();
    input?.setSelectionRange(input.value.length, input.value.length);
  }

  click(event) {
    const row = event.target.closest("tbody tr");
    const key = event.target.closest("[data-key]")?.dataset.key;
    if (key && event.detail > 1) return; // a double click is one click
    if (row) this.cursor = this.rows.indexOf(row);
    if (key && row) this.judge([row], row.dataset.judgement === JUDGEMENTS[key] ? "" : JUDGEMENTS[key]);
    else if (key) this.act(key);
    else if (event.target.type === "checkbox") {
      for (const one of row ? [row] : this.rows)
        this.ticked[event.target.checked ? "add" : "delete"](one.dataset.phrase);
    }
    follow(event);
    this.paint();
  }

  keydown(event) {
    const key = event.key?.toLowerCase() ?? "";
    const field = this.field;
    const pressesButton = key === "enter" && event.composedPath()[0].matches("a, button, summary");
    if (field) {
      if (!isPlain(event) || !["escape", "enter"].includes(key)) return;
      this.leave(field, key === "enter");
      this.update();
    } else if (!isShortcut(event) || pressesButton) {
      this.wasElsewhere ||= isPlain(event);
      if (isPlain(event)) this.early = null; // the keys have gone to another control
      typeIntoOverlay(event);
      if (/^(arrowdown|escape)$/.test(key) && event.target.matches("[type=text]:not([role])") && !openOverlay()) event.target.blur();
    } else if (this.early && (isOurs(key) || /^(.|backspace|escape)$/.test(key))) {
      event.preventDefault();
      if (!event.repeat) this.early.push(event.key);
    } else if (isOurs(key)) {
      event.preventDefault();
      event.composedPath()[0].blur?.(); // or Enter would press the link or button that was used last
      if (key in STEPS || !event.repeat) this.press(key);
    }
  }

  press(key) {
    this.wasElsewhere &&= this.cursor < 0;
    this.act(key);
  }

  leave(field, keeps) {
    if (!keeps) field.value = field.defaultValue;
    this.commit(field);
    field.blur();
  }

  pointerdown(event) {
    this.early = null;
    this.wasElsewhere = !event.composedPath().includes(this.root);
  }

  beforeunload(event) {
    this.commit(this.field);
    if (this.outbox.pending.length) event.preventDefault();
  }

  handleEvent(event) {
    this[event.type](event);
    if (this.wasElsewhere) this.edited = [];
  }
}

export default function (component) {
  const { parentElement, data } = component;
  if (!sheets.has(parentElement)) sheets.set(parentElement, new Sheet(data.name));
  const sheet = sheets.get(parentElement);
  const events = ["keydown", "pointerdown", "beforeunload"];
  sheet.update(component);
  releaseMenus(true);
  for (const type of events) addEventListener(type, sheet, true);
  return () => {
    // Streamlit also tidies up after a call that another overtook, and may do so after that one.
    if (parentElement.host.getClientRects().length) return;
    for (const type of events) removeEventListener(type, sheet, true);
    sheet.outbox.rest();
    releaseMenus(false);
  };
}
