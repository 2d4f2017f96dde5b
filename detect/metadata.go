package detect

import (
	"bytes"
	"encoding/json"
	"iter"
	"path/filepath"
	"strings"
)

const metadataLimit = 1 << 20

// recordedVersions yields what the files around libcudart say of its version,
// the most exact first. Where one is silent it yields zero.
func (t *Toolkit) recordedVersions() iter.Seq[Version] {
	m := t.machine
	after := func(text []byte, label string) string {
		_, rest, _ := bytes.Cut(text, []byte(label))
		return strings.TrimSpace(string(rest[:min(len(rest), 40)]))
	}
	return func(yield func(Version) bool) {
		for _, prefix := range t.Prefixes {
			var records struct {
				CUDA   struct{ Version string } `json:"cuda"`
				Cudart struct{ Version string } `json:"cuda_cudart"`
			}
			_ = json.Unmarshal(m.disk.read(filepath.Join(prefix, "version.json"), metadataLimit), &records)
			text := m.disk.read(filepath.Join(prefix, "version.txt"), metadataLimit)
			if !yield(versionIn(records.Cudart.Version)) || !yield(versionIn(records.CUDA.Version)) || !yield(versionIn(after(text, "CUDA Version"))) {
				return
			}
			for _, dir := range m.Glob(prefix, includePlaces...) {
				header := m.disk.read(filepath.Join(dir, "cuda_runtime_api.h"), metadataLimit)
				if n := numbers(after(header, "#define CUDART_VERSION")); len(n) == 1 && !yield(decode(n[0])) {
					return
				}
			}
			for _, path := range m.packageRecords(prefix) {
				for field := range strings.SplitSeq(filepath.Base(path), "-") {
					if !yield(versionIn(field)) {
						return
					}
				}
			}
		}
	}
}

// packageRecords returns the paths that conda, pip or Nix name after the runtime at prefix and its version.
func (m *Machine) packageRecords(prefix string) []string {
	paths := m.Glob(prefix, "conda-meta/cuda-cudart-[0-9]*", "conda-meta/cudatoolkit-[0-9]*", "conda-meta/cuda-version-[0-9]*")
	for _, at := range []route{{"nvidia", ".."}, {"nvidia/cu[0-9][0-9]", "../.."}} {
		if endsWith(prefix, at.at) {
			paths = append(paths, m.Glob(prefix, at.to+"/nvidia_cuda_runtime*.dist-info")...)
		}
	}
	if strings.HasPrefix(m.layoutOf(prefix).name, "nix") {
		paths = append(paths, prefix)
	}
	return paths
}
