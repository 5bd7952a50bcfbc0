// The server renders every page whole. This fetches pages in the background, for a refresh, a filter or a form, and
// has Idiomorph change only what differs, so that scrolling, focus, open menus and half-typed text stay.
"use strict";

const REFRESH_MS = 5000;
const OFFLINE = "No connection to Herdline. This page may be out of date.";
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const main = document.querySelector("main");

// Goes up when a filter or a form is sent or answered, so that a slow answer never overwrites a newer one.
let turn = 0;
// Whether the page shows the answer to a form, such as a preview, which the page's own address would not give again.
let answered = false;

// The page at an address, or null if the gateway cannot be reached. If the session has ended, it leaves for the login.
async function load(address, options) {
  try {
    const response = await fetch(address, options);
    const url = new URL(response.url);
    if (url.pathname === "/login") {
      location.assign(`/login?${new URLSearchParams({ next: location.pathname + location.search })}`);
      return new Promise(() => {});
    }
    const page = new DOMParser().parseFromString(await response.text(), "text/html");
    if (!page.querySelector("main")) return null;
    return { page, url, ok: response.ok, redirected: response.redirected, error: page.querySelector("#error .problem")?.textContent };
  } catch {
    return null;
  }
}

// Give a part of the page the content of its twin in a fresh page. `keep` says which elements to leave alone.
function morph(part, page, keep = () => false) {
  const twin = page.getElementById(part.id);
  if (!twin) return;
  const sameField = (old, fresh) => old.name === fresh.name && old.type === fresh.type;
  const beforeNodeMorphed = (old, fresh) => {
    if (old.nodeType !== Node.ELEMENT_NODE) return true;
    if (old.matches(".chart")) old.dataset.figure = fresh.dataset.figure;
    if (!sameField(old, fresh)) edited.delete(old);
    return !(old.matches(".chart") || edited.has(old) || (keep(old) && sameField(old, fresh)));
  };
  Idiomorph.morph(part, [...twin.childNodes], {
    morphStyle: "innerHTML",
    callbacks: {
      beforeNodeMorphed,
      beforeAttributeUpdated: (name, _, change) => !(name === "open" && change === "remove"),
      // A card that someone is writing in stays, though a colleague has taken it off the list.
      beforeNodeRemoved: (old) => !(keep(document.activeElement) && edited.has(document.activeElement) && old.contains(document.activeElement)),
    },
  });
  updateCharts();
}

// Show a fresh page in this one's place, with its message if it has one.
function present({ page, url }, keep) {
  if (url) history.replaceState(null, "", withoutMessage(url));
  document.title = page.title;
  morph(main, page, keep);
  saveDrafts();
  toast(page.querySelector(".toast"));
}

function withoutMessage(url) {
  for (const name of ["done", "undo"]) if (url.searchParams.has(name)) url.searchParams.delete(name);
  return url;
}

function toast(message) {
  document.getElementById("messages").replaceChildren(...(message ? [message] : []));
  setTimeout(() => message?.remove(), 10000);
}

function complain(textContent) {
  toast(Object.assign(document.createElement("div"), { className: "toast refused", role: "alert", textContent }));
}

async function show(address) {
  const mine = ++turn;
  main.setAttribute("aria-busy", "true");
  const got = await load(address);
  if (mine !== turn) return;
  turn++;
  main.removeAttribute("aria-busy");
  if (!got || got.error) return complain(got?.error ?? OFFLINE);
  answered = false;
  present(got, (field) => field === document.activeElement && field.matches("[type=search], [type^=date]"));
}

async function refresh() {
  const mine = turn;
  const got = await load(location.href, { signal: AbortSignal.timeout(30000) });
  if (mine !== turn || document.querySelector("[aria-busy]")) return;
  const banner = document.querySelector(".offline");
  banner.textContent = got?.error ?? OFFLINE;
  banner.hidden = Boolean(got?.ok);
  if (!got?.ok) return;
  const answers = all("[data-into]").map((form) => form.dataset.into);
  const inUse = (element) => answers.includes(element.id) || (element === document.activeElement && element.matches("input, select, textarea"));
  for (const part of answered ? all("[data-live]") : [main]) morph(part, got.page, inUse);
  // A login in another tab changes the token of every form.
  for (const token of all("[name=csrf]")) token.value = got.page.querySelector("[name=csrf]").value;
}

async function keepCurrent() {
  const began = performance.now();
  if (!document.hidden && document.querySelector("[data-live]")) await refresh().catch(reportError);
  // A slow server is asked less often.
  setTimeout(keepCurrent, Math.min(60000, Math.max(REFRESH_MS, 10 * (performance.now() - began))));
}

// `moved` is the date that was just changed, if one was. The server fits the other date to it.
function filter(form, moved) {
  if (!form.checkValidity()) return main.removeAttribute("aria-busy");
  const before = new URLSearchParams(location.search);
  const given = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  if (moved) given.set("moved", moved);
  // Dates that nobody chose go on following the readings.
  else if (!before.has("from") && !before.has("to")) ["from", "to"].forEach((name) => given.delete(name));
  show(`${location.pathname}?${given}`);
}

// Why a form's file cannot be sent, if it cannot. A browser refuses to read a file that was saved again since it was chosen.
async function fileProblem(form) {
  const field = form.querySelector("[type=file]");
  const file = field?.files[0];
  if (file?.size > form.dataset.bytesMax) return "This file is too large for the page. Use herdline import.";
  if (!file || (await file.slice(0, 1).arrayBuffer().catch(() => null))) return "";
  field.value = "";
  return `${file.name} was changed or moved after you chose it. Choose it again.`;
}

async function send(form, button) {
  if (form.hasAttribute("aria-busy")) return;
  form.changed = false;
  turn++;
  form.setAttribute("aria-busy", "true");
  const body = new FormData(form, button);
  const problem = await fileProblem(form);
  const got = problem ? null : await load(button?.getAttribute("formaction") ?? form.getAttribute("action") ?? "", { method: "POST", body });
  turn++;
  form.removeAttribute("aria-busy");
  // A preview of choices that have changed since would put the old ones back.
  if (form.changed && !button) return send(form);
  if (!got) return complain(problem || "No connection to Herdline. Try again in a moment.");
  if (got.error) {
    complain(got.error);
    answered ||= !document.querySelector("[data-live]");
    return refresh();
  }
  if (form.dataset.into) {
    const place = document.getElementById(form.dataset.into);
    morph(place, got.page);
    return place.firstElementChild?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
  if (got.ok || form.matches("[data-preview]")) forgetDrafts(form);
  answered = !got.redirected;
  if (answered) {
    present({ page: got.page });
    return main.querySelector(".problem, #preview, [data-answer]")?.scrollIntoView({ block: "nearest", behavior: "smooth" });
  }
  if (got.url.pathname !== location.pathname) return location.assign(got.url);
  for (const details of [form.closest("details"), ...all("details", form)]) details?.removeAttribute("open");
  // The browser would follow a card that moves to the foot of its list.
  const top = scrollY;
  present(got);
  scrollTo({ top });
}

// A long list's remainder is fetched only to be printed, and refreshes leave it out again afterwards.
async function printWhole() {
  const url = new URL(location.href);
  url.searchParams.set("print", "all");
  if (document.querySelector("[data-unprinted]")) await show(url);
  print();
}

addEventListener("afterprint", () => {
  const url = new URL(location.href);
  url.searchParams.delete("print");
  history.replaceState(null, "", url);
});

document.addEventListener("click", (event) => {
  const target = event.target;
  for (const menu of all(".menu[open]")) if (!menu.contains(target)) menu.open = false;
  const more = document.querySelector("[data-menu]");
  more?.setAttribute("aria-expanded", more.contains(target) && more.getAttribute("aria-expanded") === "false");
  if (target.closest("[data-print]")) printWhole();
  if (target.closest("[data-back]")) history.back();
  // The second click of a double click could land on whatever the first one brought there.
  if (event.detail > 1 && target.closest("form[method=post] button")) event.preventDefault();
  const link = !(event.ctrlKey || event.metaKey || event.shiftKey) && target.closest("a[href]:not([download])");
  if (link && link.matches("[data-stay]")) {
    event.preventDefault();
    show(link.href);
  } else if (link) forgetDrafts();
});

document.addEventListener("toggle", ({ target }) => target.matches(".menu[open]") && target.lastElementChild.scrollIntoView({ block: "nearest" }), true);

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (form.matches("[data-filter]")) filter(form, document.activeElement.type === "date" && document.activeElement.name);
  else if (form.matches(":is(.farm main, #messages) [method=post]:not([data-plain])")) send(form, event.submitter);
  else return forgetDrafts();
  event.preventDefault();
});

let typed;
for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.form?.matches("[data-filter]") && (type === "input") === (target.type === "search")) {
      clearTimeout(typed);
      // A date is "changed" at each digit typed.
      main.setAttribute("aria-busy", "true");
      typed = setTimeout(filter, target.type === "search" ? 250 : target.type.startsWith("date") ? 700 : 0, target.form, target.type === "date" && target.name);
    } else if (type === "change" && target.form?.matches("[data-preview]") && target.form.checkValidity()) {
      target.form.changed = true;
      send(target.form);
    }
  });
}

// A key in a link's fragment never reaches a server. It is only filled in: a link must not log anyone in.
const address = new URL(location.href);
const keyField = document.querySelector("[name=key]");
if (keyField && address.hash.startsWith("#key=")) {
  keyField.value = decodeURIComponent(address.hash.slice(5));
  address.hash = "";
  keyField.closest("details")?.setAttribute("open", "");
}
history.replaceState(null, "", withoutMessage(address));
toast(document.querySelector(".toast"));
restoreDrafts();
setTimeout(keepCurrent, REFRESH_MS);
