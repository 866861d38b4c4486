site_name: cobaya-bbnet
theme: readthedocs
exclude_docs: |
  figures.py
  __pycache__/
validation:
  anchors: warn
  omitted_files: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            show_root_heading: true
            show_root_full_path: false
            show_source: false
            members_order: source
            filters: ["!^_[^_]", "!^__(init|repr|reduce)__$", "!^(evaluate_anywhere|run_networks)$"]
nav:
  - index.md
  - results.md
  - cobaya.md
  - joint.md
  - montepython.md
  - expansion.md
  - own-physics.md
  - python.md
  - api.md
  - command-line.md
  - models.md
  - measurements.md
  - conventions.md
  - retraining.md
  - benchmarks.md
  - architecture.md
  - contributing.md
