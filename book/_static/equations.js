// Open a fold, such as a table of checks or a solution. Any other element is left alone.
function unfold(box) {
  if (box.matches("details")) box.open = true;
  if (box.matches(".toggle-hidden")) box.querySelector(".admonition-title").click();
}

// Unfold whatever hides an element, and go there.
async function reveal(target) {
  for (let box = target.parentElement; box; box = box.parentElement) unfold(box);
  await fitted(); // Typesetting and fitting move everything below them.
  target.scrollIntoView({ behavior: "instant" });
}

// Whether the reader came by Back, Forward or Reload, and so expects the place that she left.
const hasReturned = () => /back_forward|reload/.test(performance.getEntriesByType("navigation")[0]?.type);

function revealTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (target?.matches("details.checks *, div.math")) reveal(target);
}
addEventListener("load", () => hasReturned() || revealTarget());
addEventListener("hashchange", revealTarget);
