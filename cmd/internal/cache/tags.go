package cache

import (
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
)

// Kind says what form a cuda tag has.
type Kind int

// The forms of a cuda tag.
const (
	// None is "none": the JLL found no CUDA.
	None Kind = iota
	// Exact is a major and a minor version.
	Exact
	// MajorOnly is a major version, as CUDA_Compiler_jll has it before 0.5.
	MajorOnly
	// Unversioned is "local", as CUDA_Runtime_jll has it for CUDA.jl 4.
	Unversioned
)

// Tags is the choice that a JLL made when it was precompiled.
type Tags struct {
	// CUDA is the cuda tag as the JLL spells it.
	CUDA string
	Kind Kind
	// Version is zero unless Kind is Exact or MajorOnly.
	Version cuda.Version
	// Local reports whether the JLL was in local mode.
	Local bool
}

func (s *Set) readTags(f *File) (Tags, error) {
	heap, err := f.readHeap()
	if err != nil {
		return Tags{}, err
	}
	return tagsIn(heap, f.header, s.heapOf)
}

func (f *File) readHeap() (*heap, error) {
	if f.err != nil {
		return nil, f.err
	}
	data, err := f.content()
	if err != nil {
		return nil, err
	}
	if f.header.hasImage {
		if data, err = f.image(data); err != nil {
			return nil, err
		}
	}
	return findHeap(data, f.header)
}

// heapOf returns the heap of a dependency, or nil if no depot has a valid cache of that build.
func (s *Set) heapOf(r requirement) *heap {
	for _, f := range s.listed(r.module) {
		if f.header == nil || f.header.build != r.build {
			continue
		}
		if heap, err := f.readHeap(); err == nil {
			return heap
		}
	}
	return nil
}

// readPlatform follows a platform's pointers. Its values are always in its own
// heap. But Julia 1.12 shares equal string literals between packages, so in a
// JLL that depends on another, the name of a tag may lie in the other's heap.
func readPlatform(own *heap, entries []entry, h *header, heapOf func(requirement) *heap) (map[string]string, error) {
	platform := map[string]string{}
	for _, e := range entries {
		name := own.text(e.key)
		if i, offset, isLink := link(e.key); isLink {
			if i >= len(h.required) {
				return nil, errUnknownLayout
			}
			other := heapOf(h.required[i])
			if other == nil {
				return nil, fmt.Errorf("a part of it lies in a cache of %q that is gone", h.required[i].module.name)
			}
			if name = textAt(other.data, offset); name == "" {
				return nil, errUnknownLayout
			}
		}

		// The names "os" and "arch" lie in the system image, and stay empty here.
		platform[name] = own.text(e.value)
		if name != "" && platform[name] == "" {
			return nil, errUnknownLayout
		}
	}
	return platform, nil
}

// tagsIn accepts the platform in a heap only if all that can be compared with the header agrees.
func tagsIn(own *heap, h *header, heapOf func(requirement) *heap) (Tags, error) {
	var platforms []map[string]string
	for _, entries := range own.platforms() {
		platform, err := readPlatform(own, entries, h, heapOf)
		if err != nil {
			return Tags{}, err
		}
		if platform["cuda"] != "" {
			platforms = append(platforms, platform)
		}
	}
	if len(platforms) != 1 {
		return Tags{}, fmt.Errorf("its heap holds %d platforms with a cuda tag instead of one", len(platforms))
	}
	platform := platforms[0]

	// The tag has no suffix such as -rc1.
	release, _, _ := strings.Cut(h.juliaText, "-")
	release, _, _ = strings.Cut(release, "+")
	if platform["julia_version"] != release {
		return Tags{}, errors.New("its heap and its header name different Julia versions")
	}
	if wrapper := h.wrapperTag(); wrapper != "" && wrapper != platform["cuda"] {
		return Tags{}, errors.New("its heap and its header name different CUDA versions")
	}
	return parseTags(platform["cuda"], platform["cuda_local"])
}

var wrapperFile = regexp.MustCompile(`/wrappers/[^/]*-cuda\+([^/-]*)(?:-[^/]*)?\.jl$`)

// wrapperTag returns the 12.9 of an included src/wrappers/x86_64-linux-gnu-cuda+12.9.jl.
// There is such a file only if the JLL selected an artifact.
func (h *header) wrapperTag() string {
	for _, inc := range h.includes {
		if match := wrapperFile.FindStringSubmatch(filepath.ToSlash(inc.path)); match != nil {
			return match[1]
		}
	}
	return ""
}

// parseTags takes "" for a cuda_local that is missing, as it is in old releases.
func parseTags(cuda, cudaLocal string) (Tags, error) {
	if cudaLocal != "" && cudaLocal != "true" && cudaLocal != "false" {
		return Tags{}, fmt.Errorf("its cuda_local tag is %q", cudaLocal)
	}
	tags := Tags{CUDA: cuda, Local: cudaLocal == "true"}
	tags.Version, _ = prefs.ParseVersion(cuda)

	switch cuda {
	case "none":
		tags.Kind = None
	case "local":
		tags.Kind = Unversioned
		tags.Local = true
	case tags.Version.String():
		tags.Kind = Exact
	case strconv.Itoa(tags.Version.Major):
		tags.Kind = MajorOnly
	default:
		return Tags{}, fmt.Errorf("its cuda tag is %q", cuda)
	}
	return tags, nil
}
