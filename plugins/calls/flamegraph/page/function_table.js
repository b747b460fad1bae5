// The sortable list of functions. Only the rows in view exist.

// A narrow table gives each row two lines.
const tableRowHeight = () => element("headings").clientHeight || 1;

class FunctionTable {
  scroller = element("rows-scroller");
  headings = new Map();
  rows = [];

  constructor(view, { sortBy, choose, findInGraph }) {
    this.view = view;
    for (const [name, column] of [...FUNCTION_COLUMNS, ["name", { heading: "Function" }]]) {
      const onclick = () => sortBy(this.sort === name ? `-${name}` : name);
      const button = create("button", { id: `sort-${name}`, onclick }, column.heading);
      const cell = headingCell(column, button);
      cell.setAttribute("role", "columnheader");
      this.headings.set(name, cell);
      element("headings").append(cell);
    }
    this.headings.get("name").className = "name";

    // Choosing redraws the rows, so a click is located by its height, not by its target.
    element("rows").addEventListener("click", ({ clientY, detail }) => {
      const y = clientY - element("rows").getBoundingClientRect().top;
      const row = this.rows[Math.floor(y / tableRowHeight())];
      if (row) {
        (detail === 2 ? findInGraph : choose)(row.key);
      }
    });
    this.scroller.addEventListener("keydown", (event) => {
      const page = Math.floor(this.scroller.clientHeight / tableRowHeight());
      const step = {
        ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page,
        Home: -Infinity, End: Infinity, Enter: 0,
      }[event.key];
      if (step !== undefined && this.rows.length > 0) {
        event.preventDefault();
        const place = Math.max(0, Math.min(this.rows.length - 1, this.chosenPlace() + step));
        (event.key === "Enter" ? findInGraph : choose)(this.rows[place].key);
      }
    });
    this.scroller.addEventListener("scroll", () => this.draw());
    new ResizeObserver(() => this.draw()).observe(this.scroller);
  }

  chosenPlace() {
    return this.rows.findIndex(({ key }) => key === this.view.chosen);
  }

  // `sort` is a column's name, after a minus sign for the reverse order.
  fill(sort) {
    const { functions, matches } = this.view;
    const isReversed = sort.startsWith("-");
    const wanted = sort.slice(isReversed ? 1 : 0);
    const name = this.headings.has(wanted) ? wanted : [...this.headings.keys()][0];
    const rank = FUNCTION_COLUMNS.get(name)?.rank ?? (() => 0);
    this.sort = isReversed ? `-${name}` : name;
    this.rows = functions.filter(({ key }) => !matches || matches[key]).sort((one, other) =>
      (isReversed ? -1 : 1) * (rank(other) - rank(one) || compareLabels(one.key, other.key)));
    this.headings.forEach((cell) => cell.removeAttribute("aria-sort"));
    const order = isReversed === (name === "name") ? "descending" : "ascending";
    this.headings.get(name).setAttribute("aria-sort", order);
    element("table").setAttribute("aria-rowcount", this.rows.length + 1);
    this.scroller.scrollTop = 0;
  }

  scrollToChosen() {
    const top = this.chosenPlace() * tableRowHeight();
    const { scrollTop, clientHeight } = this.scroller;
    if (top >= 0) {
      this.scroller.scrollTop =
        Math.min(top, Math.max(scrollTop, top + tableRowHeight() - clientHeight));
    }
  }

  draw() {
    const { boxes, chosen, colors } = this.view;
    const first = Math.floor(this.scroller.scrollTop / tableRowHeight());
    const count = Math.ceil(this.scroller.clientHeight / tableRowHeight()) + 1;
    element("rows").style.height = `${this.rows.length * tableRowHeight()}px`;
    element("rows").style.paddingTop = `${first * tableRowHeight()}px`;
    element("rows").replaceChildren(...this.rows.slice(first, first + count).map((sums, offset) => {
      const cells = [...FUNCTION_COLUMNS.values()].map(({ cell }) => cell(sums, boxes.root.total));
      cells.push(functionCell(sums, colors));
      const row = create("div", { id: `function-${sums.key}` }, ...cells);
      row.setAttribute("role", "row");
      row.setAttribute("aria-rowindex", first + offset + 2);
      row.setAttribute("aria-selected", sums.key === chosen);
      cells.forEach((cell) => cell.setAttribute("role", "gridcell"));
      return row;
    }));
    this.scroller.setAttribute("aria-activedescendant", `function-${chosen}`);
  }
}
