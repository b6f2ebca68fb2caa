// The rows behind a number. A sheet's column is a list of its different values, and each row's place in that list.

function cell({ sheet, place }, name) {
  const column = sheet.columns[name];
  return column ? column.values[column.places[place] ?? 0] : "";
}

function passes(row, [first, second, is]) {
  if (is === undefined) return first.some((name) => second.includes(cell(row, name)));
  return second.some((other) => cell(row, other) === cell(row, first)) === is;
}

function rowsOf([table, tests]) {
  const sheet = embedded("rows").sheets[table];
  const rows = Array.from({ length: sheet?.length ?? 0 }, (_, place) => ({ sheet, place }));
  return rows.filter((row) => tests.every((test) => passes(row, test)));
}

function replyOf(row) {
  return embedded("rows").replies[cell(row, "#reply")] ?? "";
}

function marksOf(row) {
  return cell(row, "#marks").split(" ").filter(Boolean).map((mark) => mark.split("-").map(Number));
}

function wordsOf(row) {
  const marked = marksOf(row).map((ends) => replyOf(row).slice(...ends)).join(" ");
  return `${cell(row, "#words")} ${cell(row, "#entry") ? marked : replyOf(row)}`.trim();
}

function rowsWithWords(hasAll) {
  const rows = Object.keys(embedded("rows").sheets).flatMap((table) => rowsOf([table, []]));
  return rows.filter((row) => wordsOf(row) && hasAll(wordsOf(row)));
}

function markedReply(row) {
  const [reply, shown] = [replyOf(row), element("p", "words reply")];
  let from = 0;
  for (const [start, end] of marksOf(row)) {
    shown.append(reply.slice(from, start), element("mark", "", reply.slice(start, end)));
    from = end;
  }
  shown.append(reply.slice(from));
  shown.tabIndex = 0;
  requestAnimationFrame(() => (shown.scrollTop = (shown.querySelector("mark")?.offsetTop ?? 0) - 40));
  return shown;
}

function nameOf(model) {
  const { labels } = embedded("keys");
  return Object.hasOwn(labels, model) ? labels[model] : model;
}

// The two texts that a duel was about, where the study has them.
function answersOf(row) {
  const answers = ["first", "second"].map((side) => rowsOf(["texts", [[["author"], [cell(row, side)]], [["item"], [cell(row, "item")]]]]));
  if (!cell(row, "item") || answers.some((found) => found.length !== 1)) return [];
  const sides = answers.map(([text]) => element("div", "", element("h4", "", nameOf(cell(text, "author"))), element("p", "words", cell(text, "#words"))));
  return [element("details", "", element("summary", "", "The two answers"), element("div", "pair", ...sides))];
}

function rowCard(row) {
  const names = row.sheet.shown.filter((name) => cell(row, name));
  const card = element("div", "row", ...names.flatMap((name) => [element("span", "", element("span", "", `${name.replaceAll("_", " ")} `), nameOf(cell(row, name))), " "]));
  if (cell(row, "#words")) card.append(element("p", "words", cell(row, "#words")));
  if (replyOf(row)) card.append(markedReply(row));
  if (cell(row, "second")) card.append(...answersOf(row));
  const line = cell(row, "source_line") && `, line ${cell(row, "source_line")}`;
  const id = cell(row, "#id") && ` · quote("${cell(row, "#id")}")`;
  card.append(element("small", "", `${cell(row, "source_file")}${line}${id}`));
  return card;
}

const ROWS_AT_A_TIME = 30;
function listRows(rows, list) {
  const more = element("button", "", `Show more (${rows.length - ROWS_AT_A_TIME} left)`);
  more.addEventListener("click", () => {
    more.remove();
    listRows(rows.slice(ROWS_AT_A_TIME), list);
  });
  list.append(...rows.slice(0, ROWS_AT_A_TIME).map(rowCard), ...(rows.length > ROWS_AT_A_TIME ? [more] : []));
}

function rowsPanel(scopes) {
  const rows = scopes.flatMap(rowsOf);
  const [count, list] = [element("h3"), element("div")];
  const filter = Object.assign(element("input"), { type: "search", placeholder: "Filter these rows", ariaLabel: "Filter these rows" });
  const update = () => {
    const hasAll = hasAllOf(filter.value);
    const kept = filter.value ? rows.filter((row) => hasAll([...row.sheet.shown.map((name) => nameOf(cell(row, name))), wordsOf(row)].join(" "))) : rows;
    count.textContent = `${kept.length} ${kept.length === 1 ? "row" : "rows"} behind it`;
    list.replaceChildren();
    listRows(kept, list);
  };
  filter.addEventListener("input", update);
  update();
  const notes = embedded("rows").notes.map((note) => element("p", "workings", note));
  return rows.length ? [count, ...notes, filter, list] : [element("h3", "", "This page has no rows for it"), ...notes];
}

function copyButton(text) {
  const [button, status] = [element("button", "", "Copy with its interval and key"), element("p", "workings")];
  status.role = "status";
  button.addEventListener("click", async () => {
    try {
      await navigator.clipboard.writeText(text);
      status.textContent = `Copied: ${text}`;
    } catch {
      // Without the clipboard, as on a page served over plain HTTP, the text is left selected.
      status.textContent = text;
      getSelection().selectAllChildren(status);
    }
  });
  return [button, status];
}

const dialog = document.querySelector("dialog");
function openEvidence(source) {
  const { keys, tests, cautions } = embedded("keys");
  const known = keys[source.dataset.key];
  const parts = known
    ? [
        ...known.cautions.map((place) => element("p", "caution", cautions[place])),
        ...copyButton(known.copy),
        ...rowsPanel(known.scopes.map(([table, places]) => [table, places.map((place) => tests[place])])),
      ]
    : rowsPanel([JSON.parse(source.dataset.rows)]);
  const inTable = source.closest("tr") && `${source.closest("tr").cells[0].textContent}: ${source.textContent}`;
  dialog.querySelector("h2").textContent = known?.sentence ?? inTable ?? source.ariaLabel;
  dialog.querySelector(".content").replaceChildren(...parts);
  hideTip();
  dialog.showModal();
  dialog.scrollTop = 0;
}

addEventListener("click", (event) => {
  const source = event.target.closest("[data-key], [data-rows]");
  if (source) openEvidence(source);
  else if (event.target.matches("dialog .close")) dialog.close();
  else if (event.target === dialog && event.clientX < dialog.getBoundingClientRect().left) dialog.close();
});
addEventListener("keydown", (event) => {
  if (["Enter", " "].includes(event.key) && event.target.matches("[data-key], [data-rows]")) {
    event.preventDefault();
    openEvidence(event.target);
  }
});
