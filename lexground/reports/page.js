"use strict";
const AT_FIRST = { rows: 25, cards: 6 };
const A_FEW = 3;
const AT_A_TIME = { rows: 200, cards: 20 };
// In letters: the width of a printed page, and the most that a word or a column may claim of it.
const [PAGE, WORD, COLUMN] = [112, 20, 30];
const NUMBER = /^-?\d[\d,]*(\.\d+)?(e[+-]?\d+)?%?$/;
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

// Return what a column's cells are like: whether numbers, how long, and the widths that they need.
function measure(heading, index, cells) {
  const texts = cells.map((cell) => textOf(cell)).filter(Boolean);
  const usual = (parts) => parts.map((part) => part.length).sort((a, b) => b - a)[Math.floor(parts.length / 20)] ?? 0;
  const [length, word] = [usual(texts), usual(texts.flatMap((text) => text.split(" ")))];
  const headed = Math.max(...heading.split(/[ -]/).map((part) => 1.1 * part.length + 2));
  const least = Math.min(WORD, Math.max(headed, word, Math.min(length, WORD / 2)));
  const numeric = 2 * texts.filter((text) => NUMBER.test(text)).length > texts.length;
  const below = index > 1 && cells.some((cell) => cell[0]?.startsWith("div.glossed"));
  return { heading, index, numeric, length, least, wanted: Math.max(least, Math.min(length, COLUMN)), below };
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
    this.link = build(["a", ["span", title], ["small"]]);
    this.link.href = `#${this.element.id}`;
    document.querySelector("nav a[href='#terms']").before(this.link);
  }

  addTable() {
    const sample = this.rows.slice(0, 1000);
    this.layout = this.columns.map((heading, i) => measure(heading, i, sample.map((row) => row.cells[i])));
    const width = (key) => this.layout.reduce((sum, column) => sum + (column.below ? 0 : column[key] + 2), 0);
    // Until the rest fit side by side, the longest cells get lines of their own below the row.
    for (const column of this.layout.slice(1).sort((a, b) => b.length - a.length)) {
      if (width("wanted") > PAGE && column.length > WORD) column.below = true;
    }
    const heads = this.line(({ heading }) => ["button", heading], "thead", "th");
    for (const column of this.layout) {
      column.head = heads.querySelector(`[data-column="${column.index}"]`);
      column.head.style.minWidth = `${column.least}ch`;
      column.head.addEventListener("click", () => this.sortBy(column));
    }
    // Where even those cannot fit, as on a telephone, each cell stands under its own heading.
    const rule = `@container (width < ${width("least") + 2}ch) { #${this.element.id} table { --layout: records } }`;
    document.head.append(build(["style", rule]));
    const table = this.element.appendChild(build(["table"]));
    table.append(heads);
    return table;
  }

  // Return one row of the table, as a group of the line of its columns and the lines below that.
  line(content, group = "tbody", tag = "td") {
    const element = build([group, ["tr"]]);
    const across = this.layout.filter((column) => !column.below).length;
    for (const column of this.layout) {
      const cell = build([column.below ? "div" : column.numeric ? `${tag}.number` : tag, content(column)]);
      Object.assign(cell.dataset, { column: column.index, heading: column.heading });
      if (!column.below) element.firstChild.append(cell);
      else if (cell.textContent) {
        if (element.rows.length < 2) element.appendChild(build(["tr.below", [tag]])).firstChild.colSpan = across;
        element.lastChild.firstChild.append(cell);
      }
    }
    return element;
  }

  sortBy(column) {
    const sign = this.order?.column === column ? -this.order.sign : 1;
    if (this.order) this.order.column.head.ariaSort = null;
    this.order = { column, sign };
    column.head.ariaSort = sign > 0 ? "ascending" : "descending";
    this.update();
  }

  // In either direction, cells that start with a number come first, and blanks last.
  sorted(rows) {
    const { column, sign } = this.order;
    const keyed = rows.map((row) => {
      const text = textOf(row.cells[column.index]);
      const number = NUMBER.exec(text.split(" ")[0]) && parseFloat(text.replaceAll(",", ""));
      return { row, text, number, kind: number !== null ? 0 : text ? 1 : 2 };
    });
    keyed.sort((a, b) => a.kind - b.kind || sign * (a.number - b.number || collator.compare(a.text, b.text)));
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
    this.element.classList.toggle("mentions", terms.length > 0 && !this.about);
    this.link.hidden = this.element.hidden;
    this.link.lastChild.textContent = terms.length ? count(this.about) : "";
    this.redraw();
  }

  // Rows that only mention the search wait to be asked for, but for a few if there are no others.
  redraw() {
    this.body.replaceChildren(...this.body.querySelectorAll(":scope > thead"));
    this.drawn = 0;
    const most = this.about < 2 * AT_FIRST[this.unit] ? this.about || A_FEW : AT_FIRST[this.unit];
    this.draw(printing ? Infinity : most);
  }

  draw(most) {
    for (; this.drawn < Math.min(most, this.found.length); this.drawn++) {
      if (this.drawn === this.about) this.body.append(this.divider());
      const { cells, rank } = this.found[this.drawn];
      this.body.append(markHits(this.layout ? this.line(({ index }) => cells[index]) : build(cells[0]), rank));
    }
    const mentions = this.found.length - this.about;
    const rest = mentions ? `, of which ${count(mentions)} only mention it` : "";
    this.footer.firstChild.textContent = `Showing ${count(this.drawn)} of ${count(this.found.length)}${rest}`;
    this.footer.hidden = this.drawn === this.found.length;
  }

  divider() {
    const text = "These only mention it, in an example or inside a word";
    if (!this.layout) return build(["p.divider", text]);
    const line = build(["tbody.divider", ["tr", ["th", text]]]);
    line.querySelector("th").colSpan = this.body.rows[0].cells.length;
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
  for (const section of sections) if (section.body) section.redraw();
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
