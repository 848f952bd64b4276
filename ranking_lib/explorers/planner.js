// The planner's numbers at any typed setting, from the polynomials that _planner.py fits.
((scripts) => {
  scripts["explorer-planner"] = ([signal, genes, list, target, probability, against], data) => {
    const k = typeof list === "number" ? list : Math.round(genes / 100);
    const text = (count) => count.toLocaleString("en");
    const shown = { length: `${text(k)} genes`, target: [target, target] };
    if (k > data.shares[1] * genes) {
      const empty = { n: [], mean: [], reached: [], answer: [], limits: [4, 1e5] };
      return { ...shown, ...empty, needed: "K must be at most half of N" };
    }

    // A Chebyshev series in the logarithm of `value`, which runs over `range`.
    const series = (coefficients, value, [low, high]) => {
      const x = Math.max(-1, Math.min(1, (2 * Math.log(value / low)) / Math.log(high / low) - 1));
      return coefficients.reduce((sum, c, degree) => sum + c * Math.cos(degree * Math.acos(x)), 0);
    };
    const [mean, spread] = data.surfaces[against].map((surface) => {
      const coefficients = surface.map((row) => series(row, k / genes, data.shares));
      return (n) => series(coefficients, 1 / (signal * Math.sqrt(n - 3)), data.ratios);
    });
    const z = gaussianQuantile(probability);
    const reached = (n) => mean(n) - (z * spread(n)) / Math.sqrt(k);

    const most = Math.floor(3 + (signal * data.ratios[0]) ** -2);
    let [fails, holds] = [3, most];
    while (holds - fails > 1) {
      const n = Math.floor((fails + holds) / 2);
      [fails, holds] = reached(n) >= target ? [fails, n] : [n, holds];
    }
    const found = reached(holds) >= target;
    const limits = [4, Math.min(most, 10 ** Math.max(5, Math.ceil(Math.log10(2 * holds))))];
    const n = Array.from({ length: 61 }, (_, i) => 4 * (limits[1] / 4) ** (i / 60));
    const clipped = (f) => Math.max(0, Math.min(1, f));
    Object.assign(shown, { limits, n, mean: n.map(mean).map(clipped) });
    // The library's own rule: the number shared has too few likely values to be taken as Gaussian.
    if (spread(holds) * Math.sqrt(k) < data.leastSpread) {
      return { ...shown, reached: n.map(() => null), answer: [], needed: "K is too small to say" };
    }
    return {
      ...shown,
      reached: n.map(reached).map(clipped),
      answer: found ? [holds] : [],
      needed: `${found ? "" : "over "}${text(holds)} samples`,
    };
  };

  // Newton's method on Φ(z) = 1/2 + φ(z) (z + z³/3 + z⁵/15 + ...).
  function gaussianQuantile(probability) {
    let z = 0;
    for (let step = 0; step < 30; step++) {
      let sum = 0;
      for (let i = 1, term = z; i < 200; i += 2, term *= (z * z) / i) sum += term;
      z += (probability - 0.5) * Math.sqrt(2 * Math.PI) * Math.exp((z * z) / 2) - sum;
    }
    return z;
  }
})((globalThis.rankingExplorerScripts ??= {}));
