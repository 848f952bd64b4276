// Python in the page. Nothing is loaded until the first call of `run`.
window.bookPython = (() => {
  const { src: HERE, dataset: { runtime: RUNTIME } } = document.currentScript;
  const STAGES = ["Loading Python, about 20 MB the first time…", "Loading NumPy and mpmath…"];
  const GRACE = 400; // Milliseconds in which a cancelled call may end before its worker is ended.

  function element(tag, properties, ...children) {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children);
    return made;
  }

  /** The style of a page does not reach into a shadow root, so give that its own. */
  function style(inside) {
    const root = inside.getRootNode();
    if (root instanceof ShadowRoot && !root.querySelector("link.python")) {
      root.append(element("link", { className: "python", rel: "stylesheet", href: new URL("python.css", HERE) }));
    }
  }

  /** Why Python cannot run here, or "". */
  function obstacle() {
    if (!RUNTIME) {
      return "This copy of the book was built without Python for its pages, which the build fetches with npm. "
        + "Install npm, and run “make book” again with a network connection.";
    }
    if (location.protocol !== "file:") return "";
    return "Browsers do not let a page that was opened from a file run Python. Serve the site with “make serve”, "
      + "or with “python -m http.server --bind 127.0.0.1” in the site’s folder, and open http://127.0.0.1:8000.";
  }

  /** What one call shows in its status element. All of it is text, and never markup. */
  class Status {
    constructor(box, stop) {
      this.box = box;
      this.opener = box.getRootNode().activeElement;
      this.bar = element("progress", { ariaLabel: "Progress" });
      this.words = element("span", { role: "status" });
      this.stop = element("button", { type: "button", onclick: stop }, "Stop");
      this.line = element("div", { className: "python-progress" }, this.bar, this.words, this.stop);
      this.printed = element("pre", { className: "python-printed", tabIndex: 0, ariaLabel: "What the code printed" });
      box.classList.add("python-status");
      box.dataset.state = "running";
      box.replaceChildren(this.line);
      style(box);
    }

    say(words) {
      this.words.textContent = words;
    }

    print(text) {
      if (!this.printed.parentNode) this.box.append(this.printed);
      this.printed.append(text);
    }

    end(state, { message, line, text } = {}) {
      if (this.stop.matches(":focus")) this.opener?.focus();
      this.line.remove();
      this.box.dataset.state = state;
      if (!message) return;
      const note = element("div", { className: `python-${state}`, role: "alert" });
      if (line) note.append(`Line ${line} of your code: `, element("code", {}, text), "\n");
      note.append(message);
      this.box.append(note);
    }
  }

  // One worker serves the page's calls in turn. `current` is the call that it is working on.
  let worker, stage, current, deadline;
  let waiting = [];

  function settle(call, result, state, fault) {
    if (call.settled) return;
    call.settled = true;
    call.status.end(state, fault);
    call.resolve(result);
  }

  function discardWorker() {
    clearTimeout(deadline);
    worker?.terminate();
    worker = current = undefined;
  }

  function crashed(reason) {
    const loaded = stage === STAGES.length;
    const message = loaded
      ? `Python stopped, perhaps for want of memory. It will start afresh on the next run. (${reason})`
      : `Python could not be loaded. Check your connection, and try again. (${reason})`;
    for (const call of loaded ? [current] : waiting.splice(0)) if (call) settle(call, null, "error", { message });
    discardWorker();
    advance();
  }

  function receive({ data }) {
    if ("crashed" in data) return crashed(data.crashed);
    if ("stage" in data || data.ready) stage = data.stage ?? STAGES.length;
    else if ("printed" in data) return current.settled || current.status.print(data.printed);
    else if ("partial" in data) return current.settled || current.onPartial?.(data.partial);
    else {
      clearTimeout(deadline);
      settle(current, data.result ?? null, data.error ? "error" : "done", data.error);
      current = undefined;
    }
    advance();
  }

  function advance() {
    if (!waiting.length) return;
    if (!worker) {
      const address = new URL(`python-worker.js?${new URLSearchParams({ runtime: RUNTIME })}`, HERE);
      worker = new Worker(address, { type: "module" });
      worker.onmessage = (event) => event.target === worker && receive(event);
      worker.onerror = (event) => crashed(event.message ?? "its script did not load");
      stage = 0;
    }
    if (stage === STAGES.length && !current) {
      current = waiting.shift();
      current.status.say("Running…");
      worker.postMessage({ target: current.target, args: current.args });
    }
    for (const call of waiting) call.status.say(STAGES[stage] ?? "Waiting for an earlier run to end…");
  }

  /** A generator stops at its next value. Anything else can be stopped only by ending the worker. */
  function cancel(call, fault) {
    if (call.settled) return;
    settle(call, null, "stopped", fault);
    waiting = waiting.filter((other) => other !== call);
    if (call !== current) return;
    worker.postMessage({ cancel: true });
    deadline = setTimeout(() => (discardWorker(), advance()), GRACE);
  }

  /** Call "module:function" with `args` as keywords. Resolves to its result, or to null if it fails
   *  or is stopped, as `status` then explains. A new call replaces any with the same `status`. */
  function run(target, args = {}, { status = element("div"), onPartial } = {}) {
    for (const call of [current, ...waiting]) if (call?.status.box === status) cancel(call);
    return new Promise((resolve) => {
      const call = { target, args: JSON.stringify(args), onPartial, resolve };
      call.status = new Status(status, () => {
        cancel(call, { message: "Stopped." });
        if (stage < STAGES.length && !waiting.length) discardWorker(); // This ends the download too.
      });
      if (obstacle()) return settle(call, null, "unavailable", { message: obstacle() });
      waiting.push(call);
      advance();
    });
  }

  /** Make a textarea fit for code. Enter keeps the indentation. Tab and Shift+Tab change it, but
   *  only once she has typed or clicked there, and not after Escape, so the keyboard is never trapped. */
  function editor(area) {
    const typing = { spellcheck: "false", autocapitalize: "off", autocorrect: "off", autocomplete: "off", wrap: "off" };
    for (const [name, value] of Object.entries(typing)) area.setAttribute(name, value);
    area.setAttribute("aria-description", "While you edit, Tab indents. Press Escape and then Tab to leave.");
    area.classList.add("python-editor");
    style(area);
    let editing = false;
    const grow = () => (area.rows = Math.min(Math.max(area.value.split("\n").length + 1, 3), 30));
    // Unlike setting the value, this command keeps the history for Undo.
    const type = (text) => document.execCommand(text ? "insertText" : "delete", false, text);
    const lineStart = () => area.value.slice(0, area.selectionStart).lastIndexOf("\n") + 1;

    function indent(outwards) {
      const { selectionStart: from, selectionEnd: to, value } = area;
      if (from === to && !outwards) return type("    ");
      const start = lineStart();
      const end = `${value}\n`.indexOf("\n", Math.max(from, to - 1));
      const before = value.slice(start, end);
      const after = outwards ? before.replace(/^( {1,4}|\t)/gm, "") : before.replace(/^/gm, "    ");
      if (after === before) return;
      area.setSelectionRange(start, end);
      type(after);
      const caret = Math.max(start, from + after.length - before.length);
      area.setSelectionRange(...(from === to ? [caret, caret] : [start, start + after.length]));
    }

    area.addEventListener("keydown", (event) => {
      if (event.key === "Escape") editing = false;
      if (event.key !== "Tab" || !editing || event.ctrlKey || event.altKey || event.metaKey) return;
      event.preventDefault();
      indent(event.shiftKey);
    });
    // A phone's keyboard does not say which key was pressed, but does say what it will insert.
    area.addEventListener("beforeinput", (event) => {
      if (event.inputType !== "insertLineBreak") return;
      const line = area.value.slice(lineStart(), area.selectionStart);
      const margin = /^[ \t]*/.exec(line)[0] + (/^[^#]*:\s*$/.test(line) ? "    " : "");
      if (!margin) return;
      event.preventDefault();
      type(`\n${margin}`);
    });
    area.addEventListener("input", () => ((editing = true), grow()));
    area.addEventListener("pointerup", () => (editing = true));
    area.addEventListener("focus", grow);
    area.addEventListener("blur", () => (editing = false));
    grow();
    return area;
  }

  // What the browser keeps is a stored format, which every later release must open. Version 1 is the
  // JSON {version: 1, value: VALUE}, under PREFIX and the key. A link holds the same JSON.
  const PREFIX = "ranking-under-uncertainty/python/";
  const VERSION = 1;
  const pack = (value) => JSON.stringify({ version: VERSION, value });

  function unpack(read) {
    try {
      const saved = JSON.parse(read());
      return saved.version === VERSION ? saved.value ?? null : null;
    } catch {
      return null;
    }
  }

  /** Keep a value, or forget it if it is null. Returns whether it will survive a reload.
   *  What a later release stored is left as it is. */
  function keep(key, value) {
    try {
      if (/^\{"version":(\d+)/.exec(localStorage.getItem(PREFIX + key))?.[1] > VERSION) return false;
      if (value == null) localStorage.removeItem(PREFIX + key);
      else localStorage.setItem(PREFIX + key, pack(value));
      return true;
    } catch {
      return false;
    }
  }
  const kept = (key) => unpack(() => localStorage.getItem(PREFIX + key));

  // A link's state follows the #, which a browser sends to no server.
  const states = () => new URLSearchParams(location.hash.includes("=") ? location.hash.slice(1) : "");

  /** Write a value into the page's address, or take it out if it is null. Returns the address. */
  function link(key, value) {
    const all = states();
    if (value == null && !all.has(key)) return location.href;
    if (value == null) all.delete(key);
    else all.set(key, pack(value));
    history.replaceState(history.state, "", Object.assign(new URL(location), { hash: all }));
    return location.href;
  }
  const linked = (key) => unpack(() => states().get(key));

  return { run, editor, keep, kept, link, linked, element };
})();
