// The server makes every page. This script presses the control that has a key's `data-key`, and swaps the reply in.
// Keys wait their turn, so however fast they come, each acts on the page that the keys before it led to.
const TAB = crypto.randomUUID();
const find = (selector) => document.querySelector(selector);
const isField = (element) => element.matches("textarea, input:not([type=checkbox])");
const waitingKeys = [];
let isBusy = false;
let noticeTimer, publishedTimer;

function notify(text, isBad = false) {
  clearTimeout(noticeTimer);
  Object.assign(find("#notice"), { textContent: text, className: isBad ? "bad" : "good" });
  if (!isBad) noticeTimer = setTimeout(() => (find("#notice").className = ""), 900);
}

async function request(address, options = {}) {
  const headers = { "Desk-Tab": TAB, "Desk-Marker": encodeURIComponent(find("#marker").value) };
  const reply = await fetch(address, { ...options, headers }).catch(() => {
    throw new Error("The desk does not answer. Start it again with mlegrade mark, and open its new address.");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return { address: reply.url, html: await reply.text() };
}

async function post(form, button) {
  try {
    return await request(form.action, { method: "POST", body: new URLSearchParams(new FormData(form, button)) });
  } catch (error) {
    throw new Error(`Not saved. ${error.message}`);
  }
}

function show({ address, html }, isFromHistory = false) {
  const isSamePage = address === location.href && !isFromHistory;
  const [scroll, queuesScroll] = [find("main").scrollTop, find(".queues").scrollTop];
  find("#desk").replaceWith(new DOMParser().parseFromString(html, "text/html").querySelector("#desk"));
  if (address !== location.href) history.pushState(null, "", address);
  find("main").scrollTop = isSamePage ? scroll : 0;
  find(".queues").scrollTop = queuesScroll;
  settle();
}

function settle() {
  find("#marker").value = sessionStorage.marker ?? find("#marker").value;
  find("main").focus({ preventScroll: true });
  watchPublishing();
}

function watchPublishing() {
  clearTimeout(publishedTimer);
  if (!find("[data-behind]")) return;
  publishedTimer = setTimeout(async () => {
    const reply = await request(find("#published").dataset.address).catch(() => null);
    if (reply) find("#published").innerHTML = reply.html;
    if (reply) watchPublishing();
  }, 1000);
}

// Whatever has been typed is saved before anything else happens.
function unsavedForms() {
  const isChanged = (field) => isField(field) && field.value !== field.defaultValue;
  return [...document.forms].filter((form) => [...form.elements].some(isChanged));
}

async function act(step, ownForm = null) {
  if (isBusy) return;
  isBusy = document.body.ariaBusy = true;
  try {
    for (const form of unsavedForms().filter((each) => each !== ownForm)) await post(form);
    find("#notice").className = "";
    await step();
  } catch (error) {
    waitingKeys.length = 0; // they were meant for a page that never came
    notify(error.message, true);
  }
  isBusy = document.body.ariaBusy = false;
  while (waitingKeys.length && !isBusy) replay(waitingKeys.shift());
}

function submit(form, button) {
  act(async () => {
    show(await post(form, button));
    notify(form.dataset.done ?? "Saved");
  }, form);
}

// Says whether the key meant anything.
function press({ key, shiftKey, repeat }) {
  const focused = document.activeElement;
  if (isField(focused)) {
    if (key !== "Escape" && (key !== "Enter" || shiftKey)) return false;
    if (unsavedForms().includes(focused.form)) submit(focused.form);
    else find("main").focus();
    return true;
  }
  const control = [...document.querySelectorAll("[data-key]")].find((each) => each.dataset.key.split(" ").includes(key));
  if (!control) return false;
  if (isField(control)) {
    control.closest("details")?.setAttribute("open", "");
    control.focus();
    if (control.matches("input")) control.select();
    else control.selectionStart = control.value.length;
  } else if (!repeat || control.matches("a")) {
    control.click(); // a key that is held down may move on, but decides only once
  }
  return true;
}

// A key that had to wait has lost its usual effect in a field, so that is done here.
function replay(event) {
  const field = document.activeElement;
  if (press(event) || !isField(field)) return;
  const { selectionStart: start, selectionEnd: end } = field;
  if (event.key === "Tab" && field.form) {
    const fields = [...field.form.elements].filter((each) => isField(each) && each.type !== "hidden");
    fields[fields.indexOf(field) + (event.shiftKey ? -1 : 1)]?.focus();
  } else if (event.key === "Backspace") {
    field.setRangeText("", start === end ? Math.max(start - 1, 0) : start, end, "end");
  } else if (event.key === "Enter" || [...event.key].length === 1) {
    field.setRangeText(event.key === "Enter" ? "\n" : event.key, start, end, "end");
  }
}

addEventListener("keydown", (event) => {
  const isShortcut = event.metaKey || (event.ctrlKey && !event.altKey) || (event.altKey && event.key.startsWith("Arrow"));
  if (isShortcut || event.isComposing || (isBusy && event.repeat)) return;
  if (isBusy) waitingKeys.push(event);
  if (isBusy || press(event)) event.preventDefault();
});

addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  const name = event.target.closest("[data-switch]")?.dataset.switch;
  if (name) document.documentElement.classList.toggle(name);
  if (event.target.matches(".rich img")) event.target.classList.toggle("enlarged");
  if (link && !(event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    act(async () => show(await request(link.href)));
  }
});

addEventListener("submit", (event) => {
  event.preventDefault();
  submit(event.target, event.submitter);
});
addEventListener("input", ({ target }) => {
  if (target.id === "marker") sessionStorage.marker = target.value;
});
addEventListener("popstate", () => act(async () => show(await request(location.href), true)));
addEventListener("beforeunload", (event) => {
  if (unsavedForms().length) event.preventDefault();
});
settle();
