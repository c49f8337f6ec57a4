name: Ocelot
description: Run CUDA programs and their tests on a runner that has no GPU
branding:
  icon: cpu
  color: orange

inputs:
  run:
    description: Shell commands to run with Ocelot in place of NVIDIA's runtime, such as a build and ctest
    default: ""
  device:
    description: cpu or emulator. By default, that of configure.ocelot, or else cpu
    default: ""
  tarball:
    description: The path of a tarball from scripts/package. Without it Ocelot is built once, and cached
    default: ""

outputs:
  prefix:
    description: The folder in which Ocelot is installed
    value: ${{ steps.install.outputs.prefix }}

runs:
  using: composite
  steps:
    - id: key
      if: inputs.tarball == ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/scripts/lib/action" key'
    - if: inputs.tarball == ''
      uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/ocelot-packages
        key: ${{ steps.key.outputs.key }}
    - id: install
      shell: bash
      env:
        TARBALL: ${{ inputs.tarball }}
        DEVICE: ${{ inputs.device }}
      run: '"$GITHUB_ACTION_PATH/scripts/lib/action" install'
    - if: inputs.run != ''
      shell: bash
      env:
        COMMANDS: ${{ inputs.run }}
      run: ocelot run -- bash -e -o pipefail -c "$COMMANDS"
