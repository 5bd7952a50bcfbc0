// The server renders every page. This keeps one current, applies filters in place, and draws its charts.
"use strict";

const REFRESH_MS = 5000;
const all = (selector, root = document) => [...root.querySelectorAll(selector)];
const parse = async (response) => new DOMParser().parseFromString(await response.text(), "text/html");

let plotly;
const loadPlotly = () =>
  (plotly ??= new Promise((onload) =>
    document.head.append(Object.assign(document.createElement("script"), { src: "/libraries/plotly.min.js", onload })),
  ));

async function draw(chart) {
  await loadPlotly();
  if (chart.drawn === chart.dataset.figure || !chart.isConnected) return;
  const first = !chart.drawn;
  const { data, layout } = JSON.parse((chart.drawn = chart.dataset.figure));
  const touch = matchMedia("(pointer: coarse)").matches;
  const axis = { automargin: true, ticklabelstandoff: 5, gridcolor: "#edf1ed", zerolinecolor: "#e0e6e1" };
  const styled = {
    margin: { l: 8, r: 8, t: 8, b: 8 },
    font: { family: getComputedStyle(chart).fontFamily, size: 12, color: "#5d6b62" },
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
    hovermode: "x unified",
    bargap: 0.15,
    // On a phone, a drag must scroll the page.
    dragmode: touch ? false : "zoom",
    // A refresh keeps the zoom, and a new filter ends it.
    uirevision: location.search,
    ...layout,
    xaxis: { ...axis, showgrid: false, tickangle: 0, ...layout.xaxis },
    yaxis: { ...axis, fixedrange: true, ...layout.yaxis },
  };
  await Plotly.react(chart, data, styled, { displayModeBar: false, responsive: true, showTips: false });
  if (first && chart.closest("[data-minute]")) {
    chart.on("plotly_click", ({ points }) => {
      const minute = String(points[0].data.x[points[0].pointIndex]).slice(0, 16).replace(" ", "T");
      show(`${chart.closest("[data-minute]").dataset.minute}&minute=${minute}`);
    });
  }
}

const nearView = new IntersectionObserver(
  (entries) => entries.forEach((entry) => entry.isIntersecting && draw(entry.target)),
  { rootMargin: "600px" },
);

function settle(root) {
  for (const region of all("[data-live]", root)) region.rendered ??= region.outerHTML;
  for (const chart of all(".chart", root)) {
    nearView.unobserve(chart);
    chart.drawn ? draw(chart) : nearView.observe(chart);
  }
}

// Put a fresh element in an old one's place, keeping its charts, sideways scrolling and the field being typed in.
function replace(old, fresh) {
  document.adoptNode(fresh);
  for (const region of [fresh, ...all("[data-live]", fresh)]) region.rendered = region.outerHTML;
  const scrolled = all(".scroll[id], .tabs[id]", old).map((box) => [box.id, box.scrollLeft]);
  const typing = old.contains(document.activeElement) && document.activeElement.matches("input[id]") && document.activeElement;
  for (const chart of all(".chart", old)) {
    const twin = all(".chart", fresh).find((other) => other.id === chart.id);
    if (twin) {
      chart.dataset.figure = twin.dataset.figure;
      twin.replaceWith(chart);
    } else {
      nearView.unobserve(chart);
      window.Plotly?.purge(chart);
    }
  }
  if (typing?.type === "search") fresh.querySelector(`#${typing.id}`)?.replaceWith(typing);
  old.replaceWith(fresh);
  if (typing) document.getElementById(typing.id)?.focus();
  for (const [id, left] of scrolled) document.getElementById(id)?.scrollTo({ left });
  settle(fresh);
}

let shown = 0;
async function show(address) {
  const turn = ++shown;
  document.querySelector("main").setAttribute("aria-busy", "true");
  const response = await fetch(address).catch(() => null);
  const page = response?.ok && !response.redirected && (await parse(response));
  if (turn !== shown) return;
  if (!page) return location.assign(address);
  history.replaceState(null, "", address);
  document.title = page.title;
  replace(document.querySelector("main"), page.querySelector("main"));
}

async function refresh() {
  const began = performance.now();
  const address = location.href;
  if (!document.hidden) {
    const response = await fetch(address, { signal: AbortSignal.timeout(30000) }).catch(() => null);
    if (response?.redirected) return location.reload();
    const page = response?.ok && (await parse(response).catch(() => null));
    document.querySelector(".offline").hidden = Boolean(page);
    for (const old of page && address === location.href ? all("[data-live]") : []) {
      const fresh = page.getElementById(old.id);
      const inUse = old.querySelector(".menu[open], input:focus, :focus-visible, :active") || getSelection().containsNode(old, true) && !getSelection().isCollapsed;
      if (!fresh || inUse || fresh.outerHTML === old.rendered) continue;
      const opened = all("details", old).map((details) => details.open);
      replace(old, fresh);
      all("details", fresh).forEach((details, index) => (details.open = opened[index]));
    }
  }
  // A slow server is asked less often.
  setTimeout(refresh, Math.min(60000, Math.max(REFRESH_MS, 10 * (performance.now() - began))));
}

function filter(form) {
  if (!form.checkValidity()) return;
  const given = [...new FormData(form)].filter(([, value]) => value);
  show(`${location.pathname}?${new URLSearchParams(given)}`);
}

// A form whose answer goes into one part of the page, so that the chosen file stays chosen.
async function send(form, button) {
  const file = form.querySelector("[type=file]");
  if (file?.files[0]?.size > form.dataset.bytesMax) {
    file.setCustomValidity("This file is too large for the page. Use herdline import.");
    return file.reportValidity();
  }
  form.setAttribute("aria-busy", "true");
  const address = button?.getAttribute("formaction") ?? form.getAttribute("action");
  const response = await fetch(address, { method: "POST", body: new FormData(form, button) }).catch(() => null);
  form.removeAttribute("aria-busy");
  document.querySelector(".offline").hidden = Boolean(response);
  if (!response) return;
  if (response.redirected) return location.reload();
  const page = await parse(response);
  const place = document.getElementById(form.dataset.into);
  place.replaceChildren(...(page.getElementById(place.id) ?? page.querySelector("main")).childNodes);
  if (!response.ok) form.querySelector("details")?.setAttribute("open", "");
  place.firstElementChild?.scrollIntoView({ block: "nearest", behavior: "smooth" });
}

document.addEventListener("click", (event) => {
  const target = event.target;
  for (const menu of all(".menu[open]")) if (!menu.contains(target)) menu.open = false;
  const more = document.querySelector("[data-menu]");
  more?.setAttribute("aria-expanded", more.contains(target) && more.getAttribute("aria-expanded") === "false");
  if (target.closest("[data-print]")) print();
  if (target.closest("[data-back]")) history.back();
  const link = target.closest("a[data-stay]");
  if (link && !event.ctrlKey && !event.metaKey && !event.shiftKey) {
    event.preventDefault();
    show(link.href);
  }
});

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (!form.matches("[data-filter], [data-into]")) return;
  event.preventDefault();
  form.dataset.into ? send(form, event.submitter) : filter(form);
});

let typed;
for (const type of ["input", "change"]) {
  document.addEventListener(type, ({ target }) => {
    if (target.form?.matches("[data-filter]") && (type === "input") === (target.type === "search")) {
      clearTimeout(typed);
      // A date is "changed" at each digit typed.
      typed = setTimeout(filter, target.type === "search" ? 250 : target.type.startsWith("date") ? 700 : 0, target.form);
    } else if (target.type === "file" && type === "change" && target.files.length) {
      target.setCustomValidity("");
      target.form.requestSubmit();
    }
  });
}

addEventListener("beforeprint", () => all(".chart").forEach(draw));

// A key in a link's fragment never reaches a server. It is only filled in: a link must not log anyone in.
const address = new URL(location.href);
const keyField = document.querySelector("[name=key]");
if (keyField && address.hash.startsWith("#key=")) {
  keyField.value = decodeURIComponent(address.hash.slice(5));
  address.hash = "";
}
for (const name of ["done", "undo"]) address.searchParams.delete(name);
if (address.href !== location.href) history.replaceState(null, "", address);
setTimeout(() => document.querySelector(".toast")?.remove(), 10000);
settle(document);
if (document.querySelector("[data-live]")) setTimeout(refresh, REFRESH_MS);
