# Uses every key of version 1. All of its cases pass, or are skipped.
version: 1

folders:
  data: .
variables:
  size: 3
  label: size ${size}

matrix:
  devices: [cpu, emulator]
  checks: [none]

defaults:
  command: echo ${name} on ${device}, ${label}
  forbid: FAILED
  timeout: 100
  when:
    emulator:
      variables: {size: 2}

cases:
  - name: plain
    expect: plain on ${device}, size ${size}
  - name: group/words
    tags: [text, quick]
    command: [printf, "<%s>"]
    arguments: ${label} 'a b' "" $${x}
    expect:
      - <size ${size}><a b><><$${x}>
      - pattern: ^<size [23]>
  - name: status
    command: sh -c 'echo "$WORD" "$PWD" >&2; exit 3'
    directory: ${data}
    environment: {WORD: "${label}"}
    status: 3
    expect: ${label} ${here}
  - name: files
    setup:
      - printf '1.0 2.0\ntime 5\n' > input.txt
      - printf '1.001 2\ntime 6\n' > expected.txt
    command: cat < input.txt > result.txt
    after: cp ${scratch}/result.txt copy.txt
    compare:
      - {file: result.txt, reference: expected.txt, absolute: 1e-2, ignore: ^time}
      - {file: result.txt, reference: expected.txt, relative: 1e-2, outliers: 0.4, only: .}
      - {file: copy.txt, reference: input.txt, format: u8, header: 4}
  - name: slow
    command: ${prefix}/bin/ocelot --version
    when:
      emulator: {skip: too slow}
      checked: {skip: far too slow}
