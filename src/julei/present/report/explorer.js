// Redraws the tree, the scatter and the members when the slider moves.
// Python has placed everything from 0 to 1 along its axis. Text enters the page only as text nodes.
"use strict";

const data = JSON.parse(document.getElementById("explorer").textContent);
const slider = document.getElementById("k");
const scatter = document.getElementById("scatter");
const turn = { around: -0.6, above: 0.35 }; // Of the 3-D view, in radians

const colorOf = (cluster) => (cluster < 0 ? data.neutral : data.palette[cluster % data.palette.length]);

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const line = ([x1, y1], [x2, y2], attributes) => shape("line", { x1, y1, x2, y2, ...attributes });

function label(text, [x, y], anchor = "middle", { angle = 0, ...attributes } = {}) {
  const transform = `translate(${x} ${y}) rotate(${angle})`;
  return shape("text", { transform, "text-anchor": anchor, ...attributes }, text);
}

function widest(texts, size) {
  const pen = document.createElement("canvas").getContext("2d");
  pen.font = `${size}px ${getComputedStyle(document.body).fontFamily}`;
  return Math.max(...texts.map((text) => pen.measureText(text).width));
}

// The grid lines and labels of a vertical axis. `at` maps a point of the unit square to the screen.
function verticalAxis({ title, ticks }, at) {
  const [left, middle] = at([0, 0.5]);
  const room = widest(ticks.map(([, text]) => text), 12);
  return [
    ...ticks.map(([y]) => line(at([0, y]), at([1, y]), { class: "grid" })),
    ...ticks.map(([y, text]) => label(text, [left - 6, at([0, y])[1]], "end")),
    label(title, [Math.max(8, left - room - 22), middle], "middle", { angle: -90, class: "title" }),
  ];
}

function drawTree(step) {
  const { axis, lines, labels, inversions, captions, cuts } = data.tree;
  const cut = cuts[step];
  const [left, width, floor] = [90, 1000, 310];
  const at = ([x, y]) => [left + x * width, floor - y * (floor - 20)];
  const size = Math.min(12, width / labels.length);
  const room = widest(labels, size);
  const isCrowded = room + 8 > width / labels.length;
  const isVertical = isCrowded && labels.every((text) => /^\p{Script=Han}+$/u.test(text));
  const strip = 15; // Height of the strip of cluster numbers below the leaves
  const bottom = floor + strip + 26 + (isCrowded ? room : size);

  const parts = verticalAxis(axis, at);
  for (const [cluster, start, end, top] of cut.boxes) {
    const [x, y] = at([start, top]);
    const color = colorOf(cluster);
    const box = { x, y, width: (end - start) * width, height: floor - y, fill: color, stroke: color };
    parts.push(shape("rect", { ...box, class: "box" }));
    parts.push(shape("rect", { ...box, y: floor, height: strip }));
    if (box.width > 6.5 * String(cluster + 1).length) {
      parts.push(label(cluster + 1, [x + box.width / 2, floor + strip / 2], "middle", { class: "on-strip" }));
    }
  }
  lines.forEach(([from, to], i) => {
    parts.push(line(at(from), at(to), { class: "branch", stroke: colorOf(cut.lines[i]) }));
  });
  if (cut.height !== null) parts.push(line(at([0, cut.height]), at([1, cut.height]), { class: "cut" }));
  for (const [cx, cy] of inversions.map(at)) {
    parts.push(shape("circle", { cx, cy, r: 3, class: "inversion" }));
  }
  labels.forEach((text, i) => {
    const [x] = at([(i + 0.5) / labels.length, 0]);
    const style = { class: "leaf", fill: colorOf(cut.leaves[i]), "font-size": size };
    const top = floor + strip + 5;
    if (isVertical) parts.push(label(text, [x, top], "start", { ...style, "writing-mode": "tb" }));
    else if (isCrowded) parts.push(label(text, [x, top], "end", { ...style, angle: -90 }));
    else parts.push(label(text, [x, top + 7], "middle", style));
  });
  parts.push(label(captions.join(" · "), [left + width / 2, bottom - 8]));
  const tree = document.getElementById("tree");
  tree.setAttribute("viewBox", `0 0 1100 ${bottom}`);
  tree.replaceChildren(...parts);
}

// A frame has `at`, which maps a point to screen x, y and depth, and `parts`, which draw the axes.
function frame2d({ axes: [across, up], isToScale }) {
  const at = ([x, y]) => [90 + x * (isToScale ? 380 : 425), 390 - y * 380, 0];
  const parts = [
    ...verticalAxis(up, at),
    ...across.ticks.map(([x]) => line(at([x, 0]), at([x, 1]), { class: "grid" })),
    ...across.ticks.map(([x, text]) => label(text, [at([x, 0])[0], 402])),
    label(across.title, [at([0.5, 0])[0], 426], "middle", { class: "title" }),
  ];
  return { at, parts };
}

function frame3d({ axes }) {
  const { sin, cos, hypot } = Math;
  const [middleX, middleY, scale] = [270, 205, 235];
  const at = (point) => {
    const [x, y, z] = point.map((value) => value - 0.5);
    const [side, away] = [x * cos(turn.around) - y * sin(turn.around), x * sin(turn.around) + y * cos(turn.around)];
    const [up, depth] = [z * cos(turn.above) + away * sin(turn.above), away * cos(turn.above) - z * sin(turn.above)];
    return [middleX + scale * side, middleY - scale * up, depth];
  };
  const parts = axes.flatMap(({ title, ticks }, axis) => {
    // The cube has four edges along each axis. Label the lowest, or the leftmost if they are vertical.
    const edges = [[0, 0], [0, 1], [1, 0], [1, 1]].map(
      (others) => (t) => at([...others.slice(0, axis), t, ...others.slice(axis)]),
    );
    const outwardness = (edge) => (axis === 2 ? -edge(0.5)[0] : edge(0.5)[1]);
    const edge = edges.reduce((best, each) => (outwardness(each) > outwardness(best) ? each : best));
    const [dx, dy] = [edge(1)[0] - edge(0)[0], edge(1)[1] - edge(0)[1]];
    const outward = Math.sign(dy * (edge(0)[0] - middleX) - dx * (edge(0)[1] - middleY)) / (hypot(dx, dy) || 1);
    const beside = (t, gap) => [edge(t)[0] + gap * outward * dy, edge(t)[1] - gap * outward * dx];
    const angle = (Math.atan(dy / (dx || 1e-9)) * 180) / Math.PI;
    return [
      ...edges.map((each) => line(each(0), each(1), { class: each === edge ? "edge" : "grid" })),
      ...(hypot(dx, dy) < 90 ? [] : ticks).map(([t, text]) => label(text, beside(t, 16), "middle", { "font-size": 10 })),
      label(title, beside(0.5, 44), "middle", { angle }),
    ];
  });
  return { at, parts };
}

function drawScatter(step) {
  const view = data.views[document.querySelector("[name=view]:checked").value];
  const labels = data.labels[step];
  const is3d = view.axes.length === 3;
  const { at, parts } = (is3d ? frame3d : frame2d)(view);
  const places = view.points.map(at);
  for (const [a, b] of data.edges) {
    parts.push(line(places[a], places[b], { class: labels[a] === labels[b] ? "edge" : "cut" }));
  }
  const r = labels.length > 300 ? 2.2 : 4.5;
  for (const row of [...places.keys()].sort((a, b) => places[b][2] - places[a][2])) {
    const [cx, cy] = places[row];
    const tip = shape("title", {}, `${data.names[row]}\n${data.clusterWord} ${labels[row] + 1 || "–"}`);
    parts.push(shape("circle", { cx, cy, r, fill: colorOf(labels[row]), class: "point" }, tip));
  }
  for (const [cluster, center] of view.centers[step]) {
    const [x, y] = at(center);
    parts.push(shape("path", { d: `M${x - 5} ${y}h10m-5 -5v10`, class: "center" }));
    parts.push(label(cluster + 1, [x + 6, y - 9], "start", { class: "number" }));
  }
  scatter.classList.toggle("solid", is3d);
  scatter.replaceChildren(...parts);
}

function show() {
  const step = slider.valueAsNumber;
  const k = data.ks[step];
  document.getElementById("shown-k").value = `k = ${k}`;
  slider.setAttribute("aria-valuetext", k);
  for (const part of document.querySelectorAll("[data-k]")) part.hidden = Number(part.dataset.k) !== k;
  if (data.tree) drawTree(step);
  drawScatter(step);
  document.body.dataset.drawn = k;
}

scatter.addEventListener("pointerdown", (event) => scatter.setPointerCapture(event.pointerId));
scatter.addEventListener("pointermove", (event) => {
  if (scatter.hasPointerCapture(event.pointerId) && scatter.classList.contains("solid")) {
    turn.around += event.movementX / 120;
    turn.above = Math.max(-1.5, Math.min(1.5, turn.above + event.movementY / 120));
    drawScatter(slider.valueAsNumber);
  }
});
for (const input of document.querySelectorAll("#clusters input")) input.addEventListener("input", show);
show();
