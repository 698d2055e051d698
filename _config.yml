title: Least Squares Through Its Residuals
author: ""
copyright: "2027"
logo: book/_static/mark.svg
only_build_toc_files: true
exclude_patterns: [_build, ".*", "**/.*", lsqlib, tests, docs, benchmarks, coursework, assignments, grades]

execute:
  execute_notebooks: cache
  timeout: 600
  allow_errors: false
  stderr_output: error

parse:
  myst_enable_extensions: [amsmath, colon_fence, dollarmath, smartquotes]

html:
  favicon: book/_static/mark.svg
  extra_footer: The text is licensed under CC BY 4.0, and the code under the MIT License.

# book/_ext/repository.py turns these on when it knows the repository's address.
launch_buttons:
  binderhub_url: ""
  notebook_interface: jupyterlab

bibtex_bibfiles: [book/references.bib]

sphinx:
  recursive_update: true
  extra_extensions: [sphinx.ext.autodoc, sphinx_proof, sphinx_exercise, sphinx-mathjax-offline]
  local_extensions:
    appendix_numbers: book/_ext
    fresh_cache: book/_ext
    interactive_figure: book/_ext
    repository: book/_ext
    theme_repairs: book/_ext
  config:
    language: en
    html_static_path: [book/_static]
    html_js_files: [figures.js, math-layout.js]
    html_css_files: [book.css, figures.css]
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: [] # otherwise the menu does not open on a phone
      logo:
        text: Least Squares Through Its Residuals
        alt_text: Five points, each tied to a line by its residual
    autodoc_member_order: bysource
    autodoc_typehints: none
    default_role: code
    toc_object_entries: false
    bibtex_reference_style: author_year
    math_numfig: true
    math_eqref_format: "({number})"
    numfig_format:
      figure: Figure %s.
    prf_realtyp_to_countertyp:
      corollary: theorem
      definition: theorem
      lemma: theorem
      proposition: theorem
    nb_execution_raise_on_error: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_render_markdown_format: myst
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
