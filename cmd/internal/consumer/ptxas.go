package consumer

import (
	"bytes"
	"cmp"
	"debug/elf"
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

// readPtxasVersion reads the version out of the program, without running it. libnvvm has the same text.
func readPtxasVersion(path string) ptxasVersion {
	// The text reads "12.9, V12.9.86".
	var v ptxasVersion
	if _, err := fmt.Sscanf(readBanner(path), "%d.%d, V%d.%d.%d", &v.major, &v.minor, &v.major, &v.minor, &v.build); err != nil {
		return ptxasVersion{}
	}
	return v
}

// CompilerConflict reports when the ptxas that CUDA.jl or nvcc runs is of another major version than the
// toolkit. That ptxas may be in the toolkit itself, or come first on PATH with no libcudart.
func (c *Consumer) CompilerConflict(w World, t *detect.Toolkit) []Problem {
	path, version := c.mismatchedPtxas(w, t)
	if path == "" {
		return nil
	}
	problem := Problem{Message: fmt.Sprintf("major versions are mixed: the toolkit at %s is CUDA %s, but %s will run %s, which is CUDA %d.%d's",
		t.Root, t.Version, c.Title, path, version.major, version.minor)}
	if after, _ := c.mismatchedPtxas(c.After(w, t), t); after == "" {
		problem.Fix = FixBySettings
	}
	return []Problem{problem}
}

// mismatchedPtxas returns an empty path if the consumer's ptxas fits the toolkit, or its version is not known.
func (c *Consumer) mismatchedPtxas(w World, t *detect.Toolkit) (path string, version ptxasVersion) {
	path = c.search(w).found["ptxas"]
	if c == Julia {
		path = cmp.Or(w.Machine.Program("ptxas"), path)
	}
	if path == "" || t.Version.IsZero() {
		return "", version
	}
	version = readPtxasVersion(path)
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
		windowSize = 32 << 10
		fileLimit  = 1 << 30
		// Windows overlap, so that one of them holds the whole text.
		step = windowSize - int64(len(label)) - length
	)
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()

	// The text lies a few kilobytes into the constants, which follow tens of megabytes of code.
	var start int64
	if object, err := elf.NewFile(file); err == nil && object.Section(".rodata") != nil {
		start = int64(object.Section(".rodata").Offset)
	}
	window := make([]byte, windowSize)
	for offset := start; offset < fileLimit; offset += step {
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
