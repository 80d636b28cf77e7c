---
name: Ubuntu

"on":
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install the SSH server that the tests of enrolment start
        run: sudo apt-get update && sudo apt-get install --yes openssh-server
      - run: make test

  demo:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: make demo
      - name: A second run changes nothing
        shell: bash
        run: |
          make demo | tee "$RUNNER_TEMP/second-run.log"
          grep --extended-regexp '^localhost +: ok=[0-9]+ +changed=0 ' "$RUNNER_TEMP/second-run.log"
