// Copying tables whole and with their rules, and fitting them to the paper.

const PAPER_WIDTH = 680; // In pixels: A4, less the margins that page.css sets

const counted = (sentence, count) => sentence.replace("{count}", count.toLocaleString("en"));

function tableOf(columns) {
  const table = document.createElement("table");
  const [head, body] = [table.createTHead(), table.createTBody()];
  columns[0].cells.forEach((_, i) => {
    const row = (i ? body : head).appendChild(document.createElement("tr"));
    for (const { cells, isNumber } of columns) {
      const cell = row.appendChild(document.createElement(i ? "td" : "th"));
      cell.textContent = cells[i];
      if (!isNumber) cell.style.textAlign = "left";
    }
  });
  return table;
}

// Word keeps only the styles that stand on each cell.
function withRules(table) {
  table.setAttribute("style", "border-collapse:collapse");
  const rows = [...table.rows];
  rows.forEach((row, i) => {
    const top = i ? "" : "border-top:1.5pt solid black;";
    const bottom = i === rows.length - 1 ? "border-bottom:1.5pt solid black;" : i ? "" : "border-bottom:0.75pt solid black;";
    for (const cell of row.cells) {
      cell.setAttribute("style", `${top}${bottom}padding:2pt 6pt;text-align:right;${cell.getAttribute("style") ?? ""}`);
    }
  });
  return table;
}

function copyTable(button) {
  const frame = button.closest(".table");
  const whole = frame.wholeColumns?.() ?? JSON.parse(frame.querySelector("script")?.textContent ?? null);
  const table = withRules(whole ? tableOf(whole) : frame.querySelector("table").cloneNode(true));
  const lines = [...table.rows].map((row) => [...row.cells].map((cell) => cell.textContent).join("\t"));
  const fill = (event) => {
    event.preventDefault();
    event.clipboardData.setData("text/html", table.outerHTML);
    event.clipboardData.setData("text/plain", lines.join("\n"));
    frame.querySelector("output").value = counted(document.body.dataset.copied, lines.length - 1);
  };
  document.addEventListener("copy", fill);
  document.execCommand("copy");
  document.removeEventListener("copy", fill);
}

// A table too wide for the paper is printed in parts. Each part repeats the first column.
function splitForPaper(table) {
  table.classList.add("measured");
  const widths = [...table.rows[0].cells].map((cell) => cell.getBoundingClientRect().width);
  table.classList.remove("measured");
  const parts = [[0]];
  const widthOf = (columns) => columns.reduce((sum, column) => sum + widths[column], 0);
  for (let column = 1; column < widths.length; column++) {
    if (parts.at(-1).length > 1 && widthOf([...parts.at(-1), column]) > PAPER_WIDTH) parts.push([0]);
    parts.at(-1).push(column);
  }
  if (widthOf([...widths.keys()]) <= PAPER_WIDTH) return;
  table.classList.add("split");
  table.after(...parts.map((columns) => {
    const part = table.cloneNode(true);
    part.className = "part";
    part.style.zoom = Math.min(1, PAPER_WIDTH / widthOf(columns));
    for (const row of part.rows) row.replaceChildren(...columns.map((column) => row.cells[column]));
    return part;
  }));
}

for (const button of document.querySelectorAll(".copy")) button.addEventListener("click", () => copyTable(button));
addEventListener("beforeprint", () => {
  for (const table of document.querySelectorAll("table")) if (table.checkVisibility()) splitForPaper(table);
});
addEventListener("afterprint", () => {
  for (const part of document.querySelectorAll(".part")) part.remove();
  for (const table of document.querySelectorAll(".split")) table.classList.remove("split");
});
