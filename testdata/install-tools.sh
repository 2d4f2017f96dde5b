#!/usr/bin/env bash
# Installs the real programs that the tests tagged "realworld" run against:
# Julia, CUDA toolkits, Numba, PowerShell and GoReleaser from conda-forge; shells,
# module systems and cluster tools from Debian. It needs micromamba, and root for
# apt-get.
#
# Everything from conda-forge lands under $CUDAPIN_REALWORLD (by default
# ~/.cache/cudapin-realworld), about 8 GB. A second run installs only what is
# missing.
set -euo pipefail

tools=${CUDAPIN_REALWORLD:-$HOME/.cache/cudapin-realworld}
mkdir -p "$tools"

if ! command -v micromamba >/dev/null; then
	echo "install-tools: micromamba is not on PATH; see https://mamba.readthedocs.io" >&2
	exit 1
fi

# conda NAME SPEC... makes the prefix $tools/NAME, unless it holds these specs.
conda() {
	local prefix=$tools/$1
	shift
	[ "$(cat "$prefix/.done" 2>/dev/null)" = "$*" ] && return
	echo "install-tools: $*"
	rm -rf "$prefix"
	micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge "$@" >/dev/null
	echo "$*" >"$prefix/.done"
}

debian() {
	local missing=() name
	for name in "$@"; do
		dpkg-query -W -f '${Status}' "$name" 2>/dev/null | grep -q 'ok installed' || missing+=("$name")
	done
	[ ${#missing[@]} -eq 0 ] && return
	echo "install-tools: ${missing[*]}"
	apt-get update -qq
	DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "${missing[@]}" >/dev/null
}

debian g++ git curl strace time xz-utils man-db rpm iproute2 \
	lmod tcl tcsh fish zsh \
	clustershell munge slurmctld slurmd slurm-client

# Debian's environment-modules conflicts with lmod, so it is only unpacked.
if [ ! -e "$tools/environment-modules/.done" ]; then
	echo "install-tools: environment-modules"
	download=$(mktemp -d)
	trap 'rm -rf "$download"' EXIT
	chmod 777 "$download" # apt downloads as an unprivileged user
	apt-get update -qq
	(cd "$download" && apt-get download -qq environment-modules)
	dpkg-deb --extract "$download"/environment-modules_*.deb "$tools/environment-modules"
	touch "$tools/environment-modules/.done"
fi

conda julia-1.12 julia=1.12.5
conda julia-1.10 julia=1.10.4
conda cudart-12.4 cuda-cudart=12.4.127
conda cudart-12.6 cuda-cudart=12.6.77
conda cudart-13.0 cuda-cudart=13.0.96
conda cudatoolkit-11.8 cudatoolkit=11.8.0
conda nvcc-12.9 cuda-version=12.9 cuda-nvcc-impl=12.9.86 cuda-nvdisasm cuda-cupti cuda-nvrtc cuda-driver-dev libnvjitlink
conda math-12.4 cuda-version=12.4 libcusolver libcufft libcurand cuda-cudart
conda compat-12.9 cuda-compat=12.9.1
conda numba numba=0.61.2 cuda-pathfinder
conda powershell powershell=7.6.6
conda goreleaser goreleaser=2.11.2
