// The form of "Checking your own derivation": two formulas, their ranges, and the verdict.
// It keeps {formulas: [TEX, TEX], ranges: [{symbol, low, high, whole}, ...]}, with each number as typed.
(() => {
  const { element } = bookPython;
  const { texBox, textBox, button, Refusal, number, verdict } = bookCheck;
  const KEY = "your-derivation/formulas";
  const MOST_SYMBOLS = 26;
  const EXAMPLE = {
    formulas: [String.raw`\sum_{k=0}^N k\,\binom Nk\,p^k (1 - p)^{N - k}`, "N p"],
    ranges: [{ symbol: "p", low: "0", high: "1", whole: false }, { symbol: "N", low: "1", high: "30", whole: true }],
  };
  const isState = (state) => state?.formulas?.length === 2 && Array.isArray(state.formulas) && Array.isArray(state.ranges);

  const boxes = [texBox("First formula, in TeX"), texBox("Second formula, in TeX")];
  const list = element("div");
  const rows = () => [...list.children].map((row) => row.boxes);
  const add = button("Add a symbol", () => addRow().symbol.focus());

  function addRow(range) {
    const [symbol, low, high] = ["symbol", "low", "high"].map((name) => textBox({ name, value: range?.[name] ?? "" }));
    const whole = element("input", { type: "checkbox", checked: range?.whole === true });
    const remove = button("Remove", () => {
      row.remove();
      add.disabled = false;
      add.focus();
      form.changed();
    });
    const row = element("div", { className: "check-range", role: "group", ariaLabel: "A symbol and its range" },
      element("label", {}, "Symbol", symbol), element("label", {}, "From", low), element("label", {}, "To", high),
      element("label", { className: "check-tick" }, whole, "Whole numbers"), remove);
    list.append(row);
    add.disabled = list.children.length >= MOST_SYMBOLS;
    return (row.boxes = { symbol, low, high, whole });
  }

  function fill({ formulas, ranges }) {
    boxes.forEach((box, place) => box.set(formulas[place]));
    list.replaceChildren();
    ranges.slice(0, MOST_SYMBOLS).forEach(addRow);
  }

  const state = () => ({
    formulas: boxes.map((box) => box.area.value),
    ranges: rows().map(({ symbol, low, high, whole }) =>
      ({ symbol: symbol.value, low: low.value, high: high.value, whole: whole.checked })),
  });

  function range({ symbol, low, high, whole: { checked: whole } }) {
    const name = symbol.value.trim();
    if (!name) throw new Refusal(symbol, "This range needs a symbol.");
    const from = number(low, `The low end for ${name}`, whole);
    const to = high.value.trim() ? number(high, `The high end for ${name}`, whole) : from;
    if (to < from) throw new Refusal(high, `The range of ${name} ends below its start.`);
    return { symbol: name, low: from, high: to, whole };
  }

  async function ask(run) {
    const empty = boxes.find((box) => !box.area.value.trim());
    if (empty) throw new Refusal(empty.area, "Type a formula in each box.");
    const ranges = rows().filter(({ symbol, low, high }) => (symbol.value + low.value + high.value).trim()).map(range);
    const found = await run("tools.page.formulas:compare", { formulas: state().formulas, ranges });
    if (found) form.answer.replaceChildren(verdict(found));
  }

  const hint = "Give each symbol a range, such as sigma from 0.2 to 5. To fix its value, leave “To” empty.";
  const fields = [...boxes.map((box) => box.node), element("p", { className: "check-hint" }, hint), list];
  const form = bookCheck.form({ key: KEY, state, ask, fields, buttons: [add] });
  const place = document.querySelector(".formula-form");
  place.querySelectorAll(":scope > :not(.admonition-title)").forEach((words) => words.classList.add("check-replaced"));
  place.append(form.node);

  function followLink() {
    if (!isState(bookPython.linked(KEY))) return;
    fill(bookPython.linked(KEY));
    form.answer.replaceChildren();
    bookCheck.bringIntoView(place);
  }
  fill([bookPython.kept(KEY), EXAMPLE].find(isState));
  followLink();
  addEventListener("hashchange", followLink);
})();
