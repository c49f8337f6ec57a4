# shellcheck shell=bash
# Set-up shared by the scripts in the folder above. Each function installs only what is missing,
# and says so first. Debian packages come from apt; everything else goes into .deps/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)
deps=$root/.deps
# A script may choose another of CMakePresets.json before it calls `configure`.
preset=default

# Debian 12's default Boost is too old. Ubuntu 24.04 and later systems have no 1.81, and need none.
boost=
if grep -qsx 'VERSION_CODENAME=bookworm' /etc/os-release; then boost=1.81; fi

build_packages=(
  g++ cmake ninja-build ccache pkg-config python3 python3-venv llvm-19-dev
  "libboost$boost-dev" "libboost-program-options$boost-dev" libfmt-dev libyaml-cpp-dev libzstd-dev
  liblz4-dev zlib1g-dev libedit-dev libgtest-dev libgmock-dev
)
cuda_wheels=(
  nvidia-cuda-nvcc==13.0.88 nvidia-cuda-crt==13.0.88 nvidia-nvvm==13.0.88
  nvidia-cuda-runtime==13.0.96 nvidia-cuda-cccl==13.0.85 nvidia-cuda-nvrtc==13.0.88
  nvidia-cuda-profiler-api==13.0.85 nvidia-nvtx==13.0.85
)
cuda12_wheels=(nvidia-cuda-runtime-cu12==12.9.79)
nvcc12_packages=(
  cuda-nvcc-tools=12.9 cuda-nvcc-impl=12.9 cuda-cudart-dev=12.9 cuda-cudart-static=12.9
  cuda-driver-dev=12.9 cuda-cccl=12.9
)
python_linters=(ruff==0.17.8 mypy==2.5.0)

say() {
  echo "== $*" >&2
}

die() {
  echo "$(basename "$0"): $*" >&2
  exit 1
}

# timed TITLE COMMAND...: runs the command and reports what it cost.
timed() {
  local TIMEFORMAT="== $1 took %0R s (CPU: %0U s user, %0S s system)"
  say "$1"
  shift
  time "$@"
}

need_packages() {
  if ! command -v apt-get >/dev/null; then
    say "This system has no apt. Assuming that it has the equivalents of: $*"
    return
  fi
  local package missing=() sudo=()
  for package; do
    if [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done
  ((${#missing[@]})) || return 0
  if ((EUID != 0)); then
    command -v sudo >/dev/null || die "sudo is missing; as root, run: apt-get install ${missing[*]}"
    sudo=(sudo)
  fi
  say "Installing with ${sudo[*]:+sudo }apt-get: ${missing[*]}"
  "${sudo[@]}" apt-get update -qq
  "${sudo[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# need_wheels NAME REQUIREMENT...: makes .deps/NAME a Python environment that holds them.
need_wheels() {
  local folder=$deps/$1
  shift
  [[ -f $folder/installed && $(<"$folder/installed") == "$*" ]] && return
  say "Installing from PyPI into $folder: $*"
  python3 -m venv --clear "$folder" &&
    "$folder/bin/pip" install --quiet --disable-pip-version-check "$@" &&
    echo "$*" >"$folder/installed"
}

# need_conda NAME PACKAGE...: makes .deps/NAME an environment that holds them, from conda-forge.
need_conda() {
  local folder=$deps/$1 conda
  shift
  [[ -f $folder/installed && $(<"$folder/installed") == "$*" ]] && return
  conda=$(command -v micromamba || command -v mamba || command -v conda) ||
    die "installing $* from conda-forge needs micromamba, mamba or conda on PATH"
  say "Installing from conda-forge into $folder: $*"
  rm -rf "$folder"
  "$conda" create --yes --quiet --prefix "$folder" --override-channels --channel conda-forge "$@" >&2 &&
    echo "$*" >"$folder/installed"
}

# NVIDIA's wheels for CUDA 12 have no nvcc.
need_nvcc12() {
  need_conda nvcc12 "${nvcc12_packages[@]}"
}

is_cuda_13() {
  [[ $("$1" --version 2>/dev/null) == *"release 13."* ]]
}

# Exports NVCC, the path of a CUDA 13 compiler, and puts its folder first on PATH.
need_cuda() {
  local candidate found=
  for candidate in "${NVCC-}" "${CUDA_HOME:+$CUDA_HOME/bin/nvcc}" nvcc /usr/local/cuda/bin/nvcc; do
    if is_cuda_13 "$candidate"; then
      found=$(command -v "$candidate")
      break
    fi
  done
  if [[ -z $found ]]; then
    say "No CUDA 13 toolkit is installed, so NVIDIA's wheels are used"
    need_wheels cuda "${cuda_wheels[@]}"
    lay_out_toolkit "$deps"/cuda/lib/python3*/site-packages/nvidia/cu13
    found=$deps/toolkit/bin/nvcc
  fi
  export NVCC=$found PATH=${found%/*}:$PATH
}

# The wheels lack the links through which nvcc and the linker find their libraries.
lay_out_toolkit() {
  local library
  ln -sfn "$1" "$deps/toolkit"
  ln -sfn lib "$1/lib64"
  for library in libcudart libnvrtc; do
    ln -sf "$library.so.13" "$1/lib/$library.so"
  done
}

need_opencl() {
  need_packages ocl-icd-opencl-dev opencl-clhpp-headers
}

need_linters() {
  need_packages git python3 python3-venv clang-19 clang-format-19 clang-tidy-19 shellcheck
  need_wheels linters "${python_linters[@]}"
  PATH=$PATH:$deps/linters/bin
}

# configure [CMAKE OPTION...]: installs what the build needs and prepares its folder.
configure() {
  need_packages "${build_packages[@]}"
  need_cuda
  need_wheels cuda12 "${cuda12_wheels[@]}"
  local cuda12=("$deps"/cuda12/lib/python3*/site-packages/nvidia/cuda_runtime/include)
  cmake -S "$root" --preset "$preset" --log-level=WARNING -DOCELOT_NVCC="$NVCC" \
    -DOCELOT_CUDA12_INCLUDE_DIR="${cuda12[0]}" "$@" >/dev/null
}

# build TARGET...
build() {
  (cd "$root" && timed Building cmake --build --preset "$preset" --parallel "$(nproc)" --target "$@")
}
