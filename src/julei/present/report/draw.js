// Draws in SVG at the width that is available, so that text keeps its size on any screen.
// Python has placed everything from 0 to 1 along its axis. Text enters the page only as text nodes.
// Styles are attributes, so that a saved figure looks the same without the page.

const FONT = 'system-ui, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif';
const GRID = { stroke: "#e4e4e4" };
const DASHED = { stroke: "#555", "stroke-dasharray": "6 4" };
const ON_COLOR = { fill: "white", "font-size": 11, "font-weight": "bold" };
const LEAST_ROOM = 11; // In pixels, for a name that can be read
const pen = document.createElement("canvas").getContext("2d");

const colorOf = (cluster) => (cluster < 0 ? data.neutral : data.palette[cluster % data.palette.length]);
const shortName = (cluster, step) => (cluster < 0 ? "" : data.areNamed[step] ? data.clusterNames[step][cluster] : String(cluster + 1));

// A key from the numbers in a figure to the user's names for the clusters, if there are any.
const keyToNames = (step) => (data.areNamed[step] ? data.clusterNames[step].map((name, i) => ["dots", colorOf(i), `${i + 1}: ${name}`]) : []);

function shape(tag, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const line = ([x1, y1], [x2, y2], attributes) => shape("line", { x1, y1, x2, y2, ...attributes });

const rectangle = ([x1, y1], [x2, y2], attributes, tag = "rect") =>
  shape(tag, { x: Math.min(x1, x2), y: Math.min(y1, y2), width: Math.abs(x2 - x1), height: Math.abs(y2 - y1), ...attributes });

function label(text, [x, y], anchor = "middle", { angle = 0, ...attributes } = {}) {
  const transform = `translate(${x} ${y}) rotate(${angle})`;
  return shape("text", { transform, dy: "0.35em", "text-anchor": anchor, ...attributes }, text);
}

function widest(texts, size = 12) {
  pen.font = `${size}px ${FONT}`;
  return Math.max(0, ...texts.map((text) => pen.measureText(text).width));
}

const tickTexts = ({ ticks }) => ticks.map(([, text]) => text);
const tickSize = ({ isNamed }) => (isNamed ? 11 : 12);
const roomAtLeft = (axis) => widest(tickTexts(axis), tickSize(axis)) + (axis.title ? 32 : 10);

// Centred lines of text, broken to fit. Returns them with the height at which they end.
function paragraph(text, width, top, size, attributes = {}) {
  const lines = [""];
  for (const word of text.match(/\p{Script=Han}|[^\s\p{Script=Han}]*\s*/gu)) {
    if (widest([lines.at(-1) + word], size) > 0.9 * width) lines.push("");
    lines[lines.length - 1] += word;
  }
  const step = size + 5;
  const style = { "font-size": size, ...attributes };
  const parts = lines.map((each, i) => label(each, [width / 2, top + step * (i + 0.5)], "middle", style));
  return { parts, bottom: top + step * lines.length };
}

// The title, which states the k, and the notes under it.
function headline(title, k, notes, width) {
  const first = paragraph(`${title} (k\u00a0=\u00a0${k})`, width, 2, 14, { class: "headline", "font-weight": 600 });
  if (!notes.length) return { parts: first.parts, bottom: first.bottom + 8 };
  const second = paragraph(notes.join(" · "), width, first.bottom, 12, { fill: "#666" });
  return { parts: [...first.parts, ...second.parts], bottom: second.bottom + 8 };
}

function finish(svg, width, height, parts) {
  const attributes = { viewBox: `0 0 ${width} ${height}`, width, height, "font-family": FONT, "font-size": 12, fill: "#222" };
  for (const [name, value] of Object.entries(attributes)) svg.setAttribute(name, value);
  svg.replaceChildren(shape("rect", { width, height, fill: "white" }), ...parts.flat(Infinity));
}

// The grid lines and labels of a vertical axis. `at` maps a point of the unit square to the screen.
function verticalAxis(axis, at, gap = 0) {
  const [left, middle] = at([0, 0.5]);
  const style = { "font-size": tickSize(axis) };
  return [
    axis.isNamed ? [] : axis.ticks.map(([y]) => line(at([0, y]), at([1, y]), GRID)),
    axis.ticks.map(([y, text]) => label(text, [left - gap - 6, at([0, y])[1]], "end", style)),
    axis.title ? label(axis.title, [left - roomAtLeft(axis) + 10, middle], "middle", { angle: -90, class: "title" }) : [],
  ];
}

// Crowded names are turned, and other labels thinned. Returns the parts, and the height they take.
function horizontalAxis(axis, at) {
  const [[left, floor], [right]] = [at([0, 0]), at([1, 0])];
  const size = tickSize(axis);
  const longest = widest(tickTexts(axis), size);
  const room = (right - left) * (axis.ticks.length > 1 ? Math.abs(axis.ticks[1][0] - axis.ticks[0][0]) : 1);
  const isTurned = axis.isNamed && longest + 6 > room;
  const every = Math.ceil((isTurned ? LEAST_ROOM : longest + 6) / room);
  const ticks = axis.ticks.filter((_, i) => i % every === 0);
  const height = isTurned ? longest + 12 : 22;
  const parts = [
    axis.isNamed ? [] : axis.ticks.map(([x]) => line(at([x, 0]), at([x, 1]), GRID)),
    ticks.map(([x, text]) =>
      label(text, [at([x, 0])[0], floor + (isTurned ? 6 : 12)], isTurned ? "end" : "middle", { angle: isTurned ? -90 : 0, "font-size": size }),
    ),
    axis.title ? label(axis.title, [(left + right) / 2, floor + height + 8], "middle", { class: "title" }) : [],
  ];
  return { parts, height: height + (axis.title ? 22 : 0) };
}

const MARKS = {
  line: (points, color) => shape("polyline", { points, fill: "none", stroke: color, "stroke-width": 1.6, class: "curve" }),
  rule: (points) => shape("polyline", { points, ...DASHED, class: "rule" }),
  area: (points, color) => shape("polygon", { points, fill: color }),
  dots: (points, color) => points.map(([cx, cy]) => shape("circle", { cx, cy, r: 3, fill: color })),
  rings: (points, color) => points.map(([cx, cy]) => shape("circle", { cx, cy, r: 6.5, fill: "none", stroke: color, "stroke-width": 1.6 })),
};

// The colour at each level from 0 to 254, as red, green, blue and opacity.
function ramp(colors) {
  const strip = new OffscreenCanvas(255, 1).getContext("2d");
  strip.fillStyle = strip.createLinearGradient(0.5, 0, 254.5, 0);
  colors.forEach((color, i) => strip.fillStyle.addColorStop(i / (colors.length - 1), color));
  strip.fillRect(0, 0, 255, 1);
  return new Uint32Array(strip.getImageData(0, 0, 255, 1).data.buffer);
}

// An image of coloured cells. Each spans many pixels, since viewers blur a small image.
function cellImage(levels, [rows, columns], colors, from, to) {
  const pixels = ramp(colors);
  const small = new OffscreenCanvas(columns, rows);
  const bytes = new Uint8ClampedArray(Uint32Array.from(levels, (level) => pixels[level] ?? 0).buffer);
  small.getContext("2d").putImageData(new ImageData(bytes, columns), 0, 0);
  const large = document.createElement("canvas");
  [large.width, large.height] = [columns, rows].map((count) => count * Math.ceil(Math.min(count * 100, 700) / count));
  const context = large.getContext("2d");
  context.imageSmoothingEnabled = false;
  context.drawImage(small, 0, 0, large.width, large.height);
  return rectangle(from, to, { href: large.toDataURL(), preserveAspectRatio: "none" }, "image");
}

// A heatmap's cells, with a strip of the clusters at their left and the scale at their right.
function drawCells({ shape: size, levels, colors, scale, bands }, at) {
  const [[left, floor], [right, top]] = [at([0, 0]), at([1, 1])];
  const parts = [cellImage(Uint8Array.from(atob(levels), (each) => each.charCodeAt()), size, colors, [left, top], [right, floor])];
  for (const [cluster, start, end] of bands) {
    const [from, to] = [at([0, start])[1], at([0, end])[1]];
    parts.push(rectangle([left - 20, from], [left - 3, to], { fill: colorOf(cluster), class: "band" }));
    if (cluster >= 0 && to - from >= LEAST_ROOM) parts.push(label(cluster + 1, [left - 11.5, (from + to) / 2], "middle", ON_COLOR));
    if (bands.length <= 60 && start < 1) parts.push(line([left - 20, from], [right, from], { stroke: "black", "stroke-width": 0.7 }));
  }
  const downward = Array.from({ length: 255 }, (_, i) => 254 - i);
  return [
    parts,
    cellImage(downward, [255, 1], colors, [right + 8, top], [right + 18, top + 160]),
    scale.ticks.map(([y, text]) => label(text, [right + 22, top + 160 * (1 - y)], "start", { "font-size": 11 })),
    label(scale.title, [right + roomAtLeft(scale), top + 80], "middle", { angle: -90 }),
  ];
}

function drawPanel({ across, up, marks, cells, placeOfK }, k, [x, y], width, height) {
  const strip = cells ? 20 : 0;
  const left = x + roomAtLeft(up) + strip;
  const inner = x + width - left - 12 - (cells ? roomAtLeft(cells.scale) : 0);
  const at = ([a, b]) => [left + a * inner, y + (1 - b) * height];
  const below = horizontalAxis(across, at);
  const rules = placeOfK?.[k] <= 1 ? [{ kind: "rule", points: [[placeOfK[k], 0], [placeOfK[k], 1]] }] : [];
  const drawn = [...rules, ...marks].map(({ kind, points, color }) => MARKS[kind](points.map(at), color));
  return { parts: [verticalAxis(up, at, strip), below.parts, cells ? drawCells(cells, at) : [], drawn], bottom: y + height + below.height };
}

function drawLegend(entries, width, top) {
  const room = widest(entries.map(([, , text]) => text)) + 34;
  const columns = Math.max(1, Math.min(entries.length, Math.floor(width / room)));
  const parts = entries.map(([kind, color, text], i) => {
    const [x, y] = [Math.max(0, width - columns * room) / 2 + (i % columns) * room + 10, top + 10 + 18 * Math.floor(i / columns)];
    return [MARKS[kind]([[x, y]], color), label(text, [x + 12, y], "start")];
  });
  return { parts, bottom: top + 18 * Math.ceil(entries.length / columns) + 4 };
}

// One of the charts of charts.py. `k` is the slider's, for a chart that has none of its own.
function drawChart(svg, width, chart, k) {
  const { panels, height } = chart;
  width = Math.min(width, panels.length > 2 ? 1100 : 760);
  const columns = Math.max(1, Math.min(panels.length === 4 ? 2 : 3, panels.length, Math.floor(width / 175)));
  let { parts, bottom } = headline(chart.title, chart.k ?? k, chart.notes, width);
  for (let first = 0; first < panels.length; first += columns) {
    const row = panels.slice(first, first + columns)
      .map((panel, i) => drawPanel(panel, k, [(i * width) / columns, bottom + 4], width / columns, height));
    parts.push(row.map((panel) => panel.parts));
    bottom = Math.max(...row.map((panel) => panel.bottom)) + 4;
  }
  const legend = drawLegend(panels[0].cells ? keyToNames(data.ks.indexOf(chart.k)) : chart.legend, width, bottom);
  finish(svg, width, legend.bottom, [parts, legend.parts]);
}
