title: Ranking Under Uncertainty
author: The Ranking Under Uncertainty authors
bibtex_bibfiles: [book/references.bib]

# Every file in book/ is read, so one that is missing from _toc.yml fails the build.
only_build_toc_files: false
exclude_patterns: [".*", build, notebooks, tests]

# Inline execution runs each chapter afresh as it is read, which {eval} needs.
execute:
  execute_notebooks: inline
  eval_regex: "(?s).+"
  run_in_temp: true
  allow_errors: false
  show_tb: true
  stderr_output: error
  timeout: 600

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath]

latex:
  use_jupyterbook_latex: false

sphinx:
  extra_extensions:
    - sphinx_exercise
    - sphinx.ext.autodoc
    - sphinx.ext.napoleon
    - sphinx-mathjax-offline
  local_extensions:
    tools.extension: .
  recursive_update: true
  config:
    project: Ranking Under Uncertainty
    language: en
    include_patterns: ["book/*.md"]
    bibtex_reference_style: author_year
    bibtex_default_style: plain
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: []
