/* Written by tgbench publish, which replaces any edit. */
// Two rows side by side. Every figure and verdict was computed when the site was published.
"use strict";

const rankings = [...document.querySelectorAll(".ranking")];
const entries = rankings.flatMap((ranking) => {
  const tests = JSON.parse(ranking.querySelector("script").textContent);
  return [...ranking.querySelectorAll("template")].map((template, place) => ({
    ranking,
    tests,
    place,
    isReference: template.classList.contains("reference"),
    id: template.dataset.name,
    name: template.content.querySelector(".about a").textContent,
    part: (name) => template.content.querySelector(`.${name}`).cloneNode(true),
  }));
});
const menus = ["a", "b"].map((id) => document.getElementById(id));

function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

function negated(text) {
  if (!Number(text)) return text;
  return text.startsWith("-") ? text.slice(1) : `-${text}`;
}

// A pair is stored once, with the earlier row first.
function testOf(a, b, score) {
  const isTurned = a.place > b.place;
  const line = a.tests[isTurned ? `${b.place},${a.place}` : `${a.place},${b.place}`][score];
  if (!line) return null;
  const [difference, low, high, p = "", over = "", side, one, other, needed] = line.split("|");
  const winner = { a: isTurned ? b : a, b: isTurned ? a : b }[side];
  // Such a difference is one of two runs, which may not hold for their models.
  const lacksSeeds = Boolean(p && needed) && !(Number(p) > 0.05);
  const test = { p, over, winner, needed, lacksSeeds, precise: isTurned ? [other, one] : [one, other] };
  if (!isTurned) return { ...test, difference, low, high };
  return { ...test, difference: negated(difference), low: negated(high), high: negated(low) };
}

function showDifferences(a, b) {
  const scores = [a, b].map((entry) => [...entry.part("scores").children]);
  for (const [score, row] of [...a.ranking.querySelector("tbody").rows].entries()) {
    const test = testOf(a, b, score);
    row.hidden = !test;
    if (!test) continue;
    const [, first, second, difference, p, verdict] = row.cells;
    first.replaceChildren(test.precise[0] || scores[0][score]);
    second.replaceChildren(test.precise[1] || scores[1][score]);
    first.className = test.winner === a ? "better" : "";
    second.className = test.winner === b ? "better" : "";
    const interval = test.p && `(${test.low} to ${test.high})`;
    difference.replaceChildren(test.difference, " ", element("small", interval));
    p.replaceChildren(test.p || "no test", " ", element("small", test.over));
    verdict.textContent = test.winner?.name ?? (test.lacksSeeds ? "needs more seeds" : test.p ? "neither" : "cannot be told");
    verdict.className = test.winner ? "better" : "aside";
  }
}

function verdictOn(a, b) {
  if (a === b) return "Choose two different rows.";
  if (a.ranking !== b.ranking) return "These two are ranked apart, so their scores do not compare.";
  const test = testOf(a, b, 0);
  const score = a.ranking.querySelector("tbody tr")?.dataset.score;
  if (!test?.p) return "These two cannot be tested on the ranking score.";
  const p = test.p.startsWith("<") ? `p < ${test.p.slice(1)}` : `p = ${test.p}`;
  const more = test.needed ? ` Settling it would take ${test.needed} seeds of each.` : "";
  if (test.lacksSeeds && test.over !== "seeds") {
    return `On ${score} these runs differ (${p}), but one seed cannot show that the models do.`;
  }
  if (!test.winner) return `On ${score}, neither is significantly better (${p}).${more}`;
  const loser = test.winner === a ? b : a;
  return `On ${score}, ${test.winner.name} is significantly better than ${loser.name} (${p}).`;
}

// Outputs share a line if they answer one prompt. Those that answer none go by their order.
function showTexts(pair) {
  const sides = pair.map(
    (entry) => new Map([...entry.part("texts").children].map((e, n) => [e.dataset.prompt ?? n, e])),
  );
  const lines = new Set(sides.flatMap((side) => [...side.keys()]));
  const cells = [...lines].flatMap((line) => sides.map((side) => side.get(line) ?? element("span", "")));
  document.getElementById("texts").replaceChildren(...pair.map(({ name }) => element("h3", name)), ...cells);
}

function show() {
  const pair = menus.map((menu) => entries[menu.selectedIndex]);
  const [a, b] = pair;
  const absent = menus.filter((_, side) => !pair[side]).map((menu) => `“${query.get(menu.id)}”`);
  if (absent.length) {
    document.getElementById("verdict").textContent = `No such row: ${absent.join(", ")}. Choose one above.`;
    return;
  }
  const isComparable = a !== b && a.ranking === b.ranking;
  for (const [side, menu] of menus.entries()) {
    document.getElementById(`about-${menu.id}`).replaceChildren(pair[side].part("about"));
  }
  for (const ranking of rankings) ranking.hidden = !isComparable || ranking !== a.ranking;
  if (isComparable) showDifferences(a, b);
  document.getElementById("verdict").textContent = verdictOn(a, b);
  showTexts(pair);
  remember({ a: a.id, b: b.id });
}

for (const menu of menus) {
  for (const ranking of rankings) {
    const group = Object.assign(document.createElement("optgroup"), { label: ranking.dataset.title });
    const members = entries.filter((entry) => entry.ranking === ranking);
    menu.appendChild(group).append(...members.map((entry) => new Option(entry.name, entry.id)));
  }
  menu.addEventListener("input", show);
}

// Where the address names no row, the best one that is not yet chosen stands in.
const query = new URLSearchParams(location.search);
const chosen = menus.map((menu) => entries.find((entry) => entry.id === query.get(menu.id)));
for (const [side, menu] of menus.entries()) {
  const free = entries.filter((entry) => !chosen.includes(entry));
  const near = free.filter((entry) => entry.ranking === (chosen[1 - side] ?? entries[0]).ranking);
  if (!query.has(menu.id)) chosen[side] = near.find((entry) => !entry.isReference) ?? near[0] ?? entries[0];
  menu.selectedIndex = entries.indexOf(chosen[side]);
}
show();
