packages:
  - packages/*
  - examples
  - test-utils
  - tools

# Nothing here needs a dependency's install script.
onlyBuiltDependencies: []

updateNotifier: false
