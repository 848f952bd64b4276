format: jb-book
root: book/index
parts:
  - caption: "I. How far noise moves a ranking"
    numbered: 1
    chapters:
      - file: book/measures
      - file: book/tau-mean
      - file: book/tau-variance
      - file: book/overlap-counting
      - file: book/saddle-point
      - file: book/simulations
      - file: book/gene-lists
  - caption: "II. Combining feature rankings"
    numbered: 1
    chapters:
      - file: book/intersection-laws
      - file: book/experiment
      - file: book/counting-relevant
  - caption: "III. The open questions"
    numbered: 1
    chapters:
      - file: book/exact-law
      - file: book/asymptotics
      - file: book/other-distributions
      - file: book/replicates
      - file: book/correlated-noise
      - file: book/pairs
      - file: book/other-measures
      - file: book/batting
  - caption: "IV. Real data, and yours"
    numbered: 1
    chapters:
      - file: book/real-data
      - file: book/your-data
  - caption: Appendices
    chapters:
      - file: book/ledger
      - file: book/errata
      - file: book/notation
      - file: book/instructors
      - file: book/api
      - file: book/bibliography
