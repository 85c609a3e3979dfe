site_name: cellsteer
site_description: Simulate cellular automata, evolve rules that compute, and steer worlds.
use_directory_urls: false

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.sections]

markdown_extensions:
  - pymdownx.superfences
  - tables
  - toc: { permalink: true, toc_depth: 3 }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            docstring_section_style: list
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            show_attribute_values: false
            show_bases: false
            show_labels: false
            show_source: false
            show_root_heading: true
            show_root_full_path: false
            separate_signature: true

validation:
  omitted_files: warn
  anchors: warn

nav:
  - Start here: index.md
  - Tutorials: [tutorial-model.md, tutorial-steer.md, tutorial-epidemic.md, tutorial-evolve.md, tutorial-rover.md, coming-from.md]
  - Simulate: [simulating.md, rules.md, patterns.md]
  - Steer: [steering.md, controllers.md, lookahead.md, team.md, greedy.md, optimum.md, exact-control.md, environments.md]
  - Evolve: [evolving.md, evolved-rules.md, particles.md, images.md]
  - Plan: [planning.md, rovers.md, mdp.md]
  - Tools: [command.md, app.md, sweeps.md, gpu.md]
  - The sources, and where we differ:
      [control-study.md, evolution-study.md, rover-study.md, beyond-study.md]
  - Reference: [api.md, randomness.md, performance.md, architecture.md]
