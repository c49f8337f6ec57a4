# As .github/workflows/test.yml, this runs the project's tests on a hosted runner. It expects a copy
# of Ocelot in third_party/ocelot, such as a submodule; `uses: OWNER/REPOSITORY@REF` works as well.
name: test
on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-24.04
    strategy:
      matrix:
        device: [cpu, emulator]
    steps:
      - uses: actions/checkout@v4
        with:
          submodules: true
      - uses: ./third_party/ocelot
        with:
          device: ${{ matrix.device }}
          run: |
            cmake -B build && cmake --build build
            ctest --test-dir build --output-on-failure
