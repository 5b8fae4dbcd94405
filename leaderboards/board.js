/* Written by tgbench publish, which replaces any edit. */
// Sorting, filtering and picking rows. The address holds the whole state of the page.
"use strict";

const tables = [...document.querySelectorAll("table.board")];
const headers = tables.flatMap((table) => [...table.tHead.rows[0].cells]);
const rows = tables.flatMap((table) => [...table.tBodies[0].rows]);
const models = rows.filter((row) => !row.classList.contains("reference"));
const [filter, scores, variants, unflagged] = ["filter", "scores", "variants", "unflagged"].map(
  (id) => document.getElementById(id) ?? {},
);
const nameOf = (row) => row.dataset.name;
const headerOf = (name) => headers.find((header) => header.dataset.sort === name);
const firstOrder = (header) => (header.dataset.better === "higher" ? "desc" : "asc");
let sort, order;
let picked = [];

function keyOf(row, header) {
  const cell = row.cells[header.cellIndex];
  if (header.classList.contains("model")) return nameOf(row);
  if (cell.dataset.v === undefined) return cell.textContent.trim() || null;
  const value = Number(cell.dataset.v);
  return header.dataset.target ? Math.abs(value - header.dataset.target) : value;
}

function sortRows(table) {
  const cells = [...table.tHead.rows[0].cells];
  const header = cells.find((cell) => cell.dataset.sort === sort);
  for (const cell of cells) cell.removeAttribute("aria-sort");
  header?.setAttribute("aria-sort", order === "desc" ? "descending" : "ascending");
  if (!header) return;
  const keyed = rows.filter((row) => table.contains(row)).map((row) => [keyOf(row, header), row]);
  keyed.sort(([a], [b]) => {
    // A row without the value goes last in both directions.
    if (a === null || b === null) return (a === null) - (b === null);
    return (typeof a === "number" ? a - b : a.localeCompare(b)) * (order === "desc" ? -1 : 1);
  });
  // Real text is the standard for the rest, so it stays on top wherever it has a value.
  const isPinned = ([key, row]) => key !== null && !models.includes(row);
  const pinnedFirst = [...keyed.filter(isPinned), ...keyed.filter((each) => !isPinned(each))];
  table.tBodies[0].append(...pinnedFirst.map(([, row]) => row));
}

function orderInWords() {
  const way = (up, down) => (order === "asc" ? up : down);
  if (sort === "rank") return `by rank, ${way("best", "worst")} first.`;
  if (sort === "model" || sort === "weakest") return `sorted by ${sort}, ${way("A to Z", "Z to A")}.`;
  const first = headerOf(sort).dataset.target
    ? way("nearest to real text", "farthest from real text")
    : way("lowest", "highest");
  return `sorted by ${sort}, ${first} first.`;
}

function showRows() {
  // A plural finds its singular.
  const words = filter.value.toLowerCase().split(/\s+/).map((word) => word.replace(/(?<=..)s$/, ""));
  for (const row of models) {
    const text = `${row.dataset.words} ${row.querySelector("th").textContent}`.toLowerCase();
    row.hidden = !words.every((word) => text.includes(word));
  }
  // Whoever searches should find a variant too.
  document.body.classList.toggle("searching", filter.value.trim() !== "");
  const shown = models.filter((row) => row.getClientRects().length).length;
  document.getElementById("count").value = `${shown} of ${models.length} rows,`;
}

// The style sheet knows the main scores from the rest. This narrows the rest to one metric's.
function showColumns() {
  const metric = scores.value.startsWith("metric:") ? scores.value.slice("metric:".length) : null;
  const isOther = (element) => metric !== null && element.dataset.metric !== metric;
  for (const header of headers) {
    const hidden = isOther(header) && header.matches(".s, .x") && header.dataset.sort !== sort;
    for (const row of header.closest("table").rows) {
      row.cells[header.cellIndex].hidden = hidden;
      row.cells[header.cellIndex].classList.toggle("sorted", header.dataset.sort === sort);
    }
  }
  for (const entry of document.querySelectorAll(".key [data-metric]")) {
    entry.hidden = isOther(entry) && entry.matches(".x");
  }
}

function update() {
  showRows();
  showColumns();
  document.getElementById("order").value = orderInWords();
  const isPlain = sort === "rank" && order === "asc";
  remember({
    sort: !isPlain && sort,
    order: !isPlain && order,
    q: filter.value,
    scores: scores.value !== "main" && scores.value,
    variants: variants.checked && "shown",
    flagged: unflagged.checked && "hidden",
  });
}

function restore() {
  const query = new URLSearchParams(location.search);
  sort = headerOf(query.get("sort")) ? query.get("sort") : "rank";
  order = ["asc", "desc"].find((way) => way === query.get("order")) ?? firstOrder(headerOf(sort));
  filter.value = query.get("q") ?? "";
  scores.value = query.get("scores");
  scores.value ||= "main";
  variants.checked = query.has("variants");
  unflagged.checked = query.has("flagged");
  tables.forEach(sortRows);
  update();
  const header = headerOf(sort);
  const frame = header.closest(".frame");
  const beyond = header.getBoundingClientRect().right - frame.getBoundingClientRect().right;
  frame.scrollLeft += Math.max(0, beyond);
}

const compare = document.getElementById("compare");
const shortcut = Object.assign(document.createElement("a"), { textContent: "Compare these two" });
shortcut.className = "button primary";

function pick(row, isPicked) {
  picked = [...picked.filter((each) => each !== row), ...(isPicked ? [row] : [])].slice(-2);
  for (const each of rows) each.querySelector("input").checked = picked.includes(each);
  const query = new URLSearchParams(picked.map((each, side) => ["ab"[side], nameOf(each)]));
  compare.search = query.toString();
  shortcut.href = compare.href;
  shortcut.remove();
  if (picked.length === 2) row.querySelector("th").append(shortcut);
}

for (const row of rows) {
  const box = Object.assign(document.createElement("input"), { type: "checkbox" });
  box.title = box.ariaLabel = `Pick ${nameOf(row)} to compare`;
  box.addEventListener("change", () => pick(row, box.checked));
  row.querySelector("th").prepend(box);
}

for (const header of headers) {
  const name = header.querySelector(".name");
  const button = Object.assign(document.createElement("button"), { className: "name" });
  button.ariaLabel = name.textContent;
  button.append(...name.childNodes);
  button.addEventListener("click", () => {
    const reversed = order === "asc" ? "desc" : "asc";
    order = sort === header.dataset.sort ? reversed : firstOrder(header);
    sort = header.dataset.sort;
    tables.forEach(sortRows);
    update();
  });
  name.replaceWith(button);
}

const byMetric = Object.assign(document.createElement("optgroup"), { label: "Of one metric" });
for (const metric of new Set(headers.map((header) => header.dataset.metric).filter(Boolean))) {
  byMetric.append(new Option(metric, `metric:${metric}`));
}
scores.append(byMetric);

// The header is pinned, so whatever is scrolled to has to stop below it.
new ResizeObserver(() => {
  const height = Math.max(...tables.map((table) => table.tHead.offsetHeight));
  document.documentElement.style.setProperty("--header", `${height}px`);
}).observe(tables[0].tHead);

document.querySelector(".tools").addEventListener("input", update);
restore();
// After going back, the browser may put older choices into the fields.
addEventListener("pageshow", restore);
