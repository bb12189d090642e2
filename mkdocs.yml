site_name: graphoid
site_description: Find causal structure in data and in experts' statements, and show the evidence.
site_dir: build/site
use_directory_urls: false  # so that the site opens from disk
exclude_docs: |
  *.py
  __pycache__/

nav:
  - Contents: index.md
  - Tutorial: tutorial.md
  - How-to:
      - Come from another tool: other-tools.md
      - Learn a graph: learning.md
      - Add what you know: data-and-knowledge.md
      - Build a graph by interview: interview.md
      - Check a graph: checking.md
      - Estimate an effect: effects.md
      - Ask a graph: questions.md
      - Ask "what if?": networks.md
      - Allow hidden causes: hidden-causes.md
      - Find a latent tree: latent-trees.md
      - Share a report: report.md
      - Allow for a design: designs.md
      - Use large tables: large-tables.md
      - Prove a statement: proofs.md
  - Explanation:
      - Confidence: confidence.md
      - Benchmarks: benchmarks.md
      - Dependency models: models.md
      - The papers: papers.md
      - Architecture: architecture.md
      - Kernels: kernels.md
  - Reference:
      - Python names: reference.md
      - Tables: tables.md
      - Knowledge language: knowledge.md
      - Graph formats: formats.md
      - Running: running.md

# With --strict, each of these fails the build.
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false  # it would load from another site
extra_css: [site.css]

markdown_extensions:
  - pymdownx.highlight: {noclasses: true}
  - pymdownx.superfences
  - toc: {permalink: true}

hooks: [docs/site_hooks.py]

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_options: {warnings: false}  # some parameters arrive through **options
            docstring_section_style: list
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            filters: ["!^_"]
