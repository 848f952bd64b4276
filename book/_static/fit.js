// Fit formulas, tables and code to the column. Each kind has a list of remedies, mildest first,
// which are classes that fit.css styles. What is still too wide scrolls, and says so.
(() => {
  // A table with more rows than this is read down its columns, which stacking would prevent.
  const MOST_ROWS_TO_STACK = 12;
  const LONGEST_UNBROKEN = 240; // In pixels: an inline formula that fits a list on a phone.
  const PAPER_TAG = /(?:\\q?quad|\\[,; ]|\s)*\\text\{\s*(\[paper[^\]$]*\])\s*\}/g;
  const OPENING = "mjx-c.mjx-c28, mjx-c.mjx-c5B, mjx-c.mjx-c7B";
  const CLOSING = "mjx-c.mjx-c29, mjx-c.mjx-c5D, mjx-c.mjx-c7D";

  const article = document.querySelector(".bd-article");
  if (!article) return;
  const all = (selector, root = article) => [...root.querySelectorAll(selector)];
  const make = (tag, className, textContent = "") =>
    Object.assign(document.createElement(tag), { className, textContent });

  /** Move "[paper, eq. 4]" out of a display's TeX, so that it can take a line of its own. */
  function liftTag(display) {
    const tex = [...display.childNodes].find((node) => node.data?.includes("\\["));
    const tags = [...(tex?.data.matchAll(PAPER_TAG) ?? [])];
    if (tags.length !== 1) return; // Several tags belong to their several lines.
    tex.data = tex.data.replace(PAPER_TAG, "").replace(/(?:(?:&|\\\\)\s*)+(?=\\end\{)/g, "");
    tex.after(make("span", "paper-tag", tags[0][1]));
  }

  /** Mark where a formula may break: at a wide gap, or before a relation or an operator. */
  function markBreaks(formula) {
    const line = formula.querySelector("mjx-math");
    // Sphinx wraps a display in a table of one cell.
    const cells = line.querySelectorAll(":scope > mjx-mtable > * > * > mjx-mtr > mjx-mtd");
    if (cells.length === 1 && line.children.length === 1) {
      line.replaceChildren(...all(":scope > :not(mjx-tstrut)", cells[0]));
    }
    let depth = 0;
    const parts = [...line.children];
    for (const [index, part] of parts.entries()) {
      // MathJax records the space before a symbol, which tells a relation from an operator.
      const [sign, afterSign] = [part, parts[index - 1]].map((p) => p?.matches("mjx-mo[space]"));
      const gap = part.querySelector(":scope > mjx-mspace")?.style.width;
      const kind = sign && !afterSign && index > 1 && { 4: "relation", 3: "operator" }[part.getAttribute("space")];
      if (!depth && parseFloat(gap) >= 1) part.after(make("span", "break gap", " "));
      if (!depth && kind) part.before(make("span", `break ${kind}`, " "));
      depth += all(OPENING, part).length - all(CLOSING, part).length;
    }
  }

  /** Give each cell a copy of its column's heading, to show when the table is stacked. */
  function labelCells(table) {
    const headings = table.tHead.rows[0].cells;
    for (const row of table.tBodies[0].rows) {
      for (const cell of [...row.cells].slice(headings[0].textContent.trim() ? 0 : 1)) {
        const label = make("span", "cell-label");
        label.append(...headings[cell.cellIndex].cloneNode(true).childNodes);
        cell.classList.toggle("empty", !cell.textContent.trim() && !cell.querySelector("a"));
        cell.classList.toggle("wordy", cell.textContent.length > 24);
        cell.prepend(label);
      }
    }
  }

  /** Fade the edge beyond which a box goes on. */
  function showEdges(box) {
    const hidden = box.scrollWidth - box.clientWidth;
    box.classList.toggle("more-left", hidden > 1 && box.scrollLeft > 1);
    box.classList.toggle("more-right", hidden - box.scrollLeft > 1);
  }

  /** Keep `box` fitted, as the window changes or the fold that holds it opens. */
  function keepFitted(box, remedies) {
    const column = box.parentElement;
    const tooWide = () => box.scrollWidth > box.clientWidth + 1;
    const hint = make("span", "scroll-hint", "scroll for the rest →");
    let width = 0;
    new ResizeObserver(() => {
      if (column.clientWidth === width) return;
      width = column.clientWidth;
      // Outside the observer's turn, since a remedy changes the height that it watches.
      setTimeout(() => {
        hint.remove();
        box.classList.remove(...remedies, "scrolls");
        for (const remedy of [...remedies, "scrolls"]) if (tooWide()) box.classList.add(remedy);
        if (box.classList.contains("scrolls")) {
          box.after(hint);
          box.tabIndex = 0;
        }
        showEdges(box);
      });
    }).observe(column);
    box.addEventListener("scroll", () => showEdges(box), { passive: true });
  }

  function fitFormulas() {
    const displays = all(".math > mjx-container[display]");
    const inline = all("span.math > mjx-container");
    const long = inline.filter((formula) => formula.offsetWidth > LONGEST_UNBROKEN);
    [...displays, ...long].forEach(markBreaks);
    const remedies = ["whole-line", "break-gaps", "small", "break-relations", "break-operators"];
    displays.forEach((formula) => keepFitted(formula, [...remedies, "smaller"]));
    long.forEach((formula) => formula.classList.add(...remedies.filter((r) => r.includes("break"))));
    for (const { parentElement: span } of inline) {
      // Punctuation stays on the line of the formula that it follows.
      const stop = span.nextSibling?.data?.match(/^[,.;:?)]+/);
      if (stop) span.append(span.nextSibling.splitText(stop[0].length).previousSibling);
    }
  }

  function fitTables() {
    for (const table of all("table:not(.highlighttable)")) {
      if (!table.parentElement.matches(".pst-scrollable-table-container")) {
        const box = make("div", "pst-scrollable-table-container");
        table.replaceWith(box);
        box.append(table);
      }
      const simple = table.tHead?.rows.length === 1 && !table.querySelector("[colspan], [rowspan]");
      const stackable = simple && table.tBodies[0]?.rows.length <= MOST_ROWS_TO_STACK;
      if (stackable) labelCells(table);
      keepFitted(table.parentElement, stackable ? ["tight", "stacked"] : ["tight"]);
    }
  }

  all("div.math").forEach(liftTag);
  all(".highlight > pre").forEach((code) => keepFitted(code, ["tight", "wrapped"]));
  const firstFit = new Promise((done) => addEventListener("load", done)).then(async () => {
    await MathJax.startup.promise;
    await document.fonts.ready;
    fitFormulas();
    fitTables();
  });

  /** Resolves once nothing is left to fit, in a fold that has just opened too. Scroll after it. */
  window.fitted = async () => {
    await firstFit;
    // The observers run just after this frame's callbacks, and their remedies one timer later.
    for (const wait of [requestAnimationFrame, setTimeout, setTimeout]) await new Promise((done) => wait(done));
  };
  fitted().then(() => (article.dataset.fitted = ""));
})();
