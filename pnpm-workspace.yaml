packages:
  - packages/*
  - examples
  - tools

# Nothing here needs a dependency's install script.
onlyBuiltDependencies: []
