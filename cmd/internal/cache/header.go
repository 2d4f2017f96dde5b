package cache

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// The layout below follows write_header in Julia's src/staticdata_utils.c and
// parse_cache_header in base/loading.jl.
const (
	magic = "\xfbjli\r\n\x1a\n"
	// Julia 1.10 and 1.12 both say 12, although their layouts differ.
	formatVersion = 12
	littleEndian  = 0xfeff
	pointerSize   = 8
)

var (
	errNotACache = errors.New("it does not start as a precompile cache does")
	errCutOff    = errors.New("it is cut off")
	errBlockSize = errors.New("its header is corrupt")
)

// preamble starts both a .ji file and the heap in its native image.
type preamble struct {
	os, arch  string
	juliaText string
	julia     juliaVersion
	inImage   bool
	// checksum has the CRC of the heap in its low half.
	checksum uint64
	// heapStart and heapEnd count from the magic. In a .ji file with a native image they are 0.
	heapStart, heapEnd uint64
}

// header is all that Julia looks at to decide whether it can reuse a file.
type header struct {
	preamble
	module module
	build  buildID
	// includes starts with the package's entry file.
	includes       []include
	preferenceKeys []string
	preferenceHash uint64
	sourceOffset   uint64
	// required lists the packages that were loaded, direct dependencies or not.
	required []requirement
	// flags has the options with which it was made: see [File.Serves].
	flags uint8
	// hasImage reports whether the heap is in a native image beside the .ji file.
	hasImage bool
	// targets lists what each version of the code in that image needs of the CPU.
	targets []features
}

// buildID tells one precompilation of a package from all others.
type buildID struct {
	high, low uint64
}

type requirement struct {
	module module
	build  buildID
}

// include is a file whose change makes Julia recompile.
type include struct {
	// path may start with "@depot".
	path string
	// modified is in seconds. If it is negative, size and crc count instead.
	modified float64
	size     uint64
	crc      uint32
}

func parsePreamble(c *cursor) (preamble, error) {
	if string(c.bytes(uint64(len(magic)))) != magic {
		return preamble{}, errNotACache
	}
	format := c.number(2)
	byteOrder := c.number(2)
	wordSize := c.number(1)

	var p preamble
	p.os = c.terminatedText()
	p.arch = c.terminatedText()
	p.juliaText = c.terminatedText()
	p.julia = parseJulia(p.juliaText)
	c.terminatedText() // the git branch
	c.terminatedText() // the git commit
	p.inImage = c.number(1) != 0

	// Julia skips a file that ends here, and throws on one that ends later.
	if c.short || c.offset == len(c.data) {
		return preamble{}, errNotACache
	}
	if format != formatVersion || byteOrder != littleEndian || wordSize != pointerSize {
		return preamble{}, fmt.Errorf("its format (%d, with %d-byte pointers) is not known", format, wordSize)
	}
	if !p.julia.readable() {
		return preamble{}, fmt.Errorf("the format of Julia %q is not known", p.juliaText)
	}

	p.checksum = c.number(8)
	p.heapStart = c.number(8)
	p.heapEnd = c.number(8)
	return p, nil
}

// parseHeader reads the start of a .ji file. With errCutOff or errBlockSize it
// also returns what it has read, so that the caller knows whose file it is.
func parseHeader(data []byte) (*header, error) {
	c := &cursor{data: data}
	p, err := parsePreamble(c)
	if err != nil {
		return nil, err
	}
	if p.inImage {
		return nil, errNotACache
	}
	h := &header{preamble: p}

	h.flags = uint8(c.number(1))
	for name := range c.list {
		m := module{name: name, uuid: c.uuid()}
		low := c.number(8)
		if h.module.name == "" {
			h.module = m
			h.build = buildID{high: p.checksum, low: low}
		}
	}

	blockSize := c.number(8)
	blockStart := c.offset
	h.includes = parseIncludes(c, p.julia)
	h.preferenceKeys = slices.Collect(c.list)
	h.preferenceHash = c.number(8)
	h.sourceOffset = c.number(8)
	if !c.short && uint64(c.offset-blockStart) != blockSize {
		return h, errBlockSize
	}

	for name := range c.list {
		r := requirement{module: module{name: name, uuid: c.uuid()}}
		r.build.high = c.number(8)
		r.build.low = c.number(8)
		h.required = append(h.required, r)
	}
	targetsSize := c.number(4)
	if c.short {
		return h, errCutOff
	}
	// Julia does not throw on a file that ends within the targets.
	h.hasImage, h.targets = targetsSize > 0, parseTargets(c.bytes(targetsSize), p.arch)
	return h, nil
}

func parseIncludes(c *cursor, julia juliaVersion) []include {
	var includes []include
	for path := range c.list {
		inc := include{path: path}
		if julia.recordsContent() {
			inc.size = c.number(8)
			inc.crc = uint32(c.number(4))
		}
		inc.modified = math.Float64frombits(c.number(8))

		// The names of the submodule that included the file are of no use here.
		if moduleIndex := c.number(4); moduleIndex != 0 {
			for range c.list {
			}
		}

		// A path that starts with NUL stands for a "using", which header.required covers.
		if !strings.HasPrefix(path, "\x00") {
			includes = append(includes, inc)
		}
	}
	return includes
}

// sourceListCutOff reports whether a whole .ji file ends within the name or
// length of one of the sources that it embeds. From 1.11 Julia reads those with
// the header, and throws. It skips a file that ends within a source's text.
func (h *header) sourceListCutOff(data []byte) bool {
	if !h.julia.recordsContent() || h.sourceOffset == 0 || h.sourceOffset >= uint64(len(data)) {
		return false
	}
	c := &cursor{data: data, offset: int(h.sourceOffset)}
	for range c.list {
		length := c.number(8)
		if !c.short && length >= uint64(len(data)-c.offset) {
			return false
		}
		c.bytes(length)
	}
	return c.short
}
