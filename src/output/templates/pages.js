"use strict";
// The pages, their tables and the search. The study's text only ever becomes text nodes.

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  made.append(...children);
  return made;
}

const parsed = {};
function embedded(id) {
  return (parsed[id] ??= JSON.parse(document.getElementById(id).textContent));
}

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

// Of several answers to one task, two are shown at a time.
function offerChoice(group) {
  const answers = [...group.querySelectorAll("article")];
  if (answers.length < 3) return;
  const menus = ["Left", "Right"].map((side, place) => {
    const menu = element("select", "", ...answers.map((answer) => element("option", "", answer.dataset.speaker)));
    menu.ariaLabel = `${side} answer`;
    menu.selectedIndex = place;
    return menu;
  });
  const show = () => group.querySelector(".passages").replaceChildren(...menus.map((menu) => answers[menu.selectedIndex].cloneNode(true)));
  group.querySelector("summary").after(element("div", "choose", ...menus));
  group.addEventListener("change", show);
  show();
}

function prepare(page) {
  if (page.dataset.ready) return;
  page.dataset.ready = "true";
  for (const heading of page.querySelectorAll("th")) {
    heading.append(element("button", "", ...heading.childNodes));
    heading.addEventListener("click", () => sortBy(heading));
  }
  for (const number of page.querySelectorAll(".number")) Object.assign(number, { role: "button", tabIndex: 0 });
  page.querySelectorAll("svg").forEach(prepareChart);
  page.querySelectorAll(".columns").forEach(offerChoice);
}

const contents = document.querySelector("nav details");
const isNarrow = matchMedia("(max-width: 62rem)");
isNarrow.addEventListener("change", () => (contents.open = !isNarrow.matches));

function show(page) {
  for (const other of document.querySelectorAll(".page.shown")) other.classList.remove("shown");
  page.classList.add("shown");
  prepare(page);
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${page.id}` ? "page" : null;
  contents.open = !isNarrow.matches;
}

function followAddress() {
  const page = document.getElementById(location.hash.slice(1))?.closest(".page") ?? document.querySelector(".page");
  show(page);
  hideTip();
  if (location.hash) page.focus({ preventScroll: true });
  scrollTo(0, 0);
}

const MOST_FOUND = 50;
function listFound(heading, found, toElement) {
  if (!found.length) return [];
  const count = found.length > MOST_FOUND ? `the first ${MOST_FOUND} of ${found.length}` : found.length;
  return [element("h3", "", `${heading} (${count})`), ...found.slice(0, MOST_FOUND).map(toElement)];
}

function pageLink(page) {
  return element("p", "", Object.assign(element("a", "", page.dataset.title), { href: `#${page.id}` }));
}

function keyLink([key, { sentence }]) {
  const number = Object.assign(element("span", "number", sentence), { role: "button", tabIndex: 0 });
  number.dataset.key = key;
  return element("p", "", number);
}

function hasAllOf(query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  return (text) => words.every((word) => text.toLowerCase().includes(word));
}

function search(query) {
  if (!query.trim()) return followAddress();
  const hasAll = hasAllOf(query);
  const pages = [...document.querySelectorAll(".page[data-title]")];
  const prose = (page) => [page.dataset.title, ...[...page.querySelectorAll("h2, strong, dt, caption, svg desc")].map((part) => part.textContent)];
  const found = [
    ...listFound("Pages", pages.filter((page) => prose(page).some(hasAll)), pageLink),
    ...listFound("Numbers", Object.entries(embedded("keys").keys).filter(([key, { sentence }]) => hasAll(`${key} ${sentence}`)), keyLink),
    ...listFound("The models' words", rowsWithWords(hasAll), rowCard),
  ];
  document.querySelector("#search div").replaceChildren(...(found.length ? found : ["Nothing has all of these words."]));
  show(document.getElementById("search"));
}

const searchBox = document.querySelector("nav input");
let waiting;
searchBox.addEventListener("input", () => {
  clearTimeout(waiting);
  waiting = setTimeout(() => search(searchBox.value), 200);
});
searchBox.form.addEventListener("submit", (event) => {
  event.preventDefault();
  search(searchBox.value);
});

addEventListener("hashchange", followAddress);
// From the search, a link can lead to the address that the page already has.
addEventListener("click", (event) => event.target.closest("a[href^='#']")?.hash === location.hash && followAddress());
addEventListener("DOMContentLoaded", followAddress);
addEventListener("beforeprint", () => document.querySelectorAll("main details").forEach((folded) => (folded.open = true)));
