package consumer

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/cudapin/cudapin/detect"
)

// ptxasVersion is the version that ptxas prints. The zero value means unknown.
type ptxasVersion struct {
	major, minor, build int
}

func (v ptxasVersion) String() string { return fmt.Sprintf("%d.%d.%d", v.major, v.minor, v.build) }

// suitsXLA follows XLA's FindPtxAsExecutable. A version that cannot be read is taken to suit.
func (v ptxasVersion) suitsXLA() bool {
	if v == (ptxasVersion{}) {
		return true
	}
	tooOld := v.major < 11 || (v.major == 11 && v.minor < 8)
	faulty := v == ptxasVersion{major: 12, minor: 3, build: 103}
	return !tooOld && !faulty
}

// ptxasVersion reads the version out of the program, once and without running it.
func (w World) ptxasVersion(path string) ptxasVersion {
	versions := w.remembered().ptxasVersions
	if version, known := versions[path]; known {
		return version
	}

	// The text reads "12.9, V12.9.86".
	var v ptxasVersion
	if _, err := fmt.Sscanf(readBanner(path), "%d.%d, V%d.%d.%d", &v.major, &v.minor, &v.major, &v.minor, &v.build); err != nil {
		v = ptxasVersion{}
	}
	versions[path] = v
	return v
}

// StrayPtxas tells of a ptxas that comes first on PATH, where CUDA.jl looks before
// it looks in the toolkit, and that is of another major. It returns nil if there is none.
func StrayPtxas(w World, t *detect.Toolkit) []Problem {
	path, version := w.strayPtxas(t)
	if path == "" {
		return nil
	}
	problem := Problem{Message: fmt.Sprintf(
		"major versions are mixed: the toolkit at %s is CUDA %s, but CUDA.jl will run %s, which is CUDA %d.%d's and comes first on PATH",
		t.Root, t.Version, path, version.major, version.minor)}
	if after, _ := Julia.After(w, t).strayPtxas(t); after == "" {
		problem.Cure = CureSettings
	}
	return []Problem{problem}
}

func (w World) strayPtxas(t *detect.Toolkit) (path string, version ptxasVersion) {
	path = w.Machine.Program("ptxas")
	if path == "" || t.Version.IsZero() {
		return "", version
	}
	// The version lies some 20 MB into the file, so it is not read from the toolkit's own.
	if own := t.Find("ptxas"); own == path || resolve(own) == resolve(path) {
		return "", version
	}
	version = w.ptxasVersion(path)
	if version == (ptxasVersion{}) || version.major == t.Version.Major {
		return "", version
	}
	return path, version
}

// readBanner returns what follows "release " in the text that a tool prints for --version, or "".
func readBanner(path string) string {
	const (
		label      = "Cuda compilation tools, release "
		length     = 24
		windowSize = 1 << 20
		fileLimit  = 1 << 30
		// Windows overlap, so that one of them holds the whole text.
		step = windowSize - int64(len(label)) - length
	)
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()

	window := make([]byte, windowSize)
	for offset := int64(0); offset < fileLimit; offset += step {
		n, err := file.ReadAt(window, offset)
		_, rest, found := bytes.Cut(window[:n], []byte(label))
		if found && (len(rest) >= length || errors.Is(err, io.EOF)) {
			return string(rest[:min(len(rest), length)])
		}
		if err != nil {
			break
		}
	}
	return ""
}
