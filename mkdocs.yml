site_name: kernelproof
site_dir: build/site
strict: true
use_directory_urls: false # so that the site also opens from a folder
theme:
  name: readthedocs
  highlightjs: false # it would load from another host
hooks:
  - scripts/site_pages.py
markdown_extensions:
  - pymdownx.superfences
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: [scripts/site_docstrings.py]
            merge_init_into_class: true
            docstring_options:
              warn_missing_types: false
            filters: ["!^_"]
            separate_signature: true
            show_bases: false
            show_root_full_path: false
            show_root_heading: true
            show_source: false
validation:
  anchors: warn
  omitted_files: warn
