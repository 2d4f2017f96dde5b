package artifacts

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/cudapin/cudapin/prefs"
)

// platform is a set of tags, as in Julia's Base.BinaryPlatforms.
type platform map[string]string

// archAliases maps other names of processors to Julia's.
var archAliases = map[string]string{
	"amd64": "x86_64", "arm64": "aarch64", "ppc64le": "powerpc64le",
	"386": "i686", "i386": "i686", "arm": "armv7l",
}

func normalArch(arch string) string { return cmp.Or(archAliases[arch], arch) }

var knownArchs = []string{"x86_64", "aarch64", "powerpc64le", "i686", "armv7l", "riscv64"}

// system is the middle part of a triplet, and the tags that it stands for.
type system struct{ text, os, libc string }

var systems = []system{
	{text: "linux-gnu", os: "linux", libc: "glibc"},
	{text: "linux-musl", os: "linux", libc: "musl"},
	{text: "linux", os: "linux", libc: "glibc"},
	{text: "w64-mingw32", os: "windows"},
	{text: "apple-darwin", os: "macos"},
	{text: "unknown-freebsd", os: "freebsd"},
}

// hostPlatform returns the tags that Julia and the hooks would have, but for cuda
// itself. An empty triplet stands for this machine.
func hostPlatform(triplet, julia string) (platform, error) {
	isThisMachine := triplet == ""
	if isThisMachine {
		triplet = ownTriplet()
	}
	named := parseTriplet(strings.ToLower(triplet))
	if named == nil || named["cuda"] != "" { // Only the pin may give that tag.
		return nil, fmt.Errorf("%q is %w", triplet, ErrPlatform)
	}
	p := platform{"libgfortran_version": "5.0.0", "cxxstring_abi": "cxx11", "julia_version": julia}
	maps.Copy(p, named)
	if p["os"] != "linux" {
		return p, nil
	}

	p["libstdcxx_version"] = cmp.Or(p["libstdcxx_version"], "3.4.30")
	if p["arch"] == "aarch64" {
		if isThisMachine {
			p["tegra"] = ownTegra()
		}
		kind := "sbsa"
		if p["tegra"] != "" && p["tegra"] != notTegra {
			kind = "jetson"
		}
		p["cuda_platform"] = cmp.Or(p["cuda_platform"], kind)
	}
	if p["cuda_platform"] != "jetson" {
		p["tegra"] = notTegra
	}
	return p, nil
}

func ownTriplet() string {
	others := map[string]string{"windows": "w64-mingw32", "darwin": "apple-darwin", "freebsd": "unknown-freebsd"}
	return runtime.GOARCH + "-" + cmp.Or(others[runtime.GOOS], "linux-gnu")
}

// HostPlatform returns this machine's triplet, as [Inventory.Platform] gives it. It is "" where Julia does not run.
func HostPlatform() string {
	triplet, _ := ParsePlatform("")
	return triplet
}

// ParsePlatform returns a triplet as [Inventory.Platform] gives it, or [ErrPlatform]. An empty one stands for this machine.
func ParsePlatform(triplet string) (string, error) {
	host, err := hostPlatform(triplet, "")
	if err != nil {
		return "", err
	}
	return host.short(), nil
}

// parseTriplet returns the tags that a triplet spells out, or nil if it is not valid.
func parseTriplet(triplet string) platform {
	arch, rest, _ := strings.Cut(triplet, "-")
	i := slices.IndexFunc(systems, func(s system) bool { return strings.HasPrefix(rest+"-", s.text+"-") })
	if i < 0 {
		return nil
	}
	p := platform{"arch": normalArch(arch), "os": systems[i].os}
	if libc := systems[i].libc; libc != "" {
		p["libc"] = libc
	}
	rest = strings.TrimPrefix(rest, systems[i].text)
	for _, part := range strings.FieldsFunc(rest, func(r rune) bool { return r == '-' }) {
		tag, value, _ := strings.Cut(part, "+")
		switch {
		case value != "":
			p[tag] = value
		case part == "cxx03" || part == "cxx11":
			p["cxxstring_abi"] = part
		case strings.HasPrefix(part, "libgfortran"):
			p["libgfortran_version"] = strings.TrimPrefix(part, "libgfortran") + ".0.0"
		case strings.HasPrefix(part, "libstdcxx"):
			p["libstdcxx_version"] = "3.4." + strings.TrimPrefix(part, "libstdcxx")
		default:
			return nil
		}
	}
	if !slices.Contains(knownArchs, p["arch"]) {
		return nil
	}
	return p
}

// notTegra is the tag "tegra" of any machine that is no Jetson.
const notTegra = "none"

func ownTegra() string {
	description, err := os.ReadFile("/etc/nv_tegra_release")
	compatible, _ := os.ReadFile("/proc/device-tree/compatible")
	if errors.Is(err, fs.ErrNotExist) && !bytes.Contains(compatible, []byte("tegra")) {
		return notTegra
	}
	return tegraOf(string(description))
}

// tegraOf returns the tag that CUDA_Driver_jll's hook makes of /etc/nv_tegra_release, which starts like "# R35 (release)".
func tegraOf(description string) string {
	var l4t int
	_, err := fmt.Sscanf(strings.TrimLeft(description, "# "), "R%d", &l4t)
	switch {
	case err != nil || l4t >= 38:
		return "38"
	case l4t >= 36:
		return "36"
	case l4t == 35:
		return "35"
	}
	return "32"
}

// driverEntries returns the driver's entry for the host, if it has one. If that depends on a
// tag that the host lacks, such as an unnamed release of JetPack, it returns each that Julia may take.
func (p platform) driverEntries(entries []entry) []*entry {
	var fitting []*entry
	for i, e := range entries {
		isForServer := e.tags["tegra"] == notTegra && p["cuda_platform"] == "jetson"
		if p.accepts(e.tags) && !isForServer {
			fitting = append(fitting, &entries[i])
		}
	}
	return fitting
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
	for _, tag := range []string{"arch", "os", "libc", "cuda_platform", "tegra"} {
		if p[tag] != "" && p[tag] != notTegra {
			q[tag] = p[tag]
		}
	}
	return q.triplet()
}

// accepts compares every tag that both have, but for cuda, which each hook compares in its own way.
func (p platform) accepts(entry platform) bool {
	for tag, theirs := range entry {
		if ours, isShared := p[tag]; isShared && !tagFits(tag, ours, theirs) {
			return false
		}
	}
	return true
}

// tagFits compares the host's value of a tag with an entry's.
func tagFits(tag, host, entry string) bool {
	switch tag {
	case "julia_version":
		// Only major and minor count.
		hostVersion, _ := prefs.ParseVersion(host)
		entryVersion, _ := prefs.ParseVersion(entry)
		return hostVersion == entryVersion
	case "libstdcxx_version":
		// The host's is an upper bound. Both are 3.4.N, so the shorter text is the older.
		return cmp.Or(cmp.Compare(len(entry), len(host)), cmp.Compare(entry, host)) <= 0
	}
	return host == entry
}

// choose is Julia's select_platform. Of the entries that fit, it takes the one
// with the fewest tags on one side only, then the greatest triplet as text.
func (p platform) choose(entries []entry, fits func(cuda string) bool) *entry {
	var best *entry
	for i, e := range entries {
		if !p.accepts(e.tags) {
			continue
		}
		if cuda, isTagged := e.tags["cuda"]; isTagged && !fits(cuda) {
			continue
		}
		if best == nil || !p.prefers(best.tags, e.tags) {
			best = &entries[i]
		}
	}
	return best
}

// prefers reports whether a is a strictly better match for the host than b.
func (p platform) prefers(a, b platform) bool {
	return cmp.Or(cmp.Compare(p.unsharedTags(b), p.unsharedTags(a)), cmp.Compare(a.triplet(), b.triplet())) > 0
}

// unsharedTags counts the tags that only the host or only the entry has.
func (p platform) unsharedTags(entry platform) int {
	// The hooks add cuda and cuda_local to the host's tags.
	count := len(p) + 2
	for tag := range entry {
		_, isShared := p[tag]
		if isShared || tag == "cuda" || tag == "cuda_local" {
			count--
		} else {
			count++
		}
	}
	return count
}
