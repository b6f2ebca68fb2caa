"use strict";
document.querySelector(".hint").hidden = false;

function sortBy(heading) {
  const table = heading.closest("table");
  const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of table.tHead.rows[0].cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
  const compare = (first, second) => {
    const [a, b] = [first, second].map((row) => row.cells[heading.cellIndex]);
    if (!heading.classList.contains("figures")) {
      return direction * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    }
    // A cell without a number goes last in either direction.
    if (!a.dataset.order || !b.dataset.order) return !a.dataset.order - !b.dataset.order;
    return direction * (a.dataset.order - b.dataset.order);
  };
  table.tBodies[0].append(...[...table.tBodies[0].rows].sort(compare));
}

for (const heading of document.querySelectorAll("th")) {
  const button = document.createElement("button");
  button.append(...heading.childNodes);
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
}

let clearing;
async function copy(text) {
  const status = document.getElementById("copied");
  clearTimeout(clearing);
  try {
    await navigator.clipboard.writeText(text);
    status.textContent = `Copied: ${text}`;
    clearing = setTimeout(() => (status.textContent = ""), 3000);
  } catch {
    // Without the clipboard, as on a page served over plain HTTP, the text is left selected.
    status.textContent = text;
    getSelection().selectAllChildren(status);
  }
}

for (const number of document.querySelectorAll(".number")) {
  number.setAttribute("role", "button");
  number.tabIndex = 0;
  number.addEventListener("click", () => copy(number.dataset.copy));
  number.addEventListener("keydown", (event) => event.key === "Enter" && copy(number.dataset.copy));
}

addEventListener("beforeprint", () => document.querySelectorAll("details").forEach((folded) => (folded.open = true)));
