// Load the forms that check a formula, when one is first wanted, so that reading costs nothing.
window.bookCheck = (() => {
  const HERE = document.currentScript.src;
  const loaded = new Map();

  // Modules would be neater, but a page that was opened from a file cannot import them.
  function loadOne(name) {
    if (!loaded.has(name)) {
      const address = new URL(name, HERE);
      const tag = name.endsWith(".css")
        ? bookPython.element("link", { rel: "stylesheet", href: address })
        : bookPython.element("script", { src: address, async: false });
      loaded.set(name, new Promise((onload, reject) => {
        const onerror = () => (loaded.delete(name), reject(new Error(`${name} did not load`)));
        document.head.append(Object.assign(tag, { onload, onerror }));
      }));
    }
    return loaded.get(name);
  }

  /** Load the parts that the forms share, which are then in `bookCheck`, and any `others`. */
  const load = (...others) => Promise.all(["check.css", "typed-numbers.js", "check-parts.js", ...others].map(loadOne));

  /** Let the mark under a display open "Check it yourself". The panel is made at the first click. */
  function offerPanel(mark) {
    const { chapter, step } = mark.dataset;
    const numbered = mark.matches("p");
    // A label outlasts a change in the order of the displays.
    const key = `${chapter}/${numbered ? mark.previousElementSibling.id.replace("equation-", "") : step}`;
    const opener = numbered ? bookPython.element("button", { type: "button" }, "Check it yourself") : mark;
    if (numbered) mark.append(opener);
    else opener.title = opener.ariaLabel = `${mark.title} Check it yourself.`;
    Object.assign(opener, { role: numbered ? null : "button", ariaExpanded: "false" }).classList.add("check-opener");
    let panel;

    function close() {
      panel.node.querySelector(".python-progress button")?.click(); // Stop, which is about to be hidden.
      panel.node.hidden = true;
      opener.ariaExpanded = "false";
      opener.focus();
    }

    async function open() {
      await load("check-equation.js", `displays/${chapter}.js`);
      panel ??= bookCheck.panel(mark, key, close);
      panel.node.hidden = false;
      opener.ariaExpanded = "true";
    }

    opener.addEventListener("click", async (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return; // A small mark is also a link.
      event.preventDefault();
      if (opener.ariaExpanded === "true") return close();
      const isNew = !panel;
      await open();
      panel.node.scrollIntoView({ block: "nearest" });
      if (isNew) panel.check();
    });
    if (!numbered) opener.addEventListener("keydown", (event) => event.key === " " && (event.preventDefault(), opener.click()));

    // A link fills the panel, and leaves it to her to start Python.
    return async () => {
      const linked = bookPython.linked(key);
      if (!linked) return;
      await open();
      panel.fill(linked);
      bookCheck.bringIntoView(panel.node);
    };
  }

  const followers = [...document.querySelectorAll("[data-chapter][data-step]")].map(offerPanel);
  const followLinks = () => followers.forEach((follow) => follow());
  followLinks();
  addEventListener("hashchange", followLinks);
  if (document.querySelector(".formula-form")) load("check-formulas.js");
  return { load, displays: {} };
})();
