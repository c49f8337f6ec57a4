# The examples of Debian's libthrust-dev 1.17.2 that nvcc 13 compiles: see docs/suites.md.
# expected/ holds what they printed on an NVIDIA H200.
version: 1

folders:
  programs:

defaults:
  command: ${programs}/${name} > output.txt
  compare: {file: output.txt, reference: '${here}/expected/${name}.txt'}
  timeout: 300

cases:
  - name: arbitrary_transformation
  - name: basic_vector
  - name: constant_iterator
  - name: device_ptr
  - name: expand
  - name: explicit_cuda_stream
  - name: fill_copy_sequence
  - name: histogram
  - name: lexicographical_sort
  - name: mode
  - name: norm
  - name: permutation_iterator
  - name: raw_reference_cast
  - name: remove_points2d
  - name: run_length_decoding
  - name: run_length_encoding
  - name: set_operations
  - name: sort
  - name: sparse_vector
  - name: sum
  - name: transform_input_output_iterator
  - name: transform_output_iterator
  - name: weld_vertices

  - name: discrete_voronoi
    after: sha256sum --check ${here}/expected/discrete_voronoi.sha256
    compare: []
  - name: version
    command: ${programs}/${name}
    expect: Thrust v3.
    compare: []

  # These assert their results, so they must be built without NDEBUG.
  - {name: async_reduce, compare: []}
  - {name: custom_temporary_allocation, compare: []}
  - {name: mr_basic, compare: []}
  - {name: sorting_aos_vs_soa, compare: []}
  - {name: uninitialized_vector, compare: []}

  # These have no result. Thrust throws if a call fails.
  - {name: global_device_vector, compare: []}
  - {name: unwrap_pointer, compare: []}
  - {name: wrap_pointer, compare: []}
