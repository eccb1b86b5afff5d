// Draws the tree and the scatter. `step` is the slider's position among the values of k.

const EDGE = { stroke: "#888" };
const STRIP = 15; // Thickness of the strip of cluster numbers beside the leaves
const FOUND = { fill: "none", stroke: "black", "stroke-width": 1.6, "pointer-events": "none" };

// A layout of the tree has `at`, which maps a place and a height to the screen. `beyond` maps a
// place and a distance past the leaves' end to the screen, and `name` writes a leaf's name there.
function uprightTree({ axis, labels }, width, top) {
  const [left, floor] = [roomAtLeft(axis), top + 290];
  const at = ([x, y]) => [left + x * (width - left - 8), floor - y * (floor - top)];
  const room = (width - left - 8) / labels.length;
  const size = Math.min(12, room);
  const longest = widest(labels, size);
  const isCrowded = longest + 8 > room;
  const isHan = labels.every((text) => /^\p{Script=Han}+$/u.test(text));
  const [anchor, turn] = !isCrowded ? ["middle", { dy: "1em" }] : isHan ? ["start", { "writing-mode": "tb", dy: 0 }] : ["end", { angle: -90 }];
  return {
    at, room,
    beyond: (x, gap) => [at([x, 0])[0], floor + gap],
    name: (text, place, style) => label(text, place, anchor, { "font-size": size, ...turn, ...style }),
    parts: verticalAxis(axis, at),
    bottom: floor + STRIP + 12 + (isCrowded ? longest : size),
  };
}

function sidewaysTree({ axis, labels }, width, top) {
  const room = 14;
  const [left, length] = [Math.min(widest(labels), 0.6 * width) + STRIP + 10, room * labels.length];
  const at = ([x, y]) => [left + y * (width - left - 14), top + x * length];
  const below = horizontalAxis(axis, ([height, up]) => at([1 - up, height]));
  return {
    at, room,
    beyond: (x, gap) => [left - gap, at([x, 0])[1]],
    name: (text, place, style) => label(text, place, "end", style),
    parts: below.parts,
    bottom: top + length + below.height,
  };
}

function drawTree(svg, width, { step, isFound }) {
  const { lines, labels, inversions, captions, cuts } = data.tree;
  const cut = cuts[step];
  const head = headline(svg.ariaLabel, data.ks[step], captions, width);
  const upright = uprightTree(data.tree, width, head.bottom);
  const { at, room, beyond, name, parts, bottom } = upright.room >= 10 ? upright : sidewaysTree(data.tree, width, head.bottom);
  for (const [cluster, start, end, top] of cut.boxes) {
    const color = { fill: colorOf(cluster), stroke: colorOf(cluster) };
    parts.push(rectangle(at([start, top]), at([end, 0]), { ...color, "fill-opacity": 0.08, "stroke-opacity": 0.6, class: "box" }));
    parts.push(rectangle(beyond(start, 0), beyond(end, STRIP), color));
    if ((end - start) * room * labels.length > 6.5 * String(cluster + 1).length) {
      parts.push(label(cluster + 1, beyond((start + end) / 2, STRIP / 2), "middle", ON_COLOR));
    }
  }
  lines.forEach(([from, to], i) => {
    parts.push(line(at(from), at(to), { stroke: colorOf(cut.lines[i]), "stroke-width": 1.6, "stroke-linecap": "square" }));
  });
  if (cut.height !== null) parts.push(line(at([0, cut.height]), at([1, cut.height]), DASHED));
  parts.push(inversions.map(at).map(([cx, cy]) => shape("circle", { cx, cy, r: 3, fill: "white", stroke: "black" })));
  labels.forEach((text, i) => {
    const found = isFound(text) ? { "font-weight": "bold", "text-decoration": "underline" } : {};
    parts.push(name(text, beyond((i + 0.5) / labels.length, STRIP + 5), { class: "leaf", fill: colorOf(cut.leaves[i]), ...found }));
  });
  const legend = drawLegend(keyToNames(step), width, bottom);
  finish(svg, width, legend.bottom, [head.parts, parts, legend.parts]);
}

// A frame has `at`, which maps a point to screen x, y and depth, and `parts`, which draw the axes.
function frame2d({ axes: [across, up], isToScale }, width, top) {
  const left = roomAtLeft(up);
  const height = Math.min(400, width - left - 16);
  const at = ([x, y]) => [left + x * (isToScale ? height : width - left - 16), top + (1 - y) * height, 0];
  const below = horizontalAxis(across, at);
  return { at, parts: [verticalAxis(up, at), below.parts], bottom: top + height + below.height };
}

function frame3d({ axes }, width, top, turn) {
  const { sin, cos, hypot } = Math;
  const scale = (width - 100) / 1.75;
  const [middleX, middleY] = [width / 2, top + 0.85 * scale];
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
      ...edges.map((each) => line(each(0), each(1), each === edge ? EDGE : GRID)),
      ...(hypot(dx, dy) < 90 ? [] : ticks).map(([t, text]) => label(text, beside(t, 16), "middle", { "font-size": 10 })),
      label(title, beside(0.5, 44), "middle", { angle }),
    ];
  });
  return { at, parts, bottom: middleY + 0.85 * scale + 45 };
}

const pointText = (row, step) => `${data.names[row]}\n${data.clusterNames[step][data.labels[step][row]] ?? "–"}`;

// `current` is the point that the keys have moved to, if any.
function drawScatter(svg, width, { step, view, turn, current, isFound }) {
  width = Math.min(width, 560);
  const labels = data.labels[step];
  const head = headline(svg.ariaLabel, data.ks[step], data.caption ? [data.caption] : [], width);
  const is3d = view.axes.length === 3;
  const { at, parts, bottom } = (is3d ? frame3d : frame2d)(view, width, head.bottom, turn);
  const places = view.points.map(at);
  for (const [a, b] of data.edges) parts.push(line(places[a], places[b], labels[a] === labels[b] ? EDGE : DASHED));
  const r = labels.length > 300 ? 2.2 : 4.5;
  for (const row of [...places.keys()].sort((a, b) => places[b][2] - places[a][2])) {
    const [cx, cy] = places[row];
    const style = { fill: colorOf(labels[row]), "fill-opacity": 0.85, class: "point" };
    parts.push(shape("circle", { cx, cy, r, ...style }, shape("title", {}, pointText(row, step))));
  }
  const outlined = { "font-weight": "bold", stroke: "white", "stroke-width": 3, "paint-order": "stroke", "pointer-events": "none" };
  for (const [cluster, center] of view.centers[step]) {
    const [x, y] = at(center);
    parts.push(shape("path", { d: `M${x - 5} ${y}h10m-5 -5v10`, ...FOUND, "stroke-width": 2 }));
    parts.push(label(cluster + 1, [x + 6, y - 9], "start", outlined));
  }
  const marked = [...places.keys()].filter((row) => row === current || isFound(data.names[row]));
  for (const row of marked) {
    const [cx, cy] = places[row];
    const side = cx > width / 2 ? -1 : 1;
    parts.push(shape("circle", { cx, cy, r: r + 3, ...FOUND, class: "found" }));
    if (marked.length <= 12 || row === current) {
      parts.push(label(data.names[row], [cx + side * (r + 6), cy], side < 0 ? "end" : "start", outlined));
    }
  }
  svg.classList.toggle("solid", is3d);
  const legend = drawLegend(keyToNames(step), width, bottom);
  finish(svg, width, legend.bottom, [head.parts, parts, legend.parts]);
}
