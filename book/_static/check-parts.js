// What the forms that check a formula share: typed TeX, typed numbers, verdicts and links.
(() => {
  const { element } = bookPython;
  const { Unclear, read, decimalMark, isPercentage } = typedNumbers;
  const LONGEST = 4000; // Characters of TeX, as in `verify`.
  const SMALLEST = 70; // Per cent of a formula's size.
  const LAYOUT = new RegExp("^(mathvariant|stretchy|fence|symmetric|(min|max)size|display(style)?|scriptlevel"
    + "|linethickness|width|height|depth|[lr]space|voffset|accent(under)?|movablelimits|form|largeop|notation"
    + "|(column|row)?(align|spacing))$");
  const TYPING = { spellcheck: false, autocapitalize: "off", autocomplete: "off" };

  /** A reader's TeX, typeset. It gets a parser of its own, without the packages that make links and
   *  styles or define commands for the rest of the page, and keeps only the attributes of layout. */
  function typeset(tex, box, display) {
    const page = MathJax.startup.document;
    const parser = new MathJax._.input.tex_ts.TeX({
      packages: ["base", "ams"],
      formatError: (_, error) => { throw error; },
    });
    parser.setAdaptor(page.adaptor);
    parser.setMmlFactory(page.mmlFactory);
    parser.postFilters.add(({ data }) => data.root.walkTree((node) => {
      const attributes = node.attributes?.getAllAttributes() ?? {};
      for (const name of Object.keys(attributes)) if (!LAYOUT.test(name)) delete attributes[name];
    }));
    const item = new page.options.MathItem(tex, parser, display);
    const { em, ex, containerWidth, lineWidth, scale } = MathJax.getMetricsFor(box, display);
    item.start.node = document.body;
    item.setMetrics(em, ex, containerWidth, lineWidth, scale);
    item.convert(page);
    MathJax.chtmlStylesheet(); // This adds the rules for characters that the page had not used.
    return item.typesetRoot;
  }

  /** Shrink a formula that is too wide. If it still scrolls, give it the signs that fit.css has for that. */
  function fit(box) {
    const hidden = () => box.scrollWidth - box.clientWidth;
    const formula = box.querySelector("mjx-math");
    if (formula && hidden() > 1) formula.style.fontSize = `${Math.max(98 * box.clientWidth / box.scrollWidth, SMALLEST)}%`;
    box.onscroll = () => {
      box.classList.toggle("more-left", hidden() > 1 && box.scrollLeft > 1);
      box.classList.toggle("more-right", hidden() - box.scrollLeft > 1);
    };
    box.onscroll();
    box.classList.toggle("scrolls", hidden() > 1);
    if (box.nextElementSibling?.matches(".scroll-hint")) box.nextElementSibling.remove();
    if (hidden() > 1) box.after(element("span", { className: "scroll-hint" }, "scroll for the rest →"));
  }

  /** This script is fetched on demand, so it can run before MathJax has been loaded. */
  async function pageIsTypeset() {
    if (document.readyState !== "complete") await new Promise((done) => addEventListener("load", done));
    await MathJax.startup.promise;
  }

  /** Show TeX in a box, or else say why it cannot be typeset. */
  async function show(box, tex, display = false) {
    await pageIsTypeset();
    try {
      if (tex.length > LONGEST) throw new Error("it is too long");
      const bare = tex.trim().replace(/^(\$\$?|\\[[(])([^]*?)(\$\$?|\\[\])])$/, "$2");
      box.replaceChildren(typeset(bare, box, display));
    } catch (error) {
      box.replaceChildren(element("span", { className: "check-hint" }, `This cannot be typeset yet: ${error.message}.`));
    }
    fit(box);
  }

  function formula(tex) {
    const box = element("span", { className: "check-inline" });
    show(box, tex);
    return box;
  }

  /** A box for TeX, which is typeset beneath it as she types. `set` changes its text. */
  function texBox(label) {
    const area = element("textarea", { ...TYPING, rows: 2 });
    area.setAttribute("autocorrect", "off");
    const preview = element("div", { className: "check-preview", role: "group", ariaLabel: `${label}, typeset` });
    const refresh = () => {
      area.style.height = "auto";
      if (area.scrollHeight) area.style.height = `${area.scrollHeight + 2}px`;
      show(preview, area.value, true);
    };
    area.addEventListener("input", refresh);
    const set = (text) => ((area.value = text), refresh());
    return { area, set, node: element("div", {}, element("label", {}, label, area), preview) };
  }

  const textBox = (properties) => element("input", { type: "text", ...TYPING, ...properties });
  const button = (words, onclick) => element("button", { type: "button", onclick }, words);

  /** A box that needs her attention. */
  class Refusal extends Error {
    constructor(box, message) {
      super(message);
      this.box = box;
    }
  }

  /** The number in a box. `name` begins a sentence about it. */
  function number(box, name, whole) {
    const text = box.value.trim();
    let value;
    try {
      value = read(text, decimalMark([{ text, count: whole }]));
    } catch (error) {
      throw error instanceof Unclear ? new Refusal(box, `${name} is unclear: ${error.message}`) : error;
    }
    if (isNaN(value)) throw new Refusal(box, text ? `${name} must be a number, and “${text}” is not one.` : `${name} is missing.`);
    if (isPercentage(text)) value = +(value / 100).toPrecision(15);
    if (whole && !Number.isSafeInteger(value)) throw new Refusal(box, `${name} must be a whole number of at most 15 digits.`);
    return value;
  }

  /** A verdict from Python: a `kind`, a `title` and a `text`, and perhaps an `excerpt` of her TeX
   *  in three parts, of which the second is the place of the fault. With `hasTex`, what the text
   *  holds between \( and \) is typeset. */
  function verdict({ kind, title, text = "", excerpt }, hasTex = false) {
    const words = hasTex ? text.split(/\\\((.+?)\\\)/).map((part, place) => (place % 2 ? formula(part) : part)) : [text];
    const box = element("div", { className: `check-verdict ${kind}` }, element("strong", {}, title), " ", ...words);
    if (excerpt) box.append(element("code", {}, excerpt[0], element("mark", {}, excerpt[1]), excerpt[2]));
    return box;
  }

  /** The frame of a form, with its buttons, the progress of its run and the place for its answer.
   *
   *  `state()` gives what she has typed, for a link. It, or `kept()`, is kept under `key` at each
   *  change. `ask(run)` reads the boxes and calls Python through `run`. An old answer fades.
   */
  function form({ key, state, kept = state, ask, fields, buttons }) {
    const status = element("div");
    const answer = element("div", { className: "check-answer", ariaLive: "polite" });
    const note = element("span", { className: "check-hint", role: "status" });
    const copy = button("Copy a link", async () => {
      const address = bookPython.link(key, state());
      try {
        await navigator.clipboard.writeText(address);
        note.textContent = "The link is copied.";
      } catch {
        note.textContent = "The link is in the address bar.";
      }
    });
    const submit = element("button", { type: "submit" }, "Check");
    const row = element("div", { className: "check-buttons" }, submit, ...buttons, copy, note);
    const node = element("form", { className: "check-form tex2jax_ignore" }, ...fields, row, status, answer);

    function changed() {
      answer.classList.add("stale");
      bookPython.link(key, null); // Or a reload would bring back the link's text, and lose hers.
      note.textContent = bookPython.keep(key, kept()) ? "" : "This browser will not keep your text. Copy a link to it.";
    }

    async function check() {
      node.querySelectorAll("[aria-invalid]").forEach((box) => (box.ariaInvalid = null));
      answer.replaceChildren();
      answer.classList.remove("stale");
      try {
        await ask((target, args, onPartial) => bookPython.run(target, args, { status, onPartial }));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        answer.replaceChildren(verdict({ kind: "refused", title: "", text: error.message }));
        error.box.ariaInvalid = "true";
        error.box.focus();
      }
    }

    node.addEventListener("input", changed);
    node.addEventListener("submit", (event) => (event.preventDefault(), check()));
    node.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) node.requestSubmit();
      if (event.key.startsWith("Arrow")) event.stopPropagation(); // The theme would turn the page.
    });
    return { node, answer, changed, check };
  }

  /** Bring a form into view, once the page above it has stopped moving. */
  async function bringIntoView(node) {
    await pageIsTypeset();
    await document.fonts.ready;
    setTimeout(() => reveal(node), 100); // From equations.js, which also unfolds a solution.
  }

  Object.assign(bookCheck, { show, formula, texBox, textBox, button, Refusal, number, verdict, form, bringIntoView });
})();
