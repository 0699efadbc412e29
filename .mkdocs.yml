site_name: netid
site_dir: build/site
strict: true
use_directory_urls: false  # so that the site also opens from disk

theme:
  name: readthedocs
  highlightjs: false  # which would be fetched from the web
  navigation_depth: 3
extra_css: [site.css]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true, toc_depth: 3}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [.]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            members_order: source
            filters: ["!^_"]
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_source: false

nav:
  - Start: index.md
  - Tutorials:
      - A building: tutorials/building.md
      - A market: tutorials/market.md
      - A plant: tutorials/plant.md
  - From a file to a graph:
      - guide/reading.md
      - guide/preparation.md
      - guide/results.md
      - guide/trust.md
      - guide/report.md
      - guide/outputs.md
      - guide/options.md
  - Further questions:
      - questions/links.md
      - questions/forecast.md
      - questions/spillovers.md
      - questions/diagnose.md
      - questions/change.md
      - questions/special.md
  - Method and evidence:
      - benchmarks.md
      - method/algorithm.md
      - method/classic.md
      - method/simulate.md
  - Reference:
      - reference/commands.md
      - reference/python.md
      - reference/glossary.md
  - The project:
      - changelog.md
      - development.md
