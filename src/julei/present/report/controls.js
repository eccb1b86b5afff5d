// The slider, the search, the keys of the scatter, the table of labels, and saving a figure.

const [slider, search, scatter, only] = ["k", "search", "scatter", "only"].map((id) => document.getElementById(id));
const turn = { around: -0.6, above: 0.35 }; // Of the 3-D view, in radians
const chosenK = data.ks[data.start];
let current = null; // The point that the keys have moved to
let isPrinting = false;

const plain = (text) => text.normalize("NFKD").replace(/\p{Mark}/gu, "").toLowerCase().trim();

function state() {
  const wanted = plain(search.value);
  const view = data.views[document.querySelector("[name=view]:checked").value];
  return { step: slider.valueAsNumber, view, turn, current, wanted, isFound: (name) => wanted && plain(name).includes(wanted) };
}

function draw(svg) {
  const width = isPrinting ? PAPER_WIDTH : svg.parentElement.clientWidth;
  const k = data.ks[slider.valueAsNumber];
  const charts = data.charts[svg.id];
  if (charts) drawChart(svg, width, charts[k] ?? charts[chosenK], k);
  else (svg === scatter ? drawScatter : drawTree)(svg, width, state());
  svg.dataset.drawnK = charts ? ((charts[k] ?? charts[chosenK]).k ?? k) : k;
}

const drawAll = () => document.querySelectorAll("figure > svg").forEach(draw);

// The rows of the table of labels that match the search and the chosen cluster.
function listedRows() {
  const { step, wanted, isFound } = state();
  const { names, labels } = data.roster;
  return [...names.keys()].filter((row) => (!wanted || isFound(names[row])) && (!only.value || labels[step][row] === Number(only.value)));
}

function listedColumns(rows) {
  const { heading, names, labels } = data.roster;
  const step = slider.valueAsNumber;
  return [
    { isNumber: false, cells: [heading, ...rows.map((row) => names[row])] },
    { isNumber: !data.areNamed[step], cells: [data.clusterWord, ...rows.map((row) => shortName(labels[step][row], step))] },
  ];
}

function showLabels() {
  if (!data.roster) return;
  const { mostRows, partial } = data.roster;
  const rows = listedRows();
  const note = counted(data.foundRows, rows.length) + (rows.length > mostRows ? ` ${partial}` : "");
  document.querySelector("#labels .rows").replaceChildren(tableOf(listedColumns(rows.slice(0, mostRows))));
  document.getElementById("found").textContent = note;
}

// Beside the search box: the first few names that match, each with its cluster.
function showMatches() {
  const { step, wanted, isFound } = state();
  const { names, labels } = data.roster ?? data;
  const rows = [...names.keys()].filter((row) => isFound(names[row]));
  rows.sort((a, b) => names[a].length - names[b].length);
  const first = rows.slice(0, 5).map((row) => `${names[row]}: ${data.clusterNames[step][labels[step][row]] ?? "–"}`);
  const count = counted(data.roster ? data.foundRows : data.foundPoints, rows.length);
  document.getElementById("matches").value = wanted ? `${count} ${first.join(" · ")}${rows.length > 5 ? " …" : ""}` : "";
}

function show() {
  const step = slider.valueAsNumber;
  const k = data.ks[step];
  for (const each of document.querySelectorAll(".shown-k")) each.textContent = `k = ${k}`;
  slider.setAttribute("aria-valuetext", k);
  for (const part of document.querySelectorAll("[data-k]")) part.hidden = !part.dataset.k.split(" ").includes(String(k));
  if (data.roster) {
    const kept = Number(only.value) < k ? only.value : "";
    only.replaceChildren(new Option(data.roster.all, ""), ...data.clusterNames[step].map((name, i) => new Option(name, i)));
    only.value = kept;
  }
  showLabels();
  showMatches();
  drawAll();
  document.body.dataset.drawn = k;
}

function download(name, blob) {
  const link = Object.assign(document.createElement("a"), { download: name, href: URL.createObjectURL(blob) });
  link.click();
}

function downloadLabels() {
  const { heading, names, labels, fields, clusterFields } = data.roster;
  const step = slider.valueAsNumber;
  const lines = listedRows().map((row) => `${fields[row] ?? names[row]},${clusterFields[step][labels[step][row]] ?? ""}\r\n`);
  lines.unshift(`${fields[-1] ?? heading},cluster\r\n`);
  download(`labels-k${data.ks[step]}.csv`, new Blob(["\ufeff", lines.join("")], { type: "text/csv" }));
}

async function saveFigure(svg, extension) {
  const name = `${svg.id}-k${svg.dataset.drawnK}.${extension}`;
  const text = new XMLSerializer().serializeToString(svg);
  if (extension === "svg") return download(name, new Blob([text], { type: "image/svg+xml" }));
  const image = Object.assign(new Image(), { src: `data:image/svg+xml,${encodeURIComponent(text)}` });
  await image.decode();
  const canvas = new OffscreenCanvas(3 * image.width, 3 * image.height);
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  download(name, await canvas.convertToBlob());
}

function rotate(around, above) {
  turn.around += around;
  turn.above = Math.max(-1.5, Math.min(1.5, turn.above + above));
}

// The arrows rotate the 3-D view. In the others they visit the points, by the horizontal or vertical axis.
scatter.addEventListener("keydown", (event) => {
  const [x, y] = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowDown: [0, -1], ArrowUp: [0, 1], Escape: [0, 0] }[event.key] ?? [];
  if (x === undefined) return;
  event.preventDefault();
  const { view: { axes, points }, step } = state();
  if (event.key === "Escape") current = null;
  else if (axes.length === 3) rotate(0.15 * x, -0.15 * y);
  else {
    const axis = x ? 0 : 1;
    const order = [...points.keys()].sort((a, b) => (x + y) * (points[a][axis] - points[b][axis] || a - b));
    current = order[order.indexOf(current) + 1] ?? current;
  }
  document.getElementById("current").value = current === null ? "" : pointText(current, step);
  draw(scatter);
});
scatter.addEventListener("pointerdown", (event) => scatter.setPointerCapture(event.pointerId));
scatter.addEventListener("pointermove", (event) => {
  if (scatter.hasPointerCapture(event.pointerId) && scatter.classList.contains("solid")) {
    rotate(event.movementX / 120, event.movementY / 120);
    draw(scatter);
  }
});
slider.addEventListener("input", () => {
  document.getElementById("current").value = "";
  show();
});
search.addEventListener("input", () => {
  showLabels();
  showMatches();
  document.querySelectorAll("#tree, #scatter").forEach(draw);
});
for (const input of document.querySelectorAll("[name=view]")) input.addEventListener("input", () => draw(scatter));
for (const button of document.querySelectorAll("button[data-save]")) {
  button.addEventListener("click", () => saveFigure(button.closest("figure").querySelector("svg"), button.dataset.save));
}
if (data.roster) {
  only.addEventListener("input", showLabels);
  document.getElementById("download").addEventListener("click", downloadLabels);
  document.querySelector("#labels .table").wholeColumns = () => listedColumns(listedRows());
}
for (const name of ["beforeprint", "afterprint"]) {
  addEventListener(name, () => {
    isPrinting = name === "beforeprint";
    drawAll();
  });
}
let drawnWidth = innerWidth;
addEventListener("resize", () => {
  if (drawnWidth !== innerWidth) drawAll();
  drawnWidth = innerWidth;
});
show();
