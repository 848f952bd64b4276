// The panel of a live experiment. Its figures come from Python: from the build's run of the same
// code until the reader asks for a run of her own. tools/labs.py writes the panel's description.
(() => {
  const { element, plot, keyEntry, readout, typedValue, numberText, Unclear } = explorerParts;
  const ORIGINS = {
    build: "This figure was computed when the book was built. Run repeats it in your browser.",
    browser: "This figure was computed in your browser.",
    partial: "This figure is unfinished.",
    stale: "This figure is for earlier settings or code. Press Run.",
  };

  function button(text, action, attributes = {}) {
    const made = element("button", { type: "button", ...attributes }, text);
    made.addEventListener("click", action);
    return made;
  }

  /** A run's arguments as text, to tell whether two runs are the same. */
  const keyOf = (run) => JSON.stringify(Object.entries(run ?? {}).sort());

  // The browser keeps {texts, code, versions} under the panel's id: the text of each control by its
  // name, the editor's text, and each piece of code that she has written, by its number. A link holds
  // {texts, code}. bookPython gives both a version, and every later release must open them.
  class LivePanel extends HTMLElement {
    connectedCallback() {
      if (this.shadowRoot) return;
      this.about = JSON.parse(this.dataset.panel);
      this.versions = {};
      this.attachShadow({ mode: "open" }).append(this.querySelector("template").content, this.build());
      bookPython.editor(this.code);
      this.figure = this.about.built[0];
      this.take(this.figure.run);
      const kept = bookPython.kept(this.id);
      this.versions = { ...kept?.versions };
      this.restore(kept);
      this.follow();
      addEventListener("hashchange", () => this.follow());
      for (const offer of document.querySelectorAll(`button[data-try="${this.id}"]`)) this.offer(offer);
      new ResizeObserver(() => this.drawn === this.top.clientWidth || requestAnimationFrame(() => this.draw())).observe(this);
    }

    build() {
      const { title, boxes, choices, editor } = this.about;
      this.inputs = {};
      const field = (name, label, input) => element("label", {}, label, (this.inputs[name] = input));
      const settings = element(
        "div",
        { class: "settings" },
        ...boxes.map(({ name, label }) => field(name, label, element("input", { inputmode: "decimal", autocomplete: "off" }))),
        ...choices.map(({ name, label, options }) => field(name, label, element("select", {}, ...options.map((one) => new Option(one))))),
      );
      settings.addEventListener("change", () => this.changed());
      // Enter asks for a run, but not of a link's code, which she may not have read.
      settings.addEventListener("keydown", ({ key, target }) => key === "Enter" && target.matches("input") && !this.linked && this.run());
      this.code = element("textarea", { "aria-label": `${editor}, in Python` });
      this.code.addEventListener("input", () => this.code.value === this.source || this.edited());
      this.code.addEventListener("keydown", (event) => {
        if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.preventDefault(), this.run();
      });
      this.pieces = element("div", { class: "presets", role: "group", "aria-label": editor });
      this.message = element("p", { class: "message", role: "status" });
      this.status = element("div");
      this.back = button("Back to the text", () => this.from.focus(), { hidden: "" });
      this.origin = element("p", { class: "origin" });
      [this.top, this.bottom] = [0, 1].map(() => element("div", { class: "row" }));
      this.readouts = element("dl");
      this.verdict = element("p", { class: "verdict", role: "status" });
      this.result = element("div", { class: "result" }, this.top, this.readouts, this.verdict, this.bottom);
      const run = button("Run", () => this.run(), { class: "run", title: "Ctrl+Enter" });
      const frame = element(
        "div",
        { class: "live", role: "group", "aria-label": `Live experiment: ${title}` },
        element("div", { class: "title" }, title),
        settings,
        this.pieces,
        this.code,
        element("div", { class: "actions" }, run, button("Copy a link", () => this.share()), this.back, this.origin, this.status),
        this.message,
        this.result,
      );
      // The theme takes some keys for itself, and cannot see that a box in here has the focus.
      frame.addEventListener("keydown", (event) => event.stopPropagation());
      return frame;
    }

    // ---- Her settings and code

    state() {
      const texts = Object.entries(this.inputs).map(([name, input]) => [name, input.value]);
      return { texts: Object.fromEntries(texts), code: this.code.value };
    }

    restore(state) {
      for (const [name, input] of Object.entries(this.inputs)) {
        const text = state?.texts?.[name];
        if (typeof text === "string" && (!input.options || [...input.options].some((one) => one.value === text))) input.value = text;
      }
      if (typeof state?.code === "string") this.open(state.code);
      this.update();
    }

    /** Show the arguments of a run that the build made. */
    take({ code, ...values }) {
      const boxes = this.about.boxes.map((box) => [box.name, numberText(box, values[box.name])]);
      this.restore({ code, texts: { ...values, ...Object.fromEntries(boxes) } });
    }

    /** Put code in the editor. What was there is a starter or one of her versions, so it is not lost. */
    open(code) {
      this.code.value = code;
      this.source = this.code.value;
      this.version = Object.keys(this.versions).find((number) => this.versions[number] === code);
      this.linked = false;
      this.code.dispatchEvent(new Event("input"));
    }

    /** Her first change to a starter makes a new version. Emptying a version removes it. */
    edited() {
      this.source = this.code.value;
      const all = { ...this.versions, ...bookPython.kept(this.id)?.versions }; // Another tab may have added some.
      this.version ??= String(Math.max(0, ...Object.keys(all).map(Number).filter(Boolean)) + 1);
      this.versions = { ...all, [this.version]: this.source };
      if (!this.source.trim()) delete this.versions[this.version];
      this.save(this.versions);
    }

    save(versions = bookPython.kept(this.id)?.versions ?? this.versions) {
      // A link's code stays out of her storage, and in the address, until she edits or runs it.
      const unread = this.linked && !this.version;
      this.unsaved = !unread && !bookPython.keep(this.id, { ...this.state(), versions });
      if (!unread) bookPython.link(this.id, null);
      this.update();
    }

    /** Once she has used Python, a new setting runs at once, if its code is ours or has run before. */
    changed() {
      this.save();
      const known = [...Object.values(this.about.starters), this.ran];
      if (this.ran !== undefined && known.includes(this.code.value)) this.run();
    }

    follow() {
      const state = bookPython.linked(this.id);
      if (!state) return;
      this.restore(state);
      this.linked = !this.version && !Object.values(this.about.starters).includes(this.source);
      this.update();
      this.scrollIntoView({ behavior: "instant" });
    }

    async share() {
      const address = bookPython.link(this.id, this.state());
      const copied = await navigator.clipboard?.writeText(address).then(() => true, () => false);
      this.message.textContent = `${copied ? "Copied. " : ""}The page’s address now holds these settings and this code.`;
    }

    /** A button in the text that shows one of its suggestions. */
    offer(offer) {
      const figure = JSON.parse(offer.dataset.figure);
      this.about.built.push(figure);
      offer.addEventListener("click", () => {
        this.from = offer;
        this.back.hidden = false;
        this.take(figure.run);
        this.changed();
        this.back.focus({ preventScroll: true });
        this.scrollIntoView();
        this.top.scrollIntoView({ block: "nearest" });
      });
    }

    /** The arguments of a run, or null if a box cannot be read. */
    read() {
      const { texts, code } = this.state();
      const faults = [];
      const values = this.about.boxes.map((box) => {
        this.inputs[box.name].removeAttribute("aria-invalid");
        try {
          return [box.name, typedValue(box, texts[box.name].trim())];
        } catch (error) {
          if (!(error instanceof Unclear)) throw error;
          this.inputs[box.name].setAttribute("aria-invalid", "true");
          const [low, high] = box.typed.map((end) => numberText(box, end));
          faults.push(`“${box.label}” takes ${box.style === "d" ? "whole " : ""}numbers from ${low} to ${high}. ${error.message}`);
        }
      });
      const notes = [
        ...faults,
        this.linked && "This code came with the link. Read it before you press Run.",
        this.unsaved && "This browser will not keep your code, so copy a link before you leave.",
      ];
      this.message.textContent = notes.filter(Boolean).join(" ");
      return faults.length ? null : { ...texts, ...Object.fromEntries(values), code };
    }

    // ---- Running and drawing

    async run() {
      const run = this.read();
      if (!run || (this.running && keyOf(this.running) === keyOf(run))) return;
      [this.running, this.ran, this.linked] = [run, run.code, false];
      if (!this.version && !Object.values(this.about.starters).includes(run.code)) this.edited();
      this.save();
      const show = (frame, origin) => {
        this.figure = { run, frame, origin };
        this.draw();
      };
      const onPartial = (frame) => show(frame, "partial");
      const frame = await bookPython.run(this.about.target, run, { status: this.status, onPartial });
      if (this.running !== run) return;
      this.running = null;
      if (this.status.dataset.state === "unavailable") this.ran = undefined;
      if (frame) show(frame, "browser");
    }

    /** Bring the buttons and the figure up to date with the boxes and the editor. */
    update() {
      const versions = Object.entries(this.versions).map(([number, code]) => [`Your version ${number}`, code]);
      const pieces = [...Object.entries(this.about.starters), ...versions];
      const names = pieces.map(([name]) => name).join();
      if (names !== this.names) {
        this.names = names;
        const pick = (name) => () => (this.open(this.codes[name]), this.changed());
        this.pieces.replaceChildren(element("span", {}, this.about.editor), ...pieces.map(([name]) => button(name, pick(name))));
      }
      this.codes = Object.fromEntries(pieces);
      for (const one of this.pieces.querySelectorAll("button")) {
        one.setAttribute("aria-pressed", this.codes[one.textContent] === this.code.value);
      }
      this.key = keyOf(this.read());
      if (this.key !== keyOf(this.figure.run)) this.figure = this.about.built.find(({ run }) => keyOf(run) === this.key) ?? this.figure;
      this.draw();
    }

    draw() {
      const { run, frame, origin = "build" } = this.figure;
      this.dataset.origin = this.key === keyOf(run) ? origin : "stale";
      this.origin.textContent = ORIGINS[this.dataset.origin];
      const width = this.top.clientWidth;
      if (frame === this.frame && width === this.drawn) return;
      [this.frame, this.drawn] = [frame, width];
      const picture = (panel, across, height) => element(
        "div",
        {},
        element("div", { class: "heading" }, panel.title),
        element("div", { class: "plot" }, plot(panel, Math.max(across, 240), height)),
        element("div", { class: "key" }, ...panel.series.filter((one) => one.label).reverse().map(keyEntry)),
      );
      // Panels stand two to a row where they fit. Of an odd number, the first has a row to itself.
      const lead = frame.panels.length % 2;
      const half = width >= 560 ? Math.floor(width / 2) - 1 : width;
      const pairs = frame.panels.slice(lead).map((panel) => picture(panel, half, lead ? 230 : 270));
      this.top.replaceChildren(...(lead ? [picture(frame.panels[0], width, width >= 560 ? 290 : 250)] : pairs));
      this.bottom.replaceChildren(...(lead ? pairs : []));
      this.readouts.replaceChildren(...frame.readouts.map(readout));
      this.verdict.textContent = frame.verdict;
    }
  }

  customElements.define("live-panel", LivePanel);
})();
