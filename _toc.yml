format: jb-book
root: book/index
parts:
  - caption: "I. Foundations"
    numbered: 1
    chapters:
      - file: book/measures
      - file: book/tau-mean
      - file: book/primer
  - caption: "II. What to report"
    numbered: 1
    chapters:
      - file: book/rank-intervals
      - file: book/best-list
      - file: book/number-one
      - file: book/leaderboards
      - file: book/batting
  - caption: "III. How far noise moves a ranking"
    numbered: 1
    chapters:
      - file: book/tau-variance
      - file: book/overlap-counting
      - file: book/exact-law
      - file: book/saddle-point
      - file: book/simulations
      - file: book/gene-lists
  - caption: "IV. Beyond the first paper's assumptions"
    numbered: 1
    chapters:
      - file: book/asymptotics
      - file: book/other-distributions
      - file: book/replicates
      - file: book/correlated-noise
      - file: book/pairs
      - file: book/other-measures
  - caption: "V. What two rankings tell us"
    numbered: 1
    chapters:
      - file: book/intersection-laws
      - file: book/experiment
      - file: book/counting-relevant
      - file: book/published-lists
  - caption: "VI. Planning a study"
    numbered: 1
    chapters:
      - file: book/real-data
      - file: book/designs
      - file: book/your-data
  - caption: "VII. Conclusions"
    numbered: 1
    chapters:
      - file: book/conclusions
  - caption: "Live experiments"
    chapters:
      - file: book/live-simulation
      - file: book/live-experiment
  - caption: "Appendices"
    chapters:
      - file: book/papers
      - file: book/your-table
      - file: book/your-derivation
      - file: book/running
      - file: book/explorers
      - file: book/glossary
      - file: book/notation
      - file: book/errata
      - file: book/methods-ranks
      - file: book/methods-counts
      - file: book/methods-lists
      - file: book/methods-plans
      - file: book/ledger
      - file: book/instructors
      - file: book/api
      - file: book/bibliography
  - caption: "Manual of the library"
    chapters:
      - file: docs/ranks
      - file: docs/tables
      - file: docs/planning
      - file: docs/files
      - file: docs/counting
      - file: docs/lists
      - file: docs/reports
      - file: docs/performance
