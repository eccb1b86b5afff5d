// Redraws the tree, the scatter and the members when the slider moves. All was computed in Python.
"use strict";

const data = JSON.parse(document.getElementById("explorer").textContent);
const slider = document.getElementById("k");
const font = { family: getComputedStyle(document.body).fontFamily, size: 12, color: "#222" };
const config = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["toImage"]],
  toImageButtonOptions: { scale: 3 },
};

const colorOf = (cluster) => (cluster < 0 ? data.neutral : data.palette[cluster % data.palette.length]);

// Plotly reads tags in every text.
const literal = (text) => text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

// In three dimensions it reads them even when escaped, unless an invisible space breaks them.
const literalInSpace = (text) => literal(text.replaceAll("<", "<\u200b"));

// The places in a list of clusters, by colour.
function byColor(clusters) {
  const places = new Map();
  clusters.forEach((cluster, place) => {
    const color = colorOf(cluster);
    if (!places.has(color)) places.set(color, []);
    places.get(color).push(place);
  });
  return [...places];
}

function coordinates(axes, pick) {
  return Object.fromEntries(axes.map((axis, index) => ["xyz"[index], pick(axis)]));
}

function drawTree(step) {
  const { lines, labels, range, ticks, inversions, words, cuts } = data.tree;
  const cut = cuts[step];
  const traces = byColor(cut.lines).map(([color, places]) => ({
    ...coordinates([0, 1], (axis) => places.flatMap((i) => [lines[i][0][axis], lines[i][1][axis], null])),
    mode: "lines",
    line: { color, width: 1.6 },
    hoverinfo: "skip",
    showlegend: false,
  }));
  if (inversions[0].length) {
    const marker = { color: "white", line: { color: "black", width: 1 } };
    traces.push({ x: inversions[0], y: inversions[1], mode: "markers", marker, name: words.inversion });
  }
  const shapes = cut.boxes.map(([cluster, x0, x1, y1]) => ({
    type: "rect", x0, x1, y0: range[0], y1, layer: "below",
    fillcolor: `${colorOf(cluster)}14`,
    line: { color: `${colorOf(cluster)}99`, width: 1 },
  }));
  if (cut.height !== null) {
    const line = { color: data.neutral, width: 1, dash: "dash" };
    shapes.push({ type: "line", xref: "paper", x0: 0, x1: 1, y0: cut.height, y1: cut.height, line });
  }
  const annotations = cut.boxes.slice(0, 60).map(([cluster, x, , y]) => ({
    text: `${cluster + 1}`, x, y, xanchor: "left", yanchor: "bottom", showarrow: false,
    font: { color: colorOf(cluster) },
  }));
  const xaxis = {
    range: [-0.7, labels.length - 0.3],
    tickvals: labels.map((_, place) => place),
    ticktext: labels.map((label, i) => `<span style="color:${colorOf(cut.leaves[i])}">${literal(label)}</span>`),
    tickangle: labels.length > 12 ? -90 : "auto",
    tickfont: { size: Math.max(4, Math.min(12, 950 / labels.length)) },
    title: { text: words.caption, font: { size: 12 } },
    showgrid: false, zeroline: false, automargin: true,
  };
  const yaxis = {
    range, title: { text: words.height, standoff: 10 }, zeroline: false, gridcolor: "#eee", automargin: true,
    ...(ticks && { tickvals: ticks[0], ticktext: ticks[1] }),
  };
  const margin = { t: 14, r: 10, b: 30, l: 50 };
  const legend = { x: 1, xanchor: "right" };
  const layout = { font, margin, xaxis, yaxis, shapes, annotations, legend, showlegend: true, uirevision: 1 };
  return Plotly.react("tree", traces, layout, config);
}

function drawScatter(step) {
  const choice = document.querySelector("[name=view]:checked").value;
  const { axes, titles, centers, isToScale } = data.views[choice];
  const labels = data.labels[step];
  const isSolid = axes.length === 3;
  const type = isSolid ? "scatter3d" : "scatter";
  const size = (labels.length > 300 ? 4.5 : 9) * (isSolid ? 0.55 : 1);
  const traces = byColor(labels).map(([color, rows]) => ({
    ...coordinates(axes, (axis) => rows.map((row) => axis[row])),
    type, mode: "markers", marker: { color, size, opacity: 0.85 }, hoverinfo: "text", meta: "members",
    text: rows.map((row) => `${literal(data.names[row])}<br>${data.words.cluster} ${labels[row] + 1 || "–"}`),
  }));
  const edges = data.edges.filter(([a, b]) => labels[a] === labels[b]);
  if (edges.length) {
    traces.unshift({
      ...coordinates(axes, (axis) => edges.flatMap(([a, b]) => [axis[a], axis[b], null])),
      type, mode: "lines", line: { color: "#999", width: 1 }, hoverinfo: "skip",
    });
  }
  if (centers[step]) {
    traces.push({
      ...coordinates(centers[step], (axis) => axis),
      type, mode: "markers+text", textposition: "top right", hoverinfo: "text",
      marker: { symbol: "cross", color: "black", size: isSolid ? 5 : 8 },
      text: centers[step][0].map((_, cluster) => `<b>${cluster + 1}</b>`),
      hovertext: centers[step][0].map((_, cluster) => `${data.words.center} ${cluster + 1}`),
    });
  }
  const [xaxis, yaxis, zaxis] = titles.map((title) => ({
    title: { text: (isSolid ? literalInSpace : literal)(title), font: { size: isSolid ? 11 : 13 } },
    zeroline: false, gridcolor: isSolid ? "#ccc" : "#eee",
  }));
  const camera = { eye: { x: 1.55, y: 1.55, z: 0.9 }, center: { z: -0.2 } };
  const layout = isSolid
    ? { scene: { xaxis, yaxis, zaxis, camera, aspectmode: "cube" }, margin: { t: 0, r: 0, b: 0, l: 0 } }
    : { xaxis, yaxis: { ...yaxis, ...(isToScale && { scaleanchor: "x" }) }, margin: { t: 14, r: 10, b: 50, l: 60 } };
  return Plotly.react("scatter", traces, { ...layout, font, showlegend: false, uirevision: `view ${choice}` }, config);
}

async function show() {
  const step = slider.valueAsNumber;
  const k = data.ks[step];
  document.getElementById("shown-k").value = `k = ${k}`;
  slider.setAttribute("aria-valuetext", k);
  for (const part of document.querySelectorAll("[data-k]")) part.hidden = Number(part.dataset.k) !== k;
  await Promise.all([data.tree && drawTree(step), drawScatter(step)]);
  document.body.dataset.drawn = k;
}

for (const input of document.querySelectorAll("#clusters input")) input.addEventListener("input", show);
show();
