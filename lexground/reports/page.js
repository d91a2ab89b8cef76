"use strict";
const AT_FIRST = { rows: 25, cards: 6 };
const AT_A_TIME = { rows: 200, cards: 20 };
// In letters: a longer word may be broken, and a column of prose is given at least this much.
const LONGEST_WORD = 20;
const PROSE = 16;
const NUMBER = /^-?[\d,]+(\.\d+)?(e[+-]?\d+)?%?$/;
const TERM = /(?:("(?:[^"\\]|\\.)*"|[^\s="]+)=)?("(?:[^"\\]|\\.)*"|\S+)/g;
const LETTER = "[\\p{L}\\p{M}\\p{N}_]";
const [NAMED, ABOUT, MENTION] = [0, 1, 2];

const search = document.querySelector("input");
const collator = new Intl.Collator("en", { numeric: true });
const fold = (text) => text.normalize("NFC").toLowerCase();
const count = (number) => number.toLocaleString("en");
let terms = [];
let printing = false;

// Content is a string, or a tag followed by its children. Strings only ever become text nodes.
function build(content) {
  if (typeof content === "string") return content;
  const [tag, ...classes] = content[0].split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  for (const child of content.slice(1)) element.append(build(child));
  return element;
}

// Without `examples`, only what is marked is taken from a quotation.
function textOf(content, examples = true, quoted = false) {
  if (typeof content === "string") return quoted && !examples ? " " : content;
  const [tag, ...children] = content;
  if (tag === "span.terms" || tag === "th") return "";
  const inside = tag.endsWith(".quote") || (quoted && tag !== "mark");
  const parts = children.map((child) => textOf(child, examples, inside));
  return parts.join(tag === "span.quote" ? "" : " ").trim();
}

// A term is a word, a "phrase", or heading=cell.
function parse(query) {
  const unquote = (text) => (/^".*"$/.test(text) ? text.slice(1, -1).replace(/\\(.)/g, "$1") : text);
  return [...fold(query).matchAll(TERM)].flatMap(([whole, heading, value]) => {
    const column = heading && unquote(heading);
    const known = sections.some((section) => section.headings.includes(column));
    const text = unquote(known ? value : whole);
    const pattern = text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
    const word = new RegExp(`(?<!${LETTER})${pattern}(?!${LETTER})`, "u");
    return text ? [{ column: known ? column : null, text, pattern, word }] : [];
  });
}

function markHits(element, rank) {
  if (!terms.length) return element;
  const any = terms.map((term) => (rank === MENTION ? term.pattern : term.word.source)).join("|");
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const pieces = node.data.normalize("NFC").split(new RegExp(`(${any})`, "iu"));
    if (pieces.length > 1) node.replaceWith(...pieces.map((piece, i) => build(i % 2 ? ["mark.hit", piece] : piece)));
  }
  return element;
}

class Section {
  constructor({ title, notes, columns, rows }, number) {
    Object.assign(this, { title, columns, headings: columns.map(fold), order: null });
    this.rows = rows.map((cells) => ({ cells }));
    this.unit = columns.length ? "rows" : "cards";
    this.element = build(["section", ["h2", title], ...notes.map((note) => ["p", note])]);
    this.element.id = `section-${number + 1}`;
    document.querySelector("main").append(this.element);
    if (!rows.length) return;
    this.body = columns.length ? this.addTable() : this.element.appendChild(build(["div"]));
    this.footer = this.element.appendChild(build(["footer", ["output"], ["button", "Show more"]]));
    this.footer.lastChild.addEventListener("click", () => this.draw(this.drawn + AT_A_TIME[this.unit]));
    this.link = build(["a", title, ["small"]]);
    this.link.href = `#${this.element.id}`;
    document.querySelector("nav a[href='#terms']").before(this.link);
  }

  addTable() {
    const sample = this.rows.slice(0, 1000);
    const widths = this.columns.map((heading, i) => {
      const cells = sample.map((row) => textOf(row.cells[i]));
      const words = [heading, ...cells].flatMap((cell) => cell.split(" "));
      const longest = (texts) => texts.reduce((most, text) => Math.max(most, text.length), 0);
      return Math.max(Math.min(longest(words), LONGEST_WORD), Math.min(longest(cells), PROSE)) + 1;
    });
    this.numeric = this.columns.map((_, i) => {
      const cells = sample.map((row) => textOf(row.cells[i])).filter(Boolean);
      return 2 * cells.filter((cell) => NUMBER.test(cell)).length > cells.length;
    });
    const heads = this.columns.map((name, i) => [this.numeric[i] ? "th.number" : "th", ["button", name]]);
    const table = this.element.appendChild(build(["table", ["thead", ["tr", ...heads]], ["tbody"]]));
    this.heads = [...table.querySelectorAll("th")];
    this.heads.forEach((head, i) => {
      head.style.minWidth = `${widths[i]}ch`;
      head.addEventListener("click", () => this.sortBy(i));
    });
    // Where the columns cannot all fit, on screen or on paper, each row is set out as a record.
    const needed = widths.reduce((sum, width) => sum + width + 2, 0);
    const id = this.element.id;
    document.head.append(build(["style", `@container (width < ${needed}ch) { #${id} table { --layout: records } }`]));
    return table.tBodies[0];
  }

  sortBy(column) {
    const sign = this.order?.column === column ? -this.order.sign : 1;
    this.order = { column, sign };
    this.heads.forEach((head, i) => (head.ariaSort = i === column ? (sign > 0 ? "ascending" : "descending") : null));
    this.update();
  }

  // Blanks come last in either direction, and so do words in a column of numbers.
  sorted(rows) {
    const { column, sign } = this.order;
    const numeric = this.numeric[column];
    const keyed = rows.map((row) => {
      const text = textOf(row.cells[column]);
      const key = numeric ? parseFloat(text.replaceAll(",", "")) : text;
      return { row, key, blank: key === "" || Number.isNaN(key) };
    });
    const compare = numeric ? (a, b) => a - b : collator.compare;
    keyed.sort((a, b) => a.blank - b.blank || (a.blank ? 0 : sign * compare(a.key, b.key)));
    return keyed.map(({ row }) => row);
  }

  // Return how well a row answers the search, or Infinity if some term is not in it.
  rank(row) {
    row.about ??= row.cells.map((cell) => fold(textOf(cell, false)));
    row.whole ??= row.cells.map((cell) => fold(textOf(cell)));
    const ranks = terms.map(({ column, text, word }) => {
      if (column) return row.whole[this.headings.indexOf(column)] === text ? NAMED : Infinity;
      if (!row.whole.some((cell) => cell.includes(text))) return Infinity;
      if (row.about[0] === text) return NAMED;
      return row.about.some((cell) => word.test(cell)) ? ABOUT : MENTION;
    });
    return Math.max(...ranks);
  }

  update() {
    this.found = this.rows;
    for (const row of this.rows) row.rank = terms.length ? this.rank(row) : ABOUT;
    if (terms.length) this.found = this.rows.filter((row) => row.rank <= MENTION).sort((a, b) => a.rank - b.rank);
    if (this.order) this.found = this.sorted(this.found).sort((a, b) => (a.rank === MENTION) - (b.rank === MENTION));
    this.about = this.found.filter((row) => row.rank < MENTION).length;
    this.element.hidden = terms.length > 0 && !this.found.length;
    if (!this.body) return;
    this.link.hidden = this.element.hidden;
    this.link.lastChild.textContent = count(this.about);
    this.draw(AT_FIRST[this.unit], true);
  }

  draw(most, afresh = false) {
    if (afresh) {
      this.body.replaceChildren();
      this.drawn = 0;
    }
    const end = printing ? this.found.length : Math.min(most, this.found.length);
    for (; this.drawn < end; this.drawn++) {
      if (this.drawn === this.about) this.body.append(this.divider());
      const row = this.found[this.drawn];
      this.body.append(markHits(this.line(row.cells), row.rank));
    }
    const more = this.drawn < this.found.length;
    this.footer.firstChild.textContent = `Showing ${count(this.drawn)} of ${count(this.found.length)}`;
    this.footer.hidden = !more;
  }

  line(cells) {
    if (!this.columns.length) return build(cells[0]);
    const line = build(["tr", ...this.columns.map((_, i) => [this.numeric[i] ? "td.number" : "td", cells[i]])]);
    this.columns.forEach((heading, i) => (line.cells[i].dataset.heading = heading));
    return line;
  }

  divider() {
    const text = `Only mentioned, in an example or inside a word: ${count(this.found.length - this.about)}`;
    if (!this.columns.length) return build(["p.divider", text]);
    const line = build(["tr.divider", ["th", text]]);
    line.firstChild.colSpan = this.columns.length;
    return line;
  }
}

const sections = JSON.parse(document.getElementById("sections").textContent).map((data, i) => new Section(data, i));

function show() {
  terms = parse(search.value);
  for (const section of sections) section.update();
  const total = (of) => count(sections.reduce((sum, section) => sum + of(section), 0));
  const mentions = total((section) => section.found.length - section.about);
  const summary = `${total((section) => section.about)} about this, and ${mentions} that only mention it`;
  document.querySelector("search output").textContent = terms.length ? summary : "";
}

function showFromTheTop() {
  show();
  document.querySelector("nav").scrollIntoView();
}

// Each step of the browser's history holds its own search, so the box and the rows always agree.
function restore() {
  search.value = history.state?.search ?? "";
  show();
}

function setPrinting(now) {
  printing = now;
  for (const section of sections) if (section.body) section.draw(AT_FIRST[section.unit], !now);
}

search.addEventListener("input", () => {
  history.replaceState({ search: search.value }, "");
  showFromTheTop();
});
document.addEventListener("click", (event) => {
  const [find, link] = ["button.find", "a[href^='#']"].map((selector) => event.target.closest(selector));
  if (find) search.value = find.querySelector(".terms").textContent;
  if (find || link) history.pushState({ search: search.value }, "");
  if (find) showFromTheTop();
  if (link) {
    event.preventDefault();
    document.querySelector(link.hash).scrollIntoView();
  }
});
addEventListener("popstate", restore);
addEventListener("pageshow", restore);
addEventListener("beforeprint", () => setPrinting(true));
addEventListener("afterprint", () => setPrinting(false));
document.querySelector("search").hidden = !sections.some((section) => section.body);
restore();
