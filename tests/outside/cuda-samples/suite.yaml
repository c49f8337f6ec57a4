# NVIDIA's cuda-samples v13.0, already built: see docs/suites.md.
#
# A case with no check of its own is a sample that compares its result with the host's, and tells
# only by its exit status. Expected numbers, and the files in expected/, are from an NVIDIA H200.
# The Monte Carlo samples draw their numbers by the size of the grid, so they get its multiprocessors.
version: 1

folders:
  build:

defaults:
  directory: ${build}/Samples/${group}/${name}
  command: ./${name}
  timeout: 1800

cases:
  - {name: asyncAPI, variables: &introduction {group: 0_Introduction}}
  - {name: clock, variables: *introduction, expect: {pattern: 'Average clocks/block = [1-9]'}}
  - name: clock_nvrtc
    variables: *introduction
    tags: nvrtc
    expect: {pattern: 'Average clocks/block = [1-9]'}
  - {name: cudaOpenMP, variables: *introduction}
  - {name: fp16ScalarProduct, variables: *introduction, expect: fp16ScalarProduct PASSED}
  - name: matrixMul
    variables: *introduction
    expect: Result = PASS
    when: {emulator: {arguments: -wA=64 -hA=64 -wB=64 -hB=64}}
  - name: matrixMul_nvrtc
    variables: *introduction
    tags: nvrtc
    expect: Result = PASS
    when: {emulator: {arguments: -wA=64 -hA=64 -wB=64 -hB=64}}
  - {name: matrixMulDrv, variables: *introduction, tags: rebuilt, expect: Result = PASS}
  - {name: matrixMulDynlinkJIT, variables: *introduction, expect: Test run success!}
  - name: mergeSort
    variables: *introduction
    expect: ['keys and values array: OK', 'stability property: stable!']
  - name: simpleAssert
    variables: *introduction
    expect: [Assertion `gtid < N` failed, returned OK]
  - name: simpleAssert_nvrtc
    variables: *introduction
    tags: nvrtc
    expect: [Assertion `gtid < N` failed, Device assert failed as expected]
  - {name: simpleAtomicIntrinsics, variables: *introduction, expect: returned OK}
  - {name: simpleAtomicIntrinsics_nvrtc, variables: *introduction, tags: nvrtc, expect: returned OK}
  - name: simpleAttributes
    variables: *introduction
    skip: makes 47 billion random updates, checks nothing, and has no size flag
  - {name: simpleAWBarrier, variables: *introduction, expect: Result = PASSED}
  - {name: simpleCallback, variables: *introduction, expect: Success}
  - name: simpleCooperativeGroups
    variables: *introduction
    expect: [is 2016 (expected 2016), is 120 (expected 120)]
  - {name: simpleCubemapTexture, variables: *introduction}
  - {name: simpleDrvRuntime, variables: *introduction, tags: rebuilt, expect: Result = PASS}
  - {name: simpleHyperQ, variables: *introduction}
  - {name: simpleIPC, variables: *introduction, expect: 'Process 0: verifying...', forbid: mismatch}
  - {name: simpleLayeredTexture, variables: *introduction}
  - {name: simpleMultiCopy, variables: *introduction}
  - {name: simpleMultiGPU, variables: *introduction, environment: {OCELOT_DEVICE_COUNT: 2}}
  - {name: simpleOccupancy, variables: *introduction, expect: Test PASSED}
  - name: simpleP2P
    variables: *introduction
    environment: {OCELOT_DEVICE_COUNT: 2}
    expect: Test passed
  - name: simplePitchLinearTexture
    variables: *introduction
    expect: returned OK
    when: {emulator: {skip: too slow}}
  - name: simplePrintf
    variables: *introduction
    command: ./${name} > ${scratch}/output.txt
    after: sh -c 'grep -E "Value is" "$0" | LC_ALL=C sort' ${scratch}/output.txt > ${scratch}/sorted.txt
    compare: {file: '${scratch}/sorted.txt', reference: '${here}/expected/${name}.txt'}
  - {name: simpleStreams, variables: *introduction, when: {emulator: {skip: too slow}}}
  - {name: simpleSurfaceWrite, variables: *introduction, expect: returned OK}
  - {name: simpleTemplates, variables: *introduction, expect: 'Test Results: 0 Failures'}
  - {name: simpleTexture, variables: *introduction, expect: returned OK}
  - {name: simpleTextureDrv, variables: *introduction, tags: rebuilt}
  - {name: simpleVoteIntrinsics, variables: *introduction, expect: OK, forbid: FAILED}
  - {name: simpleZeroCopy, variables: *introduction}
  - {name: systemWideAtomics, variables: *introduction, expect: returned OK}
  - {name: template, variables: *introduction}
  - {name: vectorAdd, variables: *introduction, expect: Test PASSED}
  - {name: vectorAdd_nvrtc, variables: *introduction, tags: nvrtc, expect: Test PASSED}
  - {name: vectorAddDrv, variables: *introduction, tags: rebuilt, expect: Result = PASS}
  - {name: vectorAddMMAP, variables: *introduction, tags: rebuilt, expect: Result = PASS}

  - {name: deviceQuery, variables: &utilities {group: 1_Utilities}, expect: Result = PASS}
  - {name: deviceQueryDrv, variables: *utilities, expect: Result = PASS}
  - name: topologyQuery
    variables: *utilities
    environment: {OCELOT_DEVICE_COUNT: 2}
    expect: ['GPU0 <-> GPU1', 'GPU1 <-> CPU']

  - name: convolutionSeparable
    variables: &concepts {group: 2_Concepts_and_Techniques}
    expect: Test passed
  - name: convolutionTexture
    variables: *concepts
    expect: Test passed
    when: {emulator: {skip: too slow}}
  - {name: dct8x8, variables: *concepts, expect: Test passed}
  - name: eigenvalues
    variables: *concepts
    expect: Test Succeeded!
    when: {emulator: {arguments: -iters-timing=1}}
  - {name: histogram, variables: *concepts, expect: Test passed}
  - {name: inlinePTX, variables: *concepts, expect: Test Successful.}
  - {name: inlinePTX_nvrtc, variables: *concepts, tags: nvrtc, expect: Test Successful.}
  - name: interval
    variables: *concepts
    expect: ['[0.999655515093009, 1.00011722206639]', '[1.00011907576551, 1.00044661086269]']
    when: {emulator: {skip: too slow}}
  - name: MC_EstimatePiInlineP
    variables: *concepts
    environment: {OCELOT_MULTIPROCESSORS: 132}
    expect: {pattern: 'GPU result: +3\.141480e'}
  - name: MC_SingleAsianOptionP
    variables: *concepts
    environment: {OCELOT_MULTIPROCESSORS: 132}
    expect: {pattern: 'Call \| +5\.1708[0-9] '}
  - name: radixSortThrust
    variables: *concepts
    arguments: -iterations=1
    expect: Test passed
    when: {emulator: {arguments: -iterations=1 -n=65536}}
  - name: reduction
    variables: *concepts
    expect: Test passed
    when: {emulator: {arguments: n=65536}}
  - name: reductionMultiBlockCG
    variables: *concepts
    arguments: n=1048576
    when: {emulator: {arguments: n=65536}}
  - {name: scalarProd, variables: *concepts, expect: Test passed}
  - {name: scan, variables: *concepts, when: {emulator: {skip: too slow}}}
  - {name: segmentationTreeThrust, variables: *concepts}
  - {name: shfl_scan, variables: *concepts, expect: 'CheckSum: 2073600'}
  - {name: sortingNetworks, variables: *concepts, when: {emulator: {skip: too slow}}}
  - name: streamOrderedAllocation
    variables: *concepts
    expect: streamOrderedAllocationPostSync PASSED
  - name: streamOrderedAllocationIPC
    variables: *concepts
    expect: 'Process 0: verifying...'
    forbid: mismatch
  - name: streamOrderedAllocationP2P
    variables: *concepts
    environment: {OCELOT_DEVICE_COUNT: 2}
    expect: PASSED
    forbid: mismatch
  - {name: threadFenceReduction, variables: *concepts, when: {emulator: {arguments: n=65536}}}
  - {name: threadMigration, variables: *concepts, tags: rebuilt}

  - name: bf16TensorCoreGemm
    variables: &features {group: 3_CUDA_Features}
    tags: reduced
    expect: Verifying correctness of the computations
    forbid: mismatch
  - name: binaryPartitionCG
    variables: *features
    expect: Num of Odds = 50945 Sum of Odds = 1272565 Sum of Evens 1233938
  - name: cdpAdvancedQuicksort
    variables: *features
    expect: cdpAdvancedQuicksort PASSED
    when: {emulator: {arguments: -size=20000}}
  - {name: cdpBezierTessellation, variables: *features, expect: Done!}
  - {name: cdpQuadtree, variables: *features, expect: 'Results: OK'}
  - name: cdpSimplePrint
    variables: *features
    expect: BLOCK 9 launched by thread
    forbid: BLOCK 10
  - {name: cdpSimpleQuicksort, variables: *features, expect: 'Validating results: OK'}
  - {name: cudaCompressibleMemory, variables: *features, expect: bytes of Compressible memory}
  - name: cudaTensorCoreGemm
    variables: *features
    tags: reduced
    expect: Verifying correctness of the computations
    forbid: mismatch
  - name: dmmaTensorCoreGemm
    variables: *features
    tags: reduced
    expect: Verifying correctness of the computations
    forbid: mismatch
  - name: globalToShmemAsyncCopy
    variables: *features
    arguments: -wA=256 -hA=256 -wB=256 -hB=256
    expect: Result = PASS
    when: {emulator: {arguments: -wA=64 -hA=64 -wB=64 -hB=64}}
  - name: graphConditionalNodes
    variables: *features
    command: ./${name} > ${scratch}/output.txt
    after: sh -c 'grep -E "^(GPU|Host):" "$0" | LC_ALL=C sort' ${scratch}/output.txt > ${scratch}/sorted.txt
    compare: {file: '${scratch}/sorted.txt', reference: '${here}/expected/${name}.txt'}
  - name: graphMemoryFootprint
    variables: *features
    expect: [Check confirms that d_a and d_b share, Check confirms all graphs use a different, Sample complete.]
    when: {emulator: {skip: too slow}}
  - {name: graphMemoryNodes, variables: *features, expect: Validation PASSED!, forbid: FAILED}
  - name: immaTensorCoreGemm
    variables: *features
    tags: reduced
    expect: Verifying correctness of the computations
    forbid: mismatch
  - name: jacobiCudaGraphs
    variables: *features
    expect: jacobiCudaGraphs PASSED
    when: {emulator: {skip: too slow}}
  - {name: memMapIPCDrv, variables: *features, expect: 'Process 0: verifying...', forbid: mismatch}
  - {name: newdelete, variables: *features, expect: 3/3 succesfully run}
  - {name: ptxjit, variables: *features}
  - name: simpleCudaGraphs
    variables: *features
    expect:
      - '[cudaGraphsManual] Host callback final reduced sum = 0.996214'
      - '[cudaGraphsUsingStreamCapture] Host callback final reduced sum = 0.996214'
  - {name: StreamPriorities, variables: *features}
  - name: tf32TensorCoreGemm
    variables: *features
    tags: reduced
    expect: Verifying correctness of the computations
    forbid: mismatch
  - {name: warpAggregatedAtomicsCG, variables: *features, expect: Warp Aggregated Atomics PASSED}

  - {name: binomialOptions, variables: &domains {group: 5_Domain_Specific}, expect: Test passed}
  - {name: binomialOptions_nvrtc, variables: *domains, tags: nvrtc, expect: Test passed}
  - name: BlackScholes
    variables: *domains
    expect: Test passed
    when: {emulator: {skip: too slow}}
  - name: BlackScholes_nvrtc
    variables: *domains
    tags: nvrtc
    expect: Test passed
    when: {emulator: {skip: too slow}}
  - {name: dwtHaar1D, variables: *domains, expect: Test success!}
  - {name: dxtc, variables: *domains, expect: Test passed}
  - {name: fastWalshTransform, variables: *domains, expect: Test passed}
  - name: FDTD3d
    variables: *domains
    arguments: --dimx=96 --dimy=96 --dimz=96
    when: {emulator: {arguments: --dimx=96 --dimy=96 --dimz=96 --timesteps=1}}
  - {name: HSOpticalFlow, variables: *domains, when: {emulator: {skip: too slow}}}
  - name: NV12toBGRandResize
    variables: *domains
    directory: ${scratch}
    setup: ${here}/make_frame 160 96 > frame.nv12
    command: ${build}/Samples/${group}/${name}/${name}
    arguments: -input=frame.nv12 -width=160 -height=96 -dst_width=64 -dst_height=32 -batch=1
    compare:
      - file: output/t1/converted_bgr_64x32_1.raw
        reference: ${here}/expected/nv12_resized_then_converted.f32
        format: f32
      - file: output/t2/resized_bgr_64x32_1.raw
        reference: ${here}/expected/nv12_converted_then_resized.f32
        format: f32
  - name: p2pBandwidthLatencyTest
    variables: *domains
    environment: {OCELOT_DEVICE_COUNT: 2}
    arguments: --numElems=1000000
    expect: [Device=0 CAN Access Peer Device=1, P2P=Enabled Latency]
  - {name: quasirandomGenerator, variables: *domains}
  - {name: quasirandomGenerator_nvrtc, variables: *domains, tags: nvrtc}
  - name: SobolQRNG
    variables: *domains
    expect: 'L1-Error: 0'
    when: {emulator: {arguments: --vectors=10000}}
  - {name: stereoDisparity, variables: *domains, when: {emulator: {skip: too slow}}}

  - name: alignedTypes
    variables: &performance {group: 6_Performance}
    expect: Test passed
    when: {emulator: {skip: too slow}}
  - {name: cudaGraphsPerfScaling, variables: *performance, expect: Test passed}
  - {name: LargeKernelParameter, variables: *performance, expect: Test passed!}
  - name: transpose
    variables: *performance
    expect: Test passed
    when: {emulator: {arguments: -dimX=128 -dimY=128}}
