// What the theme lacks: figures that enlarge, drawers that close, light paper, and keeping one's place.
(() => {
  const root = document.documentElement;

  function enlarge(image) {
    const view = document.createElement("dialog");
    view.className = "enlarged";
    view.innerHTML = "<button>Close</button>";
    view.append(Object.assign(new Image(), { src: image.src, alt: image.alt }));
    view.addEventListener("click", () => view.close());
    view.addEventListener("close", () => view.remove());
    document.body.append(view);
    view.showModal();
  }

  for (const image of document.querySelectorAll(".bd-article figure img")) {
    const button = Object.assign(document.createElement("button"), { className: "enlarge" });
    image.replaceWith(button);
    button.append(image, Object.assign(document.createElement("span"), { textContent: "Enlarge" }));
    button.addEventListener("click", () => enlarge(image));
  }

  // On a phone both lists of contents are dialogs, which would cover the place they lead to.
  for (const drawer of document.querySelectorAll("dialog[id$='sidebar-modal']")) {
    drawer.addEventListener("click", (click) => click.target.closest("a") && drawer.close());
  }

  let screenTheme;
  addEventListener("beforeprint", () => {
    screenTheme ??= root.dataset.theme;
    root.dataset.theme = "light";
  });
  addEventListener("afterprint", () => {
    root.dataset.theme = screenTheme;
    screenTheme = undefined;
  });

  // The theme restores the contents to where they last were, wherever the current chapter is.
  function showCurrentChapter() {
    const link = document.querySelector(".bd-docs-nav a.current");
    const list = link?.closest("dialog, .bd-sidebar-primary");
    if (!list) return;
    const [{ top, bottom }, box] = [link, list].map((one) => one.getBoundingClientRect());
    const [from, to] = [Math.max(box.top, 0), Math.min(box.bottom, innerHeight)];
    if (top < from || bottom > to) list.scrollBy({ top: top - (from + to) / 2, behavior: "instant" });
  }
  addEventListener("load", showCurrentChapter);
  const contents = document.getElementById("pst-primary-sidebar-modal");
  if (contents) new MutationObserver(showCurrentChapter).observe(contents, { attributeFilter: ["open"] });

  // Back and Reload find the same folds open, and the same place. The key names the format's version.
  const KEY = `book-folds-1:${location.pathname}`;
  const folds = [...document.querySelectorAll("article :is(details, .admonition.dropdown)")];
  const isOpen = (fold) => fold.open ?? !fold.matches(".toggle-hidden");
  function ifAllowed(useStorage) {
    try {
      return useStorage();
    } catch {
      return null; // The browser stores nothing, so the page opens folded.
    }
  }
  addEventListener("pagehide", () => {
    ifAllowed(() => sessionStorage.setItem(KEY, JSON.stringify({ open: folds.map(isOpen), top: scrollY })));
  });
  addEventListener("load", async () => {
    const { open, top } = (hasReturned() && ifAllowed(() => JSON.parse(sessionStorage.getItem(KEY)))) || {};
    if (open?.length !== folds.length) return;
    folds.filter((_, place) => open[place]).forEach(unfold);
    await fitted();
    scrollTo({ top, behavior: "instant" });
  });
})();
