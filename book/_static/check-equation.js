// "Check it yourself": the panel under one display. The build describes each in `bookCheck.displays`.
// A panel keeps {values: {SYMBOL: TEXT}, tex, earlier}. `tex` is null while it is the book's, and
// `earlier` is her last own version, if a button or a link has replaced it.
(() => {
  const { element } = bookPython;
  const { formula, texBox, textBox, button, Refusal, number, verdict } = bookCheck;
  const signed = (text) => String(text).replaceAll("-", "−");

  function card({ role, value, tex, remark }) {
    const box = element("div", { className: "check-card" }, element("span", { className: "check-hint" }, role));
    box.append(element("output", { ariaLive: "off" }, signed(value)));
    if (tex) box.append(formula(tex));
    if (remark) box.append(element("span", { className: "check-hint" }, remark));
    return box;
  }

  /** The parts of an answer, each with the data that it is drawn from. */
  function parts({ groups, given, verdicts }) {
    const row = (cards) => element("div", { className: "check-cards" }, ...cards.map(card));
    const others = () => element("p", { className: "check-hint" }, "The other values are ",
      ...given.flatMap(({ tex, value }, place) => [formula(tex), ` = ${signed(value)}${given[place + 1] ? ", " : "."} `]));
    return [
      ...groups.filter((cards) => cards.length).map((cards) => [cards, row]),
      ...(given.length ? [[given, others]] : []),
      ...verdicts.map((one) => [one, () => verdict(one, true)]),
    ];
  }

  /** Draw an answer as it grows. What is already there stays, so a screen reader says it once. */
  function draw(box, answer) {
    const wanted = parts(answer);
    wanted.forEach(([data, make], place) => {
      const [old, json] = [box.children[place], JSON.stringify(data)];
      if (old?.json === json) return;
      const made = Object.assign(make(data), { json });
      if (old) old.replaceWith(made);
      else box.append(made);
    });
    [...box.children].slice(wanted.length).forEach((old) => old.remove());
  }

  bookCheck.panel = (mark, key, close) => {
    const { chapter, step } = mark.dataset;
    const display = bookCheck.displays[chapter][step];
    const source = texBox("The formula, in TeX. Change it to try your own version.");
    const symbols = display.symbols.map((symbol) => ({ ...symbol, box: textBox({ name: symbol.name, ariaLabel: symbol.name }) }));
    let earlier = null;

    const state = () => ({
      values: Object.fromEntries(symbols.map(({ name, box }) => [name, box.value])),
      tex: source.area.value === display.tex ? null : source.area.value,
    });

    async function ask(run) {
      const values = Object.fromEntries(symbols.map(({ name, box, whole }) => [name, number(box, "The value in the marked box", whole)]));
      if (!source.area.value.trim()) throw new Refusal(source.area, "Type a formula, or go back to the book’s.");
      const args = { chapter, number: +step, values, source: source.area.value };
      await run("tools.page.equations:check", args, (answer) => draw(form.answer, answer));
    }

    function put(tex) {
      if (![display.tex, display.misprinted, "", tex].includes(source.area.value)) earlier = source.area.value;
      source.set(tex);
      offer();
    }

    // Each button is offered while the box holds something else.
    const versions = [
      [`Try the paper’s ${display.inPaper || "version"} as printed`, () => display.misprinted],
      ["Back to the book’s", () => display.tex],
      ["Back to mine", () => earlier],
    ].map(([words, tex]) => Object.assign(button(words, () => {
      form.node.querySelector("[type=submit]").focus();
      put(tex());
      form.changed();
      form.check();
    }), { tex }));
    const offer = () => versions.forEach((one) => (one.hidden = [null, source.area.value].includes(one.tex())));
    source.area.addEventListener("input", offer);

    const boxes = symbols.map(({ tex, box, range: [low, high], whole }) => element("label", {}, formula(tex), box,
      element("span", { className: "check-hint" }, low === high ? `only ${signed(low)}` : `${signed(low)} to ${signed(high)}${whole ? ", whole" : ""}`)));
    const opening = "Type your own values. Under each box is the range in which the book checks the formula.";
    const fields = [
      ...(boxes.length ? [element("p", { className: "check-hint" }, opening)] : []),
      element("div", { className: "check-values" }, ...boxes),
      source.node,
    ];
    const form = bookCheck.form({ key, state, kept: () => ({ ...state(), earlier }), ask, fields, buttons: versions });
    const ledger = element("a", { href: `ledger.html#step-${chapter}-${step}` }, "Ledger");
    const head = element("div", { className: "check-head" }, element("strong", {}, "Check it yourself"), ledger, button("Close", close));
    form.node.prepend(head);
    if (display.code) {
      const file = `book/steps/${chapter.replaceAll("-", "_")}.py`;
      form.node.append(element("details", {}, element("summary", {}, "How the reference and the other values are computed"),
        element("pre", {}, `# From ${file}. The attributes of p are your values.\n${display.code}`)));
    }
    form.node.classList.add("check-panel");
    form.node.ariaLabel = "Check it yourself";
    form.node.addEventListener("keydown", (event) => event.key === "Escape" && close());
    mark.after(form.node);

    const text = (value, otherwise) => (typeof value === "string" ? value : otherwise);
    function fill(saved) {
      for (const { name, box, start } of symbols) box.value = text(saved?.values?.[name], start);
      put(text(saved?.tex, display.tex));
      form.answer.replaceChildren();
    }
    earlier = text(bookPython.kept(key)?.earlier, null);
    fill(bookPython.kept(key));
    return { node: form.node, check: form.check, fill };
  };
})();
