# Copy to .github/workflows/ in your compiler's repository, and adapt the build step and the paths.
name: Check the rewrites

on:
  pull_request:
  push:
    branches: [main]

permissions:
  actions: read  # the upload of SARIF needs it in a private repository
  contents: read
  security-events: write

jobs:
  mlir-verify:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          submodules: true
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Install mlir-verify, which is a submodule here
        run: pip install ./third_party/mlir-verify
      - name: Build the compiler
        run: cmake -B build -G Ninja && cmake --build build --target foo-opt
      - name: Check the rewrites
        run: >
          mlir-verify lit test/ --mlir-opt build/bin/foo-opt
          --timeout 60 --baseline test/baseline.json
          --format sarif --output results.sarif --report-dir report
      - name: Show the findings beside the code
        if: ${{ !cancelled() && hashFiles('results.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: results.sarif
          category: mlir-verify
      - name: Keep the reproducers
        if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: mlir-verify-report
          path: report
