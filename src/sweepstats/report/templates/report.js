"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

// Cells with a number sort by it and come before those without, in either direction.
function compare(left, right, direction) {
  const [a, b] = [left.dataset.order, right.dataset.order];
  if (a !== undefined && b !== undefined) return direction * (a - b);
  if (a !== b) return a === undefined ? 1 : -1;
  return direction * collator.compare(left.textContent, right.textContent);
}

function sortBy(heading) {
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const body = heading.closest("table").tBodies[0];
  const column = heading.cellIndex;
  body.append(...[...body.rows].sort((a, b) => compare(a.cells[column], b.cells[column], direction)));
}

document.addEventListener("click", ({ target }) => {
  const heading = target.closest("th");
  if (heading) sortBy(heading);
});

// The image already holds the file, so the page need not carry it twice.
for (const link of document.querySelectorAll("a.svg")) {
  link.href = link.closest("figure").querySelector("img").src;
}

document.querySelector("nav input")?.addEventListener("input", ({ target }) => {
  const wanted = target.value.trim().toLowerCase();
  for (const task of document.querySelectorAll("details.task")) {
    task.hidden = !task.querySelector(".title").textContent.toLowerCase().includes(wanted);
    if (task.parentElement.matches(".fold")) task.parentElement.open = wanted !== "";
  }
});

// Paper cannot be unfolded. It gets the folded text, and each task unless there are many to choose from.
let unfolded = [];
addEventListener("beforeprint", () => {
  const many = document.querySelector("nav input") !== null;
  const wanted = (fold) => (fold.matches(".task") ? !many : !fold.querySelector("figure, .formula, .task"));
  unfolded = [...document.querySelectorAll("details:not([open])")].filter(wanted);
  for (const fold of unfolded) fold.open = true;
});
addEventListener("afterprint", () => {
  for (const fold of unfolded) fold.open = false;
});
