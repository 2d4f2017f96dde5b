//go:build realworld && linux && amd64

package artifacts

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/artifacts/internal/treehash"
	"github.com/cudapin/cudapin/artifacts/internal/unpack"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func pick[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

func output(t *testing.T, dir string, words ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), words[0], words[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir(), "JULIA_PKG_SERVER="}, t.Output()
	out, err := cmd.Output()
	fixture.Must(t, err)
	return string(out)
}

func randomTree(t *testing.T, r *rand.Rand, dir string, depth int) {
	fixture.Must(t, os.MkdirAll(dir, 0o755))
	for _, name := range []string{"a", "a.b", "a0", "a-", "A", "é", "b c", strings.Repeat("long", 30)} {
		switch path := dir + "/" + name; r.IntN(8) {
		case 0, 1:
			fixture.Must(t, os.WriteFile(path, make([]byte, r.IntN(2000)), pick[os.FileMode](r, 0o644, 0o755, 0o655, 0o700)))
		case 2:
			fixture.Link(t, path, pick(r, "a", "../x", "/absent", "é"))
		case 3, 4:
			if depth > 0 {
				randomTree(t, r, path, depth-1)
			}
		}
	}
}

func TestRealGitHasOurTreeHash(t *testing.T) {
	for seed := range uint64(30) {
		dir := t.TempDir()
		randomTree(t, rand.New(rand.NewPCG(seed, 0)), dir, 3)
		want := strings.TrimSpace(output(t, dir, "sh", "-c", "git init -q -b main && git add -A && git write-tree"))
		tree, err := treehash.Dir(t.Context(), dir)
		fixture.Must(t, err)
		streamed, err := unpack.Into(t.TempDir(), strings.NewReader(output(t, dir, "tar", "-c", "--format", []string{"gnu", "pax"}[seed%2], "-z", ".")), limits)
		if tree.Hash() != want || streamed != want {
			t.Errorf("seed %d: git has %s, the disk %s, and the stream %s, %v", seed, want, tree.Hash(), streamed, err)
		}
	}
}

// selectScript gives each case's host the tags that the hooks add, and leaves the choice to Julia.
const selectScript = `
using Artifacts, Base.BinaryPlatforms
function dependent(a::String, b::String, a_is_host::Bool, _::Bool)
    host, entry = VersionNumber.(a_is_host ? (a, b) : (b, a))
    host.major == entry.major && (host.minor == entry.minor || host.major >= 11 && entry.minor < host.minor)
end
for line in eachline("cases")
    file, arch, cuda, rule = split(line)
    host = HostPlatform(Platform(String(arch), "linux"; libgfortran_version="5.0.0", cxxstring_abi="cxx11", libstdcxx_version="3.4.30",
        julia_version="1.12.5", cuda=String(cuda), cuda_local="false"))
    arch == "aarch64" && (host["cuda_platform"] = "sbsa")
    rule == "Other" && BinaryPlatforms.set_compare_strategy!(host, "cuda", dependent)
    println(something(artifact_hash(String(rule), abspath(file); platform=host), "none"))
end`

func TestRealJuliaSelectsTheSameEntry(t *testing.T) {
	r, p := rand.New(rand.NewPCG(1, 0)), newProject(t, "")
	var cases, ours []string
	for i := range 400 {
		name, arch, pin := pick(r, "CUDA_Runtime", "Other"), pick(r, "x86_64", "aarch64"), pick(r, "10.2", "11.8", "12.4", "12.10")
		text := ""
		for j := range 1 + r.IntN(16) {
			text += fmt.Sprintf("[[%s]]\ngit-tree-sha1 = \"%040x\"\narch = %q\nos = %q\n", name, j, pick(r, arch, arch, "amd64", "aarch64"), pick(r, "linux", "linux", "Linux", "windows"))
			for _, tag := range [][]string{{"cuda", "10.1", "10.2", "11.4", "11.8", "12.0", "12.4", "12.9", "12.10"}, {"cxxstring_abi", "", "", "", "cxx11", "cxx03"},
				{"libgfortran_version", "", "", "", "", "5.0.0", "4.0.0"}, {"libstdcxx_version", "", "", "", "", "3.4.26", "3.4.9", "3.4.33"},
				pick(r, []string{"cuda_platform", "", "sbsa", "jetson"}, []string{"cuda_platform", ""})} {
				if value := pick(r, append(tag[1:], "")...); value != "" {
					text += fmt.Sprintf("%s = %q\n", tag[0], value)
				}
			}
		}
		file := fmt.Sprint(i, ".toml")
		p.write(file, text)
		p.write("app/LocalPreferences.toml", fixture.Pin(pin, false))
		cases, ours = append(cases, strings.Join([]string{file, arch, pin, name}, " ")), append(ours, "none")
		if plan := p.plan(Options{File: p.root + "/" + file, Platform: arch + "-linux-gnu"}); len(plan.Artifacts) > 0 {
			ours[i] = plan.Artifacts[0].Tree
		}
	}
	p.write("cases", strings.Join(cases, "\n"))
	home, _ := os.UserHomeDir()
	for _, julia := range []string{"1.10", "1.12"} {
		theirs := strings.Fields(output(t, p.root, cmp.Or(os.Getenv("CUDAPIN_REALWORLD"), home+"/.cache/cudapin-realworld")+"/julia-"+julia+"/bin/julia", "-e", selectScript))
		for i := range cases {
			if theirs[i] != ours[i] {
				t.Errorf("Julia %s, case %s: %s, and we %s\n%s", julia, cases[i], theirs[i], ours[i], fixture.Read(t, fmt.Sprint(p.root, "/", i, ".toml")))
			}
		}
	}
}
