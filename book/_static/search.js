// The search: words as people type them, an excerpt that holds them, and a page that opens there.
// One measure of fit picks both the excerpt and the passage, so the two agree.
(() => {
  const EXCERPT_LENGTH = 200; // Whole sentences are added until an excerpt is this long.
  const PASSAGES = "h2, h3, h4, dt, p, pre";
  const NOT_TEXT = ".run-time, .equation-mark, .cell-label, summary, ranking-explorer, .admonition-title, .toctree-wrapper";
  const SENTENCE_END = /(?<!\b(?:eqs?|al|Fig)\.)(?<=[.?!]) (?=[^a-z])/;

  /** A text's words, whatever its case, accents, dashes and apostrophes. */
  const wordsOf = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().match(/[\p{L}\p{N}_]+/gu) ?? [];

  /** The s of "Holm's" and the p of "p-value" would match, and be marked, everywhere. */
  function withoutLetters(words) {
    const longer = words.filter((word) => !/^\p{L}$/u.test(word));
    return longer.length ? longer : words;
  }

  /** A function that scores a text: a point for each word sought, and more for the very phrase. */
  function fitTo(query) {
    const stemmer = new Stemmer(); // Sphinx's own, from language_data.js.
    const phrase = wordsOf(query).join(" ");
    const sought = withoutLetters(wordsOf(query)).filter((word) => !stopwords.includes(word));
    const stems = sought.map((word) => stemmer.stemWord(word));
    return (text, isTitle = false) => {
      const words = wordsOf(text);
      const whole = words.join(" ");
      const has = (stem) => words.some((word) => word[0] === stem[0] && stemmer.stemWord(word) === stem);
      const points = stems.reduce((sum, stem) => sum + (has(stem) ? 1 : whole.includes(stem) / 2), 0);
      return points + ` ${whole} `.includes(` ${phrase} `) + (isTitle && whole === phrase);
    };
  }

  function best(items, score) {
    const scores = items.map((item) => score(item));
    return items[scores.indexOf(Math.max(Number.MIN_VALUE, ...scores))];
  }

  /** The passage of a page that fits best, within the part that `anchor` names, if any. */
  function bestPassage(page, anchor, fit) {
    const target = page.getElementById(decodeURIComponent(anchor.slice(1)));
    const part = target?.closest("p, dt, section") ?? page.querySelector("article");
    const passages = [part, ...part.querySelectorAll(PASSAGES)]
      .filter((node) => node.matches(PASSAGES) && !node.closest(NOT_TEXT));
    // Among equals, a heading or a defined term comes first, and tables and code come last.
    const weight = (node) => (node.closest("table, pre") ? 0.99 : node.matches("p") ? 1 : 1.01);
    return best(passages, (node) => fit(node.textContent, !node.matches("p, pre")) * weight(node));
  }

  const textOf = (node) => node?.textContent.replace(/\s+/g, " ").trim() ?? "";

  /** What to quote of a passage: a term with its definition, a cell with its row, and so on. */
  function quotation(passage, fit) {
    if (passage.matches("pre")) return best(passage.textContent.split("\n"), fit) ?? "";
    if (passage.closest("tr")) return [...passage.closest("tr").cells].map(textOf).filter(Boolean).join(" · ");
    const isTitle = !passage.matches("p");
    const body = passage.matches("dt") ? passage.nextElementSibling : passage.parentElement;
    const sentences = textOf(isTitle ? body?.querySelector("p") : passage).split(SENTENCE_END);
    let [text, ...rest] = sentences.slice(isTitle ? 0 : Math.max(0, sentences.indexOf(best(sentences, fit))));
    while (text.length < EXCERPT_LENGTH && rest.length) text += ` ${rest.shift()}`;
    if (text && !/[.?!]\)?$/.test(text)) text = `${text.replace(/:$/, "")} …`; // A display followed.
    return isTitle ? `${textOf(passage)}: ${text}` : text;
  }

  /** In place of Sphinx's excerpt, which cuts 240 characters from all that a page holds. */
  function excerpt(html, anchor, fit) {
    const page = new DOMParser().parseFromString(html, "text/html");
    page.querySelectorAll(`${NOT_TEXT}, .headerlink, .caption-number`).forEach((node) => node.remove());
    const formulas = [...page.querySelectorAll("span.math")];
    formulas.forEach((formula, index) => formula.replaceWith(`⟦_${index}⟧`));
    const passage = bestPassage(page, anchor, fit) ?? page.querySelector("article p");
    const text = passage ? quotation(passage, fit) : "";
    const summary = Object.assign(document.createElement("p"), { className: "context" });
    summary.append(...text.split(/⟦_(\d+)⟧/).map((piece, i) => (i % 2 ? formulas[piece] : piece)));
    const typeset = [...summary.querySelectorAll(".math")];
    typeset.forEach((formula) => formula.classList.add("nohighlight"));
    MathJax.startup.promise = MathJax.startup.promise.then(() => MathJax.typesetPromise(typeset));
    return summary;
  }

  function improveResults(query) {
    const [fit, split, search] = [fitTo(query), splitQuery, Search._performSearch];
    splitQuery = (text) => withoutLetters(split(text));
    Search.makeSearchSummary = (html, _, anchor) => excerpt(html, anchor, fit);
    // Sphinx matches headings and glossary terms letter for letter, so try each way to print them.
    Search._performSearch = (_, ...terms) => {
      const spellings = ["-", "–"].flatMap((dash) => ["'", "’"].map((mark) =>
        query.replace(/[-–]/g, dash).replace(/['’]/g, mark)));
      const results = [...new Set(spellings)].flatMap((spelling) => search(spelling, ...terms));
      // A result is [page, title, anchor, kind of object, score], and the last is shown first.
      const places = new Map(results.sort((a, b) => a[4] - b[4]).map((one) => [one[0] + one[2], one]));
      const anchored = new Set(results.filter((one) => one[2] && !one[3]).map(([page]) => page));
      return [...places.values()].filter(([page, , anchor]) => anchor || !anchored.has(page))
        .sort((a, b) => a[4] - b[4]);
    };
    // A result takes the query along, for its page to open at the passage.
    for (const kind of ["mousedown", "focusin", "click"]) {
      document.getElementById("search-results").addEventListener(kind, ({ target }) => {
        const link = target.closest("a");
        if (link) link.search = new URLSearchParams({ found: query });
      });
    }
  }

  function showPassage(query) {
    const passage = bestPassage(document, location.hash, fitTo(query));
    passage?.classList.add("found");
    if (passage && !hasReturned()) reveal(passage);
  }

  const address = new URLSearchParams(location.search);
  if (typeof Search !== "undefined" && address.get("q")) improveResults(address.get("q"));
  if (address.get("found")) addEventListener("load", () => showPassage(address.get("found")));
})();
