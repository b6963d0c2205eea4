site_name: kernelproof
site_dir: build/site
strict: true
use_directory_urls: false # so that the site also opens from a folder
theme:
  name: readthedocs
  highlightjs: false # it would load from another host
hooks:
  - scripts/site_pages.py
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            # The public names load lazily, so they are looked up as a user's import would.
            force_inspection: true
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
