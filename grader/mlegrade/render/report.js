// Sorts and searches the table. To keep a large class quick, only the first rows are laid out until all are asked for.
const FIRST_ROWS = 300;
const [body, search, count, all] = ["tbody", "input", "output", "#all"].map((each) => document.querySelector(each));
const titles = [...document.querySelectorAll("th")];
const fold = (text) => text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "").toLowerCase();
const students = [...body.rows].map((row) => {
  const cells = [...row.cells].map((cell) => [...cell.childNodes].map((node) => node.textContent).join(" "));
  const mistakes = (row.dataset.mistakes ?? "").split(" ").map((id) => `mistake:${fold(id)}`);
  return { row, cells, mistakes, text: fold(`${cells[0]} ${cells[1]} ${row.cells[1].title}`) };
});
let limit = FIRST_ROWS;

function show() {
  const words = fold(search.value).split(" ");
  const fits = ({ text, mistakes }) => words.every((word) => text.includes(word) || mistakes.includes(word));
  const found = students.filter(fits);
  body.replaceChildren(...found.slice(0, limit).map(({ row }) => row));
  all.hidden = found.length <= limit;
  count.textContent = `${all.hidden ? "" : `the first ${limit} of `}${found.length.toLocaleString("en")}`
    + (found.length < students.length ? ` found among ${students.length.toLocaleString("en")}` : "");
}

function sort(column) {
  const sign = titles[column].ariaSort === "ascending" ? -1 : 1;
  const compare = column < 2 ? new Intl.Collator(undefined, { numeric: true }).compare : (a, b) => a - b;
  // A blank is no zero, so it comes last either way.
  students.sort(({ cells: { [column]: a } }, { cells: { [column]: b } }) => !a - !b || sign * compare(a, b));
  titles.forEach((title, index) => (title.ariaSort = index !== column ? null : sign > 0 ? "ascending" : "descending"));
  show();
}

titles.forEach((title, column) => title.querySelector("button")?.addEventListener("click", () => sort(column)));
search.addEventListener("input", show);
all.addEventListener("click", () => {
  limit = Infinity;
  show();
});
for (const button of document.querySelectorAll("[data-mistake]")) {
  button.addEventListener("click", () => {
    search.value = `mistake:${button.dataset.mistake}`;
    show();
    document.querySelector("#students").scrollIntoView();
  });
}
show();
