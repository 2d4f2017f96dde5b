package detect

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
)

const metadataLimit = 1 << 20

// recordedVersion returns what the files around libcudart say of its version, or
// zero. Unless major is 0, it skips records of another major version, which are stale.
func (t *Toolkit) recordedVersion(major int) cuda.Version {
	m := t.machine
	// The most exact records come first.
	readers := []func(prefix string) []cuda.Version{m.versionsInJSON, m.versionsInText, m.versionsInHeaders, m.versionsInPackageNames}
	for _, prefix := range t.Prefixes {
		for _, read := range readers {
			for _, v := range read(prefix) {
				if !v.IsZero() && (major == 0 || v.Major == major) {
					return v
				}
			}
		}
	}
	return cuda.Version{}
}

func (m *Machine) versionsInJSON(prefix string) []cuda.Version {
	var records struct {
		CUDA   struct{ Version string } `json:"cuda"`
		Cudart struct{ Version string } `json:"cuda_cudart"`
	}
	_ = json.Unmarshal(m.disk.read(filepath.Join(prefix, "version.json"), metadataLimit), &records)
	return []cuda.Version{versionIn(records.Cudart.Version), versionIn(records.CUDA.Version)}
}

func (m *Machine) versionsInText(prefix string) []cuda.Version {
	text := m.disk.read(filepath.Join(prefix, "version.txt"), metadataLimit)
	return []cuda.Version{versionIn(textAfter(text, "CUDA Version"))}
}

func (m *Machine) versionsInHeaders(prefix string) []cuda.Version {
	var versions []cuda.Version
	for _, dir := range m.Glob(prefix, includePlaces...) {
		text := m.disk.read(filepath.Join(dir, "cuda_runtime_api.h"), metadataLimit)
		if n := numbers(textAfter(text, "#define CUDART_VERSION")); len(n) == 1 {
			versions = append(versions, cuda.Decode(n[0]))
		}
	}
	return versions
}

func (m *Machine) versionsInPackageNames(prefix string) []cuda.Version {
	var versions []cuda.Version
	for _, path := range m.packageRecords(prefix) {
		for field := range strings.SplitSeq(filepath.Base(path), "-") {
			versions = append(versions, versionIn(field))
		}
	}
	return versions
}

// textAfter returns the few characters that follow a label, or "".
func textAfter(text []byte, label string) string {
	_, rest, _ := bytes.Cut(text, []byte(label))
	return strings.TrimSpace(string(rest[:min(len(rest), 40)]))
}

// packageRecords returns the paths that conda, pip or Nix name after the runtime at prefix and its version.
func (m *Machine) packageRecords(prefix string) []string {
	paths := m.Glob(prefix, "conda-meta/cuda-cudart-[0-9]*", "conda-meta/cudatoolkit-[0-9]*", "conda-meta/cuda-version-[0-9]*")
	toSitePackages := []route{{at: "nvidia", to: ".."}, {at: "nvidia/cu[0-9][0-9]", to: "../.."}}
	for _, r := range toSitePackages {
		if endsWith(prefix, r.at) {
			paths = append(paths, m.Glob(prefix, r.to+"/nvidia_cuda_runtime*.dist-info")...)
		}
	}
	if strings.HasPrefix(m.layoutOf(prefix).name, "nix") {
		paths = append(paths, prefix)
	}
	return paths
}
