package artifacts

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// platform is a set of tags, as in Julia's Base.BinaryPlatforms.
type platform map[string]string

func normalArch(arch string) string {
	aliases := map[string]string{"amd64": "x86_64", "arm64": "aarch64", "ppc64le": "powerpc64le", "386": "i686", "i386": "i686", "arm": "armv7l"}
	return cmp.Or(aliases[arch], arch)
}

// systems lists the middle parts of triplets and the tags that they stand for.
var systems = []struct{ text, os, libc string }{
	{"linux-gnu", "linux", "glibc"},
	{"linux-musl", "linux", "musl"},
	{"linux", "linux", "glibc"},
	{"w64-mingw32", "windows", ""},
	{"apple-darwin", "macos", ""},
	{"unknown-freebsd", "freebsd", ""},
}

// hostPlatform returns the tags that Julia and the hooks would have, but for cuda itself.
func hostPlatform(triplet, julia string) (platform, error) {
	p := platform{"libgfortran_version": "5.0.0", "cxxstring_abi": "cxx11", "julia_version": julia}
	own := triplet == ""
	if own {
		system := map[string]string{"windows": "w64-mingw32", "darwin": "apple-darwin", "freebsd": "unknown-freebsd"}[runtime.GOOS]
		triplet = runtime.GOARCH + "-" + cmp.Or(system, "linux-gnu")
	}
	if !p.parse(strings.ToLower(triplet)) {
		return nil, fmt.Errorf("%q is %w", triplet, ErrPlatform)
	}
	if p["os"] == "linux" {
		p["libstdcxx_version"] = cmp.Or(p["libstdcxx_version"], "3.4.30")
	}
	if p["os"] == "linux" && p["arch"] == "aarch64" && p["cuda_platform"] == "" {
		if p["cuda_platform"] = "sbsa"; own && isTegra() {
			p["cuda_platform"] = "jetson"
		}
	}
	return p, nil
}

// HostPlatform returns this machine's triplet, as [Inventory.Platform] gives it. It is "" where Julia does not run.
func HostPlatform() string {
	host, err := hostPlatform("", "")
	if err != nil {
		return ""
	}
	return host.short()
}

func (p platform) parse(triplet string) bool {
	arch, rest, _ := strings.Cut(triplet, "-")
	p["arch"] = normalArch(arch)
	for _, s := range systems {
		if tags, ok := strings.CutPrefix(rest+"-", s.text+"-"); ok && p["os"] == "" {
			if p["os"], rest = s.os, strings.TrimSuffix(tags, "-"); s.libc != "" {
				p["libc"] = s.libc
			}
		}
	}
	for _, part := range strings.FieldsFunc(rest, func(r rune) bool { return r == '-' }) {
		tag, value, _ := strings.Cut(part, "+")
		switch {
		case value != "" && tag != "cuda": // that one is the pin's to give
			p[tag] = value
		case part == "cxx03" || part == "cxx11":
			p["cxxstring_abi"] = part
		case strings.HasPrefix(part, "libgfortran"):
			p["libgfortran_version"] = strings.TrimPrefix(part, "libgfortran") + ".0.0"
		case strings.HasPrefix(part, "libstdcxx"):
			p["libstdcxx_version"] = "3.4." + strings.TrimPrefix(part, "libstdcxx")
		default:
			return false
		}
	}
	return p["os"] != "" && slices.Contains([]string{"x86_64", "aarch64", "powerpc64le", "i686", "armv7l", "riscv64"}, p["arch"])
}

func isTegra() bool {
	_, err := os.Stat("/etc/nv_tegra_release")
	compatible, _ := os.ReadFile("/proc/device-tree/compatible")
	return err == nil || bytes.Contains(compatible, []byte("tegra"))
}

// triplet spells the platform as Julia does, except that Julia orders the last tags by their hashes.
func (p platform) triplet() string {
	text := p["arch"] + "-" + p["os"]
	for _, s := range slices.Backward(systems) {
		if s.os == p["os"] && s.libc == p["libc"] {
			text = p["arch"] + "-" + s.text
		}
	}
	text += p["call_abi"]
	if v := p["libgfortran_version"]; v != "" {
		major, _, _ := strings.Cut(v, ".")
		text += "-libgfortran" + major
	}
	if abi := p["cxxstring_abi"]; abi != "" {
		text += "-" + abi
	}
	if v := p["libstdcxx_version"]; v != "" {
		text += "-libstdcxx" + v[strings.LastIndex(v, ".")+1:]
	}
	spelt := []string{"arch", "os", "libc", "call_abi", "libgfortran_version", "cxxstring_abi", "libstdcxx_version", "os_version"}
	for _, tag := range slices.Sorted(maps.Keys(p)) {
		if !slices.Contains(spelt, tag) {
			text += "-" + tag + "+" + p[tag]
		}
	}
	return text
}

// short leaves out the tags that no CUDA artifact has.
func (p platform) short() string {
	q := platform{}
	for _, tag := range []string{"arch", "os", "libc", "cuda_platform"} {
		if p[tag] != "" {
			q[tag] = p[tag]
		}
	}
	return q.triplet()
}

// accepts compares every tag that both have, but for cuda, which each hook compares in its own way.
func (p platform) accepts(entry platform) bool {
	for tag, theirs := range entry {
		ours, shared := p[tag]
		switch {
		case !shared || ours == theirs:
		case tag == "julia_version":
			a, _ := prefs.ParseVersion(ours)
			if b, _ := prefs.ParseVersion(theirs); a != b {
				return false
			}
		case tag == "libstdcxx_version": // 3.4.N, and ours is a cap
			if cmp.Or(cmp.Compare(len(theirs), len(ours)), cmp.Compare(theirs, ours)) > 0 {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// choose is Julia's select_platform. Of the entries that fit, it takes the one
// with the fewest tags on one side only, then the greatest triplet as text.
func (p platform) choose(entries []entry, fits func(cuda string) bool) *entry {
	var best *entry
	var least int
	for i, e := range entries {
		if cuda, tagged := e.tags["cuda"]; !p.accepts(e.tags) || tagged && !fits(cuda) {
			continue
		}
		// The hooks add cuda and cuda_local to the host's tags.
		loss := len(p) + 2
		for tag := range e.tags {
			if _, shared := p[tag]; shared || tag == "cuda" || tag == "cuda_local" {
				loss--
			} else {
				loss++
			}
		}
		if best == nil || loss < least || loss == least && e.tags.triplet() >= best.tags.triplet() {
			best, least = &entries[i], loss
		}
	}
	return best
}
