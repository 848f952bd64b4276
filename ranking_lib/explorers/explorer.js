// Draws an explorer. Its numbers were computed in Python: this file looks them up and plots them.
(() => {
  if (customElements.get("ranking-explorer")) return;

  const { Unclear, read, decimalMark, isPercentage } = typedNumbers;
  const SVG_TAGS = new Set(["svg", "g", "path", "text", "tspan"]);

  function element(tag, attributes = {}, ...children) {
    const node = SVG_TAGS.has(tag)
      ? document.createElementNS("http://www.w3.org/2000/svg", tag)
      : document.createElement(tag);
    for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
    node.append(...children);
    return node;
  }

  // "σ_q" is written with a subscript.
  const written = (text, sub = (piece) => element("sub", {}, piece)) =>
    text.split(/_([a-z0-9]+)/).map((piece, i) => (i % 2 ? sub(piece) : piece));
  const svgText = (attributes, text) =>
    element("text", attributes, ...written(text, (piece) =>
      element("tspan", { "baseline-shift": "sub", "font-size": "0.8em" }, piece)));

  // The figure with each grid, and each computed part, replaced by its value at this setting.
  function pick(part, setting, computed) {
    if (part === null || typeof part !== "object") return part;
    const inner = (item) => pick(item, setting, computed);
    if (Array.isArray(part)) return part.map(inner);
    if (part.by) return inner(part.by.reduce((rest, i) => rest[setting[i]], part.values));
    if (part.computed) return computed[part.computed];
    return Object.fromEntries(Object.entries(part).map(([key, item]) => [key, inner(item)]));
  }

  // A control's text as it stands in an address: "5,000" is 5000, and "the truth" is the-truth.
  const token = (text) => text.replace(/[,%]/g, "").replace(/[^\w.-]+|_/g, "-");

  const unit = (control) => (control.style.endsWith("%") ? 100 : 1);
  const numberText = (control, value) =>
    (value * unit(control)).toLocaleString("en", { maximumFractionDigits: 8 }) + (unit(control) > 1 ? "%" : "");

  const isCount = (control) => /d$|\.0f$/.test(control.style);

  // The value that a text gives to a control with a box. An address has its own decimal `mark`.
  function typedValue(control, text, mark) {
    const count = isCount(control);
    const number = read(text, mark ?? decimalMark([{ text, count }]));
    const value = +(number / unit(control)).toPrecision(12);
    if (isNaN(value)) throw new Unclear(text ? "That is not a number." : "The box was empty.");
    if (isPercentage(text) && unit(control) === 1) throw new Unclear("This box takes no percentage.");
    const meant = `That is ${numberText(control, value)}.`;
    if (count && value % 1) throw new Unclear(meant);
    if (value < control.typed[0] || value > control.typed[1]) throw new Unclear(unit(control) > 1 ? meant : "");
    return value;
  }

  // The stop that a text names. A typed number within the control's range becomes a new stop.
  function stopOf(control, text, mark) {
    const { texts, values, typed } = control;
    if (texts.includes(text)) return texts.indexOf(text);
    if (!typed) throw new Unclear();
    const value = typedValue(control, text, mark);
    if (!values.includes(value)) {
      const place = values.filter((other) => !(other > value)).length;
      values.splice(place, 0, value);
      texts.splice(place, 0, numberText(control, value));
    }
    return values.indexOf(value);
  }

  function refusal(control, text, reason) {
    const [low, high] = control.typed?.map((end) => numberText(control, end)) ?? [];
    const range = control.typed && `It takes ${isCount(control) ? "whole " : ""}numbers from ${low} to ${high}.`;
    const rest = [`” cannot be “${text}”, so it has the value shown.`, reason, range];
    return ["“", ...written(control.label), `${rest.filter(Boolean).join(" ")} `];
  }

  function tickText(value) {
    const power = Math.round(Math.log10(value));
    if (!(value > 0) || (power > -4 && power < 6)) return value.toLocaleString("en");
    return "10" + [...String(power)].map((c) => (c === "-" ? "⁻" : "⁰¹²³⁴⁵⁶⁷⁸⁹"[c])).join("");
  }

  // At most about `room` round values, as [value, text].
  function ticks(axis, room) {
    if (axis.ticks) return axis.ticks;
    const [low, high] = axis.log ? axis.limits.map(Math.log10) : axis.limits;
    const rough = (high - low) / room;
    const decade = 10 ** Math.floor(Math.log10(rough));
    let step = decade * [1, 2, 5, 10].find((factor) => factor * decade >= rough);
    if (axis.log) step = Math.max(step, 1);
    const values = [];
    for (let i = Math.ceil(low / step - 1e-9); i * step <= high + 1e-9; i++) {
      values.push(axis.log ? 10 ** (i * step) : i * step + 0);
    }
    return values.map((value) => [value, tickText(value)]);
  }

  // From data to pixels. On a log scale, zero lies far below the plot.
  function scale(axis, from, to) {
    const warp = axis.log ? (v) => Math.log10(Math.max(v, axis.limits[0] * 1e-30)) : (v) => v;
    const [low, high] = axis.limits.map(warp);
    return (v) => +(from + ((warp(v) - low) / (high - low)) * (to - from)).toFixed(1);
  }

  // One series, as SVG. `floor` is the pixel on which bars stand.
  function marks({ kind, color, x, y, top, texts }, X, Y, floor, radius) {
    const points = x.map((v, i) => (v === null || y[i] === null ? null : [X(v), Y(y[i])]));
    const present = points.filter(Boolean);
    const line = points.map((p, i) => (p ? (points[i - 1] ? "L" : "M") + p : "")).join("");
    const path = (d, name = `mark ${kind}`) => element("path", { d, class: name });
    const dots = (r, at = present) =>
      path(at.map(([a, b]) => `M${a - r},${b}a${r},${r} 0 1 0 0,-.01z`).join(""), "dots");
    // A link is named by where it starts, so that it can be followed from one frame to the next.
    const link = (ends) => [path(`M${ends.join("L")}`), dots(radius * 1.2, ends)].map((part, i) => {
      part.dataset.name = `${ends[0]} ${i}`;
      return part;
    });
    const half = 0.4 * (X(x[1]) - X(x[0]));
    const draw = {
      links: () => present.flatMap((end, i) => (i % 2 ? link([present[i - 1], end]) : [])),
      points: () => [dots(radius)],
      marker: () => [dots(5.5)],
      rings: () => [path(dots(5).getAttribute("d"))],
      text: () => points.flatMap((p, i) => (p ? [svgText({ x: p[0], y: p[1] + 4.5, class: "note" }, texts[i])] : [])),
      bars: () => [path(present.map(([a, b]) => `M${a - half},${floor}V${b}h${2 * half}V${floor}z`).join(""))],
      band: () => [path(line + x.map((v, i) => `L${X(v)},${Y(top[i])}`).reverse().join("") + "z")],
    }[kind] ?? (() => [path(line)]);
    // Letters need more contrast than lines, on a light page and on a dark one.
    const ink = kind === "text" ? `color-mix(in srgb, ${color} 70%, currentColor)` : color;
    return element("g", { style: `color:${ink}` }, ...draw());
  }

  function keyEntry({ kind, color, label }) {
    const same = (v) => v;
    const shape = {
      band: { x: [2, 24], y: [12, 12], top: [0, 0] },
      bars: { x: [13, 30], y: [0, null] },
      points: { x: [13], y: [6] },
      marker: { x: [13], y: [6] },
      rings: { x: [13], y: [6] },
    }[kind] ?? { x: [4, 22], y: [6, 6] };
    const swatch = marks({ kind, color, ...shape }, same, same, 12, 3);
    return element("span", {}, element("svg", { width: 26, height: 12 }, swatch), ...written(label));
  }

  const readout = ([label, value]) =>
    element("div", {}, element("dt", {}, ...written(label)), element("dd", {}, value));

  function plot(frame, width, height) {
    const yTicks = ticks(frame.y, 6);
    const longest = Math.max(frame.y.ticks ? 2 : 4, ...yTicks.map(([, text]) => text.length));
    const left = (frame.y.label ? 26 : 8) + 7.4 * longest;
    const [right, top, bottom] = [width - 18, 10, height - 42];
    const [X, Y] = [scale(frame.x, left, right), scale(frame.y, bottom, top)];
    const xTicks = ticks(frame.x, Math.max(5, (right - left) / 70));
    const grid = xTicks.map(([v]) => `M${X(v)},${top}V${bottom}`).join("")
      + yTicks.map(([v]) => `M${left},${Y(v)}H${right}`).join("");
    const box = { x: left, y: top, width: right - left, height: bottom - top };
    const middle = { "text-anchor": "middle", class: "label" };
    return element(
      "svg",
      { viewBox: `0 0 ${width} ${height}`, width, role: "img", "aria-label": frame.title },
      element("path", { class: "grid", d: grid }),
      element("path", { class: "axis", d: `M${left},${top}V${bottom}H${right}` }),
      ...xTicks.map(([v, text]) => svgText({ x: X(v), y: bottom + 16, "text-anchor": "middle" }, text)),
      ...yTicks.map(([v, text]) => svgText({ x: left - 6, y: Y(v) + 4, "text-anchor": "end" }, text)),
      svgText({ ...middle, x: (left + right) / 2, y: height - 7 }, frame.x.label),
      svgText({ ...middle, transform: `translate(12,${(top + bottom) / 2}) rotate(-90)` }, frame.y.label),
      // An inner svg clips the marks to the axes.
      element(
        "svg",
        { ...box, viewBox: Object.values(box).join(" ") },
        ...frame.series.flat().map((series) => marks(series, X, Y, bottom, frame.radius ?? (width < 480 ? 2 : 3))),
      ),
    );
  }

  // The figure and its further panels, two to a row where they fit.
  function plots(frame, width) {
    if (!frame.panels.length) return [plot(frame, width, Math.round(Math.min(340, Math.max(240, 0.48 * width))))];
    const panels = [frame, ...frame.panels.map((panel) => ({ ...panel, title: panel.x.label || panel.y.label }))];
    return panels.map((panel, i) => {
      const paired = width >= 560 && (i % 2 || i + 1 < panels.length);
      return plot(panel, paired ? Math.floor(width / 2) - 1 : width, paired ? 280 : 210);
    });
  }

  // Replace the pictures in `holder`, and let each named mark glide from where it was.
  function show(holder, pictures) {
    const named = () => [...holder.querySelectorAll("[data-name]")];
    const before = new Map(named().map((mark) => [mark.dataset.name, getComputedStyle(mark).d]));
    holder.replaceChildren(...pictures);
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    for (const mark of named()) {
      const d = before.get(mark.dataset.name);
      if (d) mark.animate([{ d }, { d: `path("${mark.getAttribute("d")}")` }], { duration: 250, easing: "ease-out" });
    }
  }

  class RankingExplorer extends HTMLElement {
    connectedCallback() {
      // While a page is being parsed, this runs before the element has its children.
      new ResizeObserver(() => this.shadowRoot ? this.resize() : this.start()).observe(this);
      if (!this.shadowRoot) this.style.display = "block";
    }

    start() {
      const template = this.querySelector("template");
      if (!template) return;
      const { controls, presets, data, ...figure } = JSON.parse(this.dataset.figure);
      this.figure = figure;
      this.controls = controls.map((control) => ({ ...control, start: control.texts[control.start] }));
      this.compute = (values) => globalThis.rankingExplorerScripts?.[this.id]?.(values, data);
      // In a notebook the address is Jupyter's.
      this.ownsAddress = Boolean(this.closest("article")) && !this.closest(".jp-OutputArea");
      this.message = element("p", { class: "message", role: "status" });
      this.recall();
      this.updates = [];
      this.plot = element("div", { class: "plot" });
      this.key = element("div", { class: "key" });
      this.readouts = element("dl", { "aria-live": "polite" });
      const link = element("a", { href: `#${this.id}`, "aria-label": "Link to this explorer" }, "#");
      const frame = element(
        "div",
        { class: "frame", role: "group", "aria-label": `Explorer: ${figure.title}` },
        element("div", { class: "title" }, ...written(figure.title), ...(this.ownsAddress ? [link] : [])),
        element("p", { class: "hint" }, ...written(figure.hint)),
        element("div", { class: "presets" }, ...Object.entries(presets).map((p) => this.preset(...p))),
        element("div", { class: "controls" }, ...this.controls.map((c, i) => (c.slider ? this.slider(c, i) : this.choice(c, i)))),
        this.message,
        this.plot,
        this.key,
        this.readouts,
      );
      // JupyterLab takes arrow keys and the space bar for itself unless they stop here.
      frame.addEventListener("keydown", (event) => event.stopPropagation());
      // Browsers limit how often the address may change, so a drag is saved when it ends.
      for (const done of ["change", "click"]) frame.addEventListener(done, () => this.remember());
      if (this.ownsAddress) addEventListener("popstate", () => (this.recall(), this.draw()));
      this.dataset.lmSuppressShortcuts = "true";
      requestAnimationFrame(() => {
        if (this.shadowRoot) return;
        this.attachShadow({ mode: "open" }).append(template.content.cloneNode(true), frame);
        this.draw();
        if (location.hash === `#${this.id}`) this.scrollIntoView({ behavior: "instant" });
      });
    }

    saved() {
      return new URLSearchParams(location.search).get(this.id);
    }

    // Take the setting from the address. An unknown value gives way to the start, with a message.
    recall() {
      const saved = this.saved()?.split("_") ?? [];
      this.setting = this.controls.map((control) => control.texts.indexOf(control.start));
      const named = (control, part) => control.texts.find((text) => token(text) === token(part)) ?? part;
      this.take(saved.slice(0, this.controls.length).map((part, i) => [i, named(this.controls[i], part)]), ".");
    }

    remember() {
      const joined = (texts) => texts.map(token).join("_");
      const setting = joined(this.controls.map((control, i) => control.texts[this.setting[i]]));
      if (!this.ownsAddress || setting === (this.saved() ?? joined(this.controls.map((c) => c.start)))) return;
      const address = new URL(location);
      address.searchParams.set(this.id, setting);
      address.hash = this.id;
      history.replaceState(history.state, "", address);
    }

    resize() {
      if (this.plot.clientWidth !== this.width) requestAnimationFrame(() => this.draw());
    }

    // Each change is a control's number and the text of its new value.
    take(changes, mark) {
      this.message.replaceChildren();
      for (const [i, text] of changes) {
        try {
          this.setting[i] = stopOf(this.controls[i], text, mark);
        } catch (error) {
          if (!(error instanceof Unclear)) throw error;
          this.message.append(...refusal(this.controls[i], text, error.message));
        }
      }
    }

    set(changes) {
      this.take(changes);
      this.draw();
    }

    slider({ label, texts, typed }, control) {
      const input = element("input", { type: "range", min: 0, "aria-label": label });
      const shown = typed
        ? element("input", { class: "value", inputmode: "decimal", "aria-label": `${label}, typed` })
        : element("output", { class: "value" });
      input.addEventListener("input", () => this.set([[control, texts[input.value]]]));
      shown.addEventListener("change", () => this.set([[control, shown.value.trim()]]));
      this.updates.push(() => {
        input.max = texts.length - 1;
        input.value = this.setting[control];
        shown.value = texts[input.value];
        input.setAttribute("aria-valuetext", shown.value);
      });
      const heading = element("span", {}, element("span", {}, ...written(label)), shown);
      return element("div", { class: "slider" }, heading, input);
    }

    choice({ label, texts }, control) {
      const options = texts.map((text, index) => {
        const input = element("input", { type: "radio", name: control });
        input.addEventListener("change", () => this.set([[control, text]]));
        this.updates.push(() => (input.checked = this.setting[control] === index));
        return element("label", {}, input, text);
      });
      return element("fieldset", {}, element("legend", {}, ...written(label)), ...options);
    }

    preset(name, changes) {
      const button = element("button", { type: "button" }, name);
      button.addEventListener("click", () => this.set(changes));
      this.updates.push(() =>
        button.setAttribute("aria-pressed", changes.every(([c, text]) => this.controls[c].texts[this.setting[c]] === text)));
      return button;
    }

    draw() {
      const values = this.controls.map((control, i) => control.values[this.setting[i]]);
      this.frame = pick(this.figure, this.setting, this.compute(values));
      this.width = this.plot.clientWidth;
      for (const update of this.updates) update();
      show(this.plot, plots(this.frame, Math.max(this.width, 240)));
      const series = [this.frame, ...this.frame.panels].flatMap((panel) => panel.series.flat());
      this.key.replaceChildren(...series.filter((s) => s.label).map(keyEntry));
      this.readouts.replaceChildren(...this.frame.readouts.map(readout));
    }
  }

  // The book's live experiments draw their figures and read their boxes in the same way.
  globalThis.explorerParts = { element, plot, keyEntry, readout, typedValue, numberText, Unclear };
  customElements.define("ranking-explorer", RankingExplorer);
})();
