// The boxes in which a reader checks her answers. The build gives each exercise its data: the parts
// and given values of each set, and the set of each variant. A number is only looked up in ranges.
//
// The browser keeps, through bookPython.keep, a whole number under "exercises/variant", and under
// "exercises/LABEL" an object that maps a variant to a list of {text, reply}, with one for each part.
bookCheck.load("exercises-numbers.js").then(() => {
  const { element, keep, kept } = bookPython;
  const TITLES = { right: "✓ Right.", wrong: "✗ Not yet.", unclear: "Not checked." };
  const COLOURS = { right: "agree", wrong: "differ", unclear: "undecided" };
  const VARIANT = "exercises/variant";
  const redraws = [];
  let variant = kept(VARIANT);

  /** Nodes for the book's own words, which may hold $TeX$ and `code`. */
  const words = (text) => text.split(/(\$[^$]+\$|`[^`]+`)/).map((piece, place) => {
    if (place % 2 === 0) return piece;
    if (piece[0] === "`") return element("code", {}, piece.slice(1, -1));
    const formula = element("span");
    bookCheck.show(formula, piece);
    return formula;
  });

  function shown({ verdict, message, listing, reading }) {
    const box = element("div", { className: `check-verdict ${COLOURS[verdict]}` }, element("strong", {}, TITLES[verdict]));
    box.append(" ", ...words(message), reading ? ` ${reading}` : "");
    if (listing) box.append(element("pre", { tabIndex: 0 }, listing));
    return box;
  }

  function markNumber(part, text) {
    try {
      const { value, plain } = exerciseNumber(text, Math.abs(part.value) >= 1000);
      const [, , verdict = "wrong", message = part.otherwise] = part.ranges.find(([low, high]) => low <= value && value <= high) ?? [];
      return { verdict, message, reading: plain ? "" : `Your answer was read as ${String(+value.toPrecision(7)).replace("-", "−")}.` };
    } catch (error) {
      if (!(error instanceof typedNumbers.Unclear)) throw error;
      return { verdict: "unclear", message: "", reading: error.message };
    }
  }

  const opening = (part) => (part.name ? `def ${part.name}(${part.arguments.join(", ")}):\n    ` : "");

  /** The box for a part's answer, holding `text`, and whatever goes beneath it. */
  function fields(part, text) {
    if (part.kind === "function") {
      const note = element("p", { className: "check-hint" }, "NumPy is there as ", element("code", {}, "np"), ".");
      return [bookPython.editor(element("textarea", { value: text ?? opening(part) })), note];
    }
    const box = bookCheck.textBox({ value: text ?? "", enterKeyHint: "go" });
    if (part.kind === "number") return [box];
    box.placeholder = String.raw`TeX, such as \frac{x^2}{2}`;
    box.setAttribute("autocorrect", "off");
    const preview = element("div", { className: "check-preview", role: "group", ariaLabel: "Your formula, typeset" });
    const typeset = () => (box.value.trim() ? bookCheck.show(preview, box.value, true) : preview.replaceChildren());
    box.addEventListener("input", typeset);
    typeset();
    return [box, preview];
  }

  /** The form for one part. It starts from `saved`, and calls `save` at each change. */
  function partForm(part, id, letter, saved, save) {
    const [box, ...beneath] = fields(part, typeof saved?.text === "string" ? saved.text : null);
    box.id = id;
    const label = element("label", { htmlFor: id }, letter, ...words(`${part.label}${part.form}`));
    const button = element("button", { type: "submit", ariaLabel: `Check ${letter || "your answer"}`.trim() }, "Check");
    const status = element("div");
    const answer = element("div", { className: "check-answer", role: "status" });
    const row = element("div", { className: "exercise-row" }, box, ...beneath, button);
    const form = element("form", { className: `check-form exercise-${part.kind} tex2jax_ignore` }, label, row, status, answer);

    function show(reply) {
      answer.replaceChildren(...(reply?.verdict in TITLES ? [shown(reply)] : []));
    }

    async function check() {
      const text = box.value;
      show(null);
      let reply = { verdict: "unclear", message: "Type your answer first." };
      if (!["", opening(part).trim()].includes(text.trim())) {
        reply = part.kind === "number"
          ? markNumber(part, text)
          : await bookPython.run("tools.page.exercises:check", { key: part.key, text }, { status });
      }
      if (box.value !== text || !form.isConnected) return; // She has typed on, or changed her variant.
      show(reply);
      save({ text, reply });
    }

    box.addEventListener("input", () => (show(null), save({ text: box.value })));
    form.addEventListener("submit", (event) => (event.preventDefault(), check()));
    form.addEventListener("keydown", (event) => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) (event.preventDefault(), form.requestSubmit());
      if (event.key.startsWith("Arrow")) event.stopPropagation(); // The theme would turn the page.
    });
    show(saved?.reply && part.kind === "number" ? markNumber(part, box.value) : saved?.reply);
    return form;
  }

  /** A box for the variant, which holds for the whole book. */
  function variantForm(last) {
    const box = bookCheck.textBox({ inputMode: "numeric", size: 4 });
    const note = element("span", { className: "check-hint", role: "status" });
    const form = element("form", { className: "check-form exercise-variant" }, element("label", {}, "Variant", box), note);
    let before; // On the way to 250, which is no variant, she passes 25, which she does not mean.
    box.addEventListener("focus", () => (before = variant));
    box.addEventListener("input", () => {
      const typed = box.value.trim() ? typedNumbers.read(box.value, ".") : 0;
      const offered = Number.isInteger(typed) && typed >= 0 && typed <= last;
      keep(VARIANT, (variant = offered ? typed : before ?? variant));
      redraws.forEach((redraw) => redraw(box));
      if (offered) return;
      box.ariaInvalid = "true";
      note.textContent = `Type a whole number from 0 to ${last}. This is still variant ${variant}.`;
    });
    form.addEventListener("submit", (event) => event.preventDefault());
    form.addEventListener("keydown", (event) => event.key.startsWith("Arrow") && event.stopPropagation());
    redraws.push((typedIn) => {
      if (typedIn !== box) box.value = variant;
      box.ariaInvalid = null;
      form.classList.toggle("changed", variant > 0);
      note.textContent = variant
        ? `These are the numbers of variant ${variant}. The solution uses variant\u00a00.`
        : `For other numbers, type a variant from 1 to ${last}.`;
    });
    return form;
  }

  for (const host of document.querySelectorAll("exercise-answers")) {
    const { sets, variants } = JSON.parse(host.firstElementChild.textContent);
    const key = `exercises/${host.dataset.label}`;
    const values = host.closest(".exercise").querySelectorAll(".given");
    const parts = element("div");
    const warning = element("p", { className: "exercise-warning", role: "status" });
    let answers = {}; // All that there is, if the browser keeps nothing.
    let drawn;
    if (variants.length) {
      if (!Number.isInteger(variant) || !(variant in variants)) variant = 0;
      host.append(variantForm(variants.length - 1));
    }
    host.append(parts, warning);

    // Another tab may have stored answers since this one opened, so read before each use.
    const stored = () => (answers = warning.textContent ? answers : { ...answers, ...kept(key) });

    redraws.push(() => {
      const mine = variants.length ? variant : 0;
      if (mine === drawn) return;
      drawn = mine;
      const set = sets[variants[mine] ?? 0];
      values.forEach((value, place) => (value.textContent = set.shown[place]));
      parts.replaceChildren(...set.parts.map((part, place) => {
        const letter = set.parts.length > 1 ? `(${"abcdef"[place]}) ` : "";
        return partForm(part, `${host.dataset.label}-${place}`, letter, stored()[mine]?.[place], (state) => {
          const states = Array.from(stored()[mine] ?? []);
          states[place] = state;
          answers[mine] = states;
          warning.textContent = keep(key, answers) ? "" : "This browser will not keep your answers when you leave the page.";
        });
      }));
    });
  }
  redraws.forEach((redraw) => redraw());
});
