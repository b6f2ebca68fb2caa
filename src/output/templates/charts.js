// Marks that show their values, and images made from the page itself, so that it needs no file beside it.

const tip = document.getElementById("tip");
function hideTip() {
  tip.hidden = true;
}

function showTip(event) {
  const mark = event.target.closest?.(".mark");
  if (!mark) return hideTip();
  const box = mark.getBoundingClientRect();
  Object.assign(tip, { hidden: false, textContent: mark.ariaLabel });
  const middle = event.clientX ?? box.left + box.width / 2;
  const left = Math.max(4, Math.min(middle - tip.offsetWidth / 2, document.documentElement.clientWidth - tip.offsetWidth - 4));
  Object.assign(tip.style, { left: `${left + scrollX}px`, top: `${box.top + scrollY - tip.offsetHeight - 4}px` });
}

// A chart is one stop for the Tab key, and the arrow keys move among its marks.
function prepareChart(svg) {
  const marks = [...svg.querySelectorAll(".mark")];
  if (marks.length) svg.role = "group";
  marks.forEach((mark, place) => {
    const title = mark.querySelector("title");
    Object.assign(mark, { role: "button", ariaLabel: title.textContent, tabIndex: place ? -1 : 0 });
    title.remove();
  });
  svg.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowRight: 1, ArrowUp: -1, ArrowLeft: -1 }[event.key];
    if (!step) return;
    event.preventDefault();
    marks[marks.indexOf(event.target) + step]?.focus();
  });
}

async function asPng(svg, address) {
  const image = Object.assign(new Image(), { src: address });
  await image.decode();
  const { width, height } = svg.viewBox.baseVal;
  const scale = Math.min(2, 16000 / height);
  const canvas = Object.assign(element("canvas"), { width: width * scale, height: height * scale });
  canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
  return canvas.toDataURL("image/png");
}

async function download(link) {
  const figure = link.closest("figure");
  const svg = figure.querySelector(`.wide.${figure.querySelector(".by-lab:checked") ? "labs" : "usual"} svg`);
  const address = `data:image/svg+xml;charset=utf-8,${encodeURIComponent(new XMLSerializer().serializeToString(svg))}`;
  const href = link.dataset.image === "png" ? await asPng(svg, address) : address;
  Object.assign(element("a"), { href, download: link.download }).click();
}

addEventListener("pointerover", showTip);
addEventListener("focusin", showTip);
addEventListener("keydown", (event) => event.key === "Escape" && hideTip());
addEventListener("click", (event) => {
  if (!event.target.matches("[data-image]")) return;
  event.preventDefault();
  download(event.target);
});
