title: Ranking Under Uncertainty
author: The Ranking Under Uncertainty authors
bibtex_bibfiles: [book/references.bib]

# Every page in book/ and docs/ is read, so one that is missing from _toc.yml fails the build.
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
  latex_engine: xelatex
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
    include_patterns: ["book/*.md", "docs/*.md"]
    myst_heading_anchors: 3  # The manual links to its headings as GitHub does.
    bibtex_reference_style: round_author_year
    bibtex_default_style: by_author
    exercise_style: solution_follow_exercise  # A link in the title would stop it unfolding.
    nb_render_markdown_format: myst
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_use_index: false
    html_show_copyright: false
    html_favicon: book/_static/favicon.svg
    # The page for your own table and the live experiments use the explorers' scripts.
    html_static_path:
      [book/_static, ranking_lib/explorers/typed-numbers.js, ranking_lib/explorers/explorer.js]
    html_css_files: [book.css, fit.css]
    # fit.js edits the TeX, so it comes before MathJax, whose priority is 500.
    html_js_files: [[fit.js, {defer: defer, priority: 400}], [book.js, {defer: defer}]]
    html_context: {default_mode: auto}
    html_theme_options:
      navbar_persistent: []
      use_fullscreen_button: false
      footer_content_items: [extra-footer.html]
      extra_footer: Every figure, table and check was computed when this site was built. MIT licence.
    add_module_names: false
    toc_object_entries_show_parents: hide
    autodoc_preserve_defaults: true
    autodoc_typehints: none
    autodoc_member_order: bysource
    napoleon_use_param: false
    napoleon_use_rtype: false
    napoleon_custom_sections: [[Attributes, params_style]]
    default_role: literal
    latex_documents: [[book/index, book.tex, Ranking Under Uncertainty, "", manual]]
    latex_use_xindy: false
    latex_domain_indices: false
    latex_table_style: [booktabs]
    latex_elements:
      papersize: a4paper
      pointsize: 11pt
      extraclassoptions: oneside
      babel: \usepackage[british]{babel}
      fncychap: ""
      printindex: ""
      figure_align: H  # A figure in a solution's box cannot float.
      sphinxsetup: >-
        hmargin=2.2cm, TitleColor={RGB}{0,70,110}, InnerLinkColor={RGB}{0,114,178},
        verbatimwithframe=false, VerbatimColor={gray}{0.96}
      fontpkg: |
        \setmainfont{FreeSerif}
        \setsansfont{FreeSans}
        \setmonofont{DejaVu Sans Mono}[Scale=0.84]
      preamble: |
        \tracinglostchars=3 % A character that the fonts lack is an error.
        \setcounter{tocdepth}{0}
        \makeatletter\def\fnum@figure{Fig.~\thefigure}\makeatother
        \setlength{\headheight}{14pt}
        \setlength{\emergencystretch}{3em}
        \BeforeBeginEnvironment{sphinxadmonition}{\Needspace{7\baselineskip}}
        \AtBeginEnvironment{tabulary}{\small}
        \AtBeginEnvironment{longtable}{\footnotesize}
