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

  if (document.querySelector(".formula-form")) load("check-formulas.js");
  return { load };
})();
