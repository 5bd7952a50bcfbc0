// Draws each .chart from its data-figure, once it is near the screen. Plotly is fetched only by pages with a chart.
"use strict";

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
    yaxis: { ...axis, fixedrange: true, separatethousands: true, ...layout.yaxis },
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
const charts = new Set();

// Draw the charts that are new or changed, and free those that left the page.
function updateCharts() {
  for (const chart of document.querySelectorAll(".chart")) charts.add(chart);
  for (const chart of charts) {
    nearView.unobserve(chart);
    if (!chart.isConnected) {
      charts.delete(chart);
      window.Plotly?.purge(chart);
    } else if (chart.drawn) draw(chart);
    else nearView.observe(chart);
  }
}

addEventListener("beforeprint", () => charts.forEach(draw));
updateCharts();
