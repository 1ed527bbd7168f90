- id: sourcette-check
  name: sourcette check
  description: Apply the rules in sourcette.toml
  entry: sourcette check
  language: python
  pass_filenames: false
  always_run: true
