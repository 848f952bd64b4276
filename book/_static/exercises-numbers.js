// Read a number as a student types it: 0.32, 0,32, 32%, 1/3, ½, 3.2e-1, 3.2 × 10⁻¹ or x ≈ 0.32.
window.exerciseNumber = (() => {
  const { Unclear, read, decimalMark, isPercentage } = typedNumbers;
  const RAISED = /[⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+/;
  const POWER_OF_TEN = /^(?:(.+?)\s*(?:[x×*·]|\\times|\\cdot)\s*)?10\s*(?:\^|\*\*)\s*[({]?([-+]?\d+)[)}]?$/i;

  function decimal(text, count) {
    try {
      return read(text, decimalMark([{ text, count }]));
    } catch (error) {
      if (error instanceof Unclear) error.message += " Type the one that you mean.";
      throw error;
    }
  }

  /** The `value` of a text, and whether it was `plain`. A `count` may well have thousands in it. */
  return (typed, count) => {
    let text = typed.trim().replace(/^\$(.*)\$$/, "$1").replace(/^[^=≈\d]*[=≈]|^(about|~)/i, "").replace(/(?<=[\d%])\.$/, "").trim();
    const percentage = isPercentage(text);
    text = text.replace(/\s*\\?[%％]$/, "").replace(RAISED, (power) => `^${power.normalize("NFKC")}`);
    if (/^[-−]?[¼-¾⅐-⅞]$/.test(text)) text = text.normalize("NFKC");
    text = text.replace(/[−–]/g, "-").replace(/^([-+])\s+/, "$1").replace(/^(-?)\\[dt]?frac\{(.+)\}\{(.+)\}$/, "$1$2/$3");
    const power = POWER_OF_TEN.exec(text);
    const sides = text.split(/[/⁄÷]/);
    let value;
    if (power) value = Number(`${decimal(power[1] ?? "1", false)}e${power[2]}`);
    else if (sides.length === 2) value = decimal(sides[0], true) / decimal(sides[1], true);
    else value = decimal(text, count && !percentage);
    if (!Number.isFinite(value) || sides.some(isPercentage)) {
      throw new Unclear("That is not one number. Work it out, leave out any words, and type it like 0.25, 25%, 1/4 or 2.5e-1.");
    }
    return { value: percentage ? value / 100 : value, plain: /^-?\d*\.?\d+$/.test(typed.trim()) };
  };
})();
