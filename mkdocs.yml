site_name: Hedona
site_dir: build/site
strict: true

theme:
  name: mkdocs
  highlightjs: false  # it would be loaded from another host

extra_css: [site.css]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

nav:
  - Start: index.md
  - Tutorial: tutorial.md
  - Guides:
      - Agent or valuer: guides/agent.md
      - Assessor: guides/assessor.md
      - Lender: guides/lender.md
      - ESG analyst: guides/esg.md
      - Researcher: guides/researcher.md
  - Topics:
      - Your files: data.md
      - Registries: registries.md
      - Fitting and valuing: valuing.md
      - Reports: reports.md
      - The page and the service: serving.md
      - Explanations: explanations.md
      - Evaluation: evaluation.md
      - Audits: audit.md
      - Price indexes: price-indexes.md
      - A mortgage book: lending.md
      - Green premiums: green.md
      - Surroundings: surroundings.md
      - Pictures: pictures.md
      - Fetching: fetching.md
      - Large markets: scale.md
  - Reference:
      - Commands: reference/commands.md
      - Python: reference/python.md
      - Output columns: reference/columns.md
      - Flags: reference/flags.md
      - Glossary: reference/glossary.md
  - Background:
      - The method: method.md
      - Benchmarks: benchmarks.md
      - The two papers: papers.md
      - Networks: networks.md
      - Architecture: architecture.md
