// A table that sorts, grows and saves itself.
//
// A column has a `title`, and a `key` that gives a row's value to sort by, a `cell` that gives what is shown, or both.
// Its `kind` is "name", "figure", "picture" or none. `record` gives a row as it is saved, and `open` acts on it.

const FIRST_ROWS = 25; // about a screen
const GROWTH = 4; // times the rows, at each "Show more"
const ALPHABET = new Intl.Collator("en", { numeric: true });

class Table {
  constructor(section, { noun, columns, record, open }) {
    Object.assign(this, {
      noun,
      open,
      columns: columns.filter(Boolean),
      rows: [],
      limit: FIRST_ROWS,
      lines: new Map(),
    });
    this.headings = this.columns.map((column) =>
      element("th", column.key ? linkButton(column.title, () => this.sortBy(column)) : column.title, {
        scope: "col",
      }),
    );
    this.body = element("tbody");
    this.status = styled("hint status");
    this.table = element("table", [element("thead", element("tr", this.headings)), this.body]);
    this.more = element("button", [], { className: "more", onclick: () => this.grow() });
    this.save = element("button", "Save table", {
      className: "save",
      onclick: () => saveTable(section.id, this.sorted().map(record)),
    });
    section.append(
      element("div", [this.status, styled("buttons", this.save)], { className: "controls" }),
      element("div", this.table, { className: "scrolls" }),
      this.more,
    );
  }

  // Show these of `total` rows. The same rows keep their elements, so that the keyboard keeps its place.
  show(rows, total, why = []) {
    this.status.replaceChildren(
      ...flattened([`${rows.length.toLocaleString("en")} of ${counted(total, this.noun)}`, why]),
    );
    if (
      rows.length &&
      rows.length === this.rows.length &&
      rows.every((row, index) => row === this.rows[index])
    )
      return;
    this.rows = rows;
    this.fill();
  }

  mark(chosen) {
    this.chosen = chosen;
    for (const [row, line] of this.lines) line.classList.toggle("chosen", row === chosen);
  }

  sortBy(column) {
    this.descending = column === this.order ? !this.descending : column.kind === "figure";
    this.order = column;
    this.headings.forEach((heading, index) => {
      heading.setAttribute(
        "aria-sort",
        this.columns[index] !== column ? "none" : this.descending ? "descending" : "ascending",
      );
    });
    this.fill();
  }

  sorted() {
    if (!this.order) return this.rows;
    const compare = (a, b) => (typeof a === "string" ? ALPHABET.compare(a, b) : a - b);
    return [...this.rows].sort(
      (a, b) => (this.descending ? -1 : 1) * compare(this.order.key(a), this.order.key(b)),
    );
  }

  grow() {
    const next = this.limit;
    this.limit *= GROWTH;
    this.fill();
    this.body.rows[next].querySelector("button")?.focus({ preventScroll: true });
  }

  fill() {
    this.lines = new Map(
      this.sorted()
        .slice(0, this.limit)
        .map((row) => [row, this.line(row)]),
    );
    this.body.replaceChildren(...this.lines.values());
    this.mark(this.chosen);
    const rest = this.rows.length - this.limit;
    Object.assign(this.more, {
      hidden: rest <= 0,
      textContent: `Show more (${rest.toLocaleString("en")} left)`,
    });
    this.table.hidden = this.save.hidden = !this.rows.length;
  }

  // The button in the first cell is the row's stop for the keyboard; its click reaches the row.
  line(row) {
    const cells = this.columns.map(({ title, key, cell = key, kind = "", joint }, index) => {
      const made = element("td", this.open && !index ? linkButton(cell(row)) : cell(row), {
        className: kind,
      });
      Object.assign(made.dataset, { title, joint: joint?.(row) ?? "→" });
      return made;
    });
    return element("tr", cells, this.open ? { className: "opens", onclick: () => this.open(row) } : {});
  }
}

const figureColumn = (title, name, text = figures) => ({
  title,
  kind: "figure",
  key: (row) => row[name],
  cell: (row) => text(row[name]),
});
