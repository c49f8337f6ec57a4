# The 21 programs of Rodinia 3.1 that CUDA 12.9 builds. See docs/suites.md.
#
# A result is judged by the program's own check, by its OpenMP version, or by what an NVIDIA GPU
# gave for the same input, which is in recorded/.
version: 1

folders:
  root:

variables:
  cuda: ${root}/cuda
  openmp: ${root}/openmp
  input: ${here}/../inputs.py
  recorded: ${here}/recorded/${name}.txt

defaults:
  timeout: 600
  forbid: "ocelot: error"
  environment: {OMP_NUM_THREADS: 1}

cases:
  - name: b+tree
    variables: {keys: 200000, queries: 6000}
    setup:
      - ${input} keys keys.txt ${keys}
      - printf 'j %s 3000 \nk %s \n' ${queries} ${queries} > commands.txt
      - ${openmp}/b+tree/b+tree.out cores 1 file keys.txt command commands.txt
      - mv output.txt expected.txt
    command: ${cuda}/b+tree/b+tree.out file keys.txt command commands.txt
    compare: {file: output.txt, reference: expected.txt}
    when:
      emulator:
        variables: {keys: 40000, queries: 100}

  - name: backprop
    # With many more inputs the units saturate, and the second kernel changes nothing.
    setup: &probe cc -shared -fPIC ${here}/probe.c -o probe.so
    # The compiler warns that it is not there yet.
    environment: &probed {LD_PRELOAD: ./probe.so, OMP_NUM_THREADS: 1}
    command: ${cuda}/backprop/backprop 32
    # The copy between these has a word that the program never sets.
    after: &digest sha256sum copy0.bin copy2.bin > result.txt
    compare: &identical {file: result.txt, reference: "${recorded}", format: bytes}

  - name: backprop-large
    setup: *probe
    environment: *probed
    command: ${cuda}/backprop/backprop 16384
    after: *digest
    compare: *identical

  - name: bfs
    variables: {nodes: 65536}
    setup:
      - ${input} graph graph.txt ${nodes}
      - ${openmp}/bfs/bfs 1 graph.txt
      - mv result.txt expected.txt
    command: ${cuda}/bfs/bfs.out graph.txt
    compare: {file: result.txt, reference: expected.txt}
    when:
      emulator:
        variables: {nodes: 4096}

  - name: cfd
    # It always makes 2,000 steps. The cells must fill whole blocks of 192.
    variables: {height: 32}
    setup:
      - ${input} mesh mesh.txt 24 ${height}
      - ${openmp}/cfd/euler3d_cpu mesh.txt
      - mkdir expected
      - mv density momentum density_energy expected
    command: ${cuda}/cfd/euler3d mesh.txt
    after: sh -c '! grep -i nan density'
    compare:
      - {file: density, reference: expected/density, absolute: 1e-4}
      - {file: momentum, reference: expected/momentum, absolute: 1e-4}
      - {file: density_energy, reference: expected/density_energy, absolute: 1e-4}
    when:
      emulator:
        variables: {height: 8}

  - &wavelet
    name: dwt2d
    variables: {transform: --forward, wavelet: --53}
    directory: &two-deep ${scratch}/cuda/program
    setup: ${input} raw_image ../../data/dwt2d/image.rgb 576 192
    command: ${cuda}/dwt2d/dwt2d image.rgb out -d 192x192 -l 3 ${transform} ${wavelet}
    after: sha256sum out.r out.g out.b > result.txt
    compare: *identical

  - <<: *wavelet
    name: dwt2d-97
    variables: {transform: --forward, wavelet: --97}

  - <<: *wavelet
    name: dwt2d-reverse
    variables: {transform: --reverse, wavelet: --53}

  - <<: *wavelet
    name: dwt2d-reverse-97
    variables: {transform: --reverse, wavelet: --97}

  - name: gaussian
    setup:
      - *probe
      - ${input} linear_system system.txt 101
    environment: *probed
    command: ${cuda}/gaussian/gaussian -f system.txt
    after: sha256sum copy0.bin copy1.bin copy2.bin > result.txt
    compare: *identical

  - name: heartwall
    setup:
      - ${input} video heart.avi 744 656 2
      - ${openmp}/heartwall/heartwall heart.avi 2 1
      - mv result.txt expected.txt
    command: ${cuda}/heartwall/heartwall heart.avi 2
    compare:
      - {file: result.txt, reference: "${recorded}"}
      - {file: result.txt, reference: expected.txt}

  # Its OpenMP version takes other time steps.
  - name: hotspot
    setup:
      - ${input} column temperature.txt 65536 320 345
      - ${input} column power.txt 65536 0 0.01
    command: ${cuda}/hotspot/hotspot 256 3 10 temperature.txt power.txt output.txt
    after: sha256sum output.txt > result.txt
    compare: *identical

  - name: hotspot3D
    variables: {side: 256, cells: 524288}
    setup:
      - ${input} column temperature.txt ${cells} 320 345
      - ${input} column power.txt ${cells} 0 0.01
      # After an even number of steps, both versions give the result of the last step but one.
      - ${openmp}/hotspot3D/3D ${side} 8 10 power.txt temperature.txt expected.txt
    command: ${cuda}/hotspot3D/3D ${side} 8 10 power.txt temperature.txt result.txt
    compare: {file: result.txt, reference: expected.txt, absolute: 1.5e-3}
    when:
      emulator:
        variables: {side: 64, cells: 32768}

  - name: huffman
    variables: {bytes: 1048576}
    setup: ${input} skewed_bytes data.bin ${bytes}
    command: ${cuda}/huffman/pavle data.bin
    expect: PASS! vectors are matching
    when:
      emulator:
        variables: {bytes: 32768}

  - name: lavaMD
    variables: {boxes: 5}
    setup:
      - *probe
      - ${openmp}/lavaMD/lavaMD -cores 1 -boxes1d ${boxes}
      - mv result.txt expected.txt
    environment: *probed
    command: ${cuda}/lavaMD/lavaMD -boxes1d ${boxes}
    compare: {file: result.txt, reference: expected.txt, absolute: 2e-6}
    when:
      emulator:
        variables: {boxes: 2}

  - name: lud
    variables: {size: 256}
    setup: ${input} square_matrix matrix.txt ${size}
    command: ${cuda}/lud/cuda/lud_cuda -i matrix.txt -v
    expect: ">>>Verify<<<"
    forbid: [dismatch, "ocelot: error"]
    when:
      emulator:
        variables: {size: 64}

  # Its OpenMP version shows no result.
  - name: myocyte
    directory: *two-deep
    setup:
      - ${input} cell_state ../../data/myocyte/y.txt
      - ${input} cell_parameters ../../data/myocyte/params.txt
    command: ${cuda}/myocyte/myocyte.out 3 1 0
    compare: {file: output.txt, reference: "${recorded}", relative: 1e-4}

  - name: nn
    setup:
      - ${input} storms storms.db 42764
      - echo storms.db > files.txt
    command: ${cuda}/nn/nn files.txt -r 40 -lat 30 -lng 90 > result.txt
    compare: {file: result.txt, reference: "${recorded}"}

  - name: nw
    variables: {size: 2048}
    setup:
      - ${openmp}/nw/needle ${size} 10 1
      - mv result.txt expected.txt
    command: ${cuda}/nw/needle ${size} 10
    compare: {file: result.txt, reference: expected.txt}
    when:
      emulator:
        variables: {size: 128}

  # More particles than one block holds would make particlefilter_float race.
  - &particles
    name: particlefilter_float
    setup: *probe
    environment: *probed
    command: ${cuda}/particlefilter/${name} -x 128 -y 128 -z 10 -np 500 > output.txt
    after: grep -E '^[XY]E:' output.txt > result.txt
    compare: {file: result.txt, reference: "${recorded}", absolute: 2e-6}

  - <<: *particles
    name: particlefilter_naive

  - name: pathfinder
    variables: {columns: 10000}
    setup: ${openmp}/pathfinder/pathfinder ${columns} 100 > expected.txt
    command: ${cuda}/pathfinder/pathfinder ${columns} 100 20 > result.txt
    compare: {file: result.txt, reference: expected.txt, only: "^[0-9]"}
    when:
      emulator:
        variables: {columns: 1000}

  - name: srad_v1
    # Unless its blocks are a power of two, it sums other pixels than the OpenMP version.
    variables: {steps: 20, rows: 512, columns: 512}
    directory: ${scratch}/cuda/srad/program
    setup:
      - ${input} grey_map ../../../data/srad/image.pgm 458 502
      - ${openmp}/srad/srad_v1/srad ${steps} 0.5 ${rows} ${columns} 1
      - mv image_out.pgm expected.pgm
    command: ${cuda}/srad/srad_v1/srad ${steps} 0.5 ${rows} ${columns}
    # Pixels are cut to whole numbers, so a few may fall on the other side.
    compare:
      - {file: image_out.pgm, reference: expected.pgm, absolute: 1}
      - {file: image_out.pgm, reference: expected.pgm, outliers: 0.02}
    when:
      emulator:
        variables: {steps: 4, rows: 128, columns: 64}

  - name: srad_v2
    variables: {size: 512}
    setup: ${openmp}/srad/srad_v2/srad ${size} ${size} 0 31 0 31 1 0.5 2 > expected.txt
    command: ${cuda}/srad/srad_v2/srad ${size} ${size} 0 31 0 31 0.5 2 > result.txt
    compare: {file: result.txt, reference: expected.txt, only: "^[0-9]", absolute: 2e-5}
    when:
      emulator:
        variables: {size: 64}

  - name: streamcluster
    variables: {points: 4096, dimensions: 32}
    setup: ${openmp}/streamcluster/sc_omp 10 20 ${dimensions} ${points} ${points} 1000 none expected.txt 1
    command: ${cuda}/streamcluster/sc_gpu 10 20 ${dimensions} ${points} ${points} 1000 none result.txt 1
    compare: {file: result.txt, reference: expected.txt, absolute: 2e-6}
    when:
      emulator:
        variables: {points: 512, dimensions: 8}
