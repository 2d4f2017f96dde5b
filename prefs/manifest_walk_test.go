package prefs

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
)

// asPkgWrites has every kind of line that the walk knows.
const asPkgWrites = `# This file is machine-generated - editing it directly is not advised

julia_version = "1.11.9"
manifest_format = "2.0"
project_hash = "a334"

[[deps.A]]
deps = ["B", "C_jll"]
git-tree-sha1 = "5970"
pinned = true
uuid = "47edcb42-4c32-4615-8424-f2b9edc5f35b"
version = "1.23.0"
weakdeps = ["B"]

    [deps.A.extensions]
    ABExt = "B"
    ACExt = ["B", "C_jll"]

[[deps.B]]
path = "../dev/B"
uuid = "621f4979-c628-5d54-868e-fcf4e3e8185c"

    [deps.B.extensions]
    uuid = "A"

    [deps.B.weakdeps]
    A = "47edcb42-4c32-4615-8424-f2b9edc5f35b"

[[deps.C_jll]]
repo-url = "https://example.org/C.jl#main"
uuid = "76a88914-d11a-5bdc-97e0-2f5a05c973a2"
version = "0.21.0+1"
`

// walkAgrees fails unless the walk declines a text or reads it as the full parser does.
func walkAgrees(t *testing.T, text string) (wasWalked bool) {
	t.Helper()
	const path = "/app/Manifest.toml"
	walked := walkManifest(path, []byte(text))
	if walked == nil {
		return false
	}
	parsed := parseManifest(path, []byte(text))
	samePackages := slices.EqualFunc(walked.packages, parsed.packages, func(a, b Package) bool { return reflect.DeepEqual(a, b) })
	if parsed.err != nil || parsed.fault != nil || walked.julia != parsed.julia || !samePackages {
		t.Fatalf("the walk gave %+v, and the parser %+v, for:\n%s", walked, parsed, text)
	}
	return true
}

func TestWalkTakesWhatPkgWrites(t *testing.T) {
	for _, text := range []string{asPkgWrites, strings.ReplaceAll(asPkgWrites, "\n", "\r\n"), strings.TrimSpace(asPkgWrites)} {
		if !walkAgrees(t, text) {
			t.Errorf("the walk declined:\n%s", text)
		}
	}
}

func TestWalkAgreesAfterAnyOneByteChange(t *testing.T) {
	for i := range len(asPkgWrites) {
		head, tail := asPkgWrites[:i], asPkgWrites[i:]
		walkAgrees(t, head)
		walkAgrees(t, head+tail[1:])
		for _, c := range []byte("\x00\t\n\r \"#',.=A[\\]a{\x7f\xff") {
			walkAgrees(t, head+string([]byte{c})+tail)
			walkAgrees(t, head+string([]byte{c})+tail[1:])
		}
	}
}

func TestWalkAgreesAfterLinesAreMixed(t *testing.T) {
	original := strings.Split(asPkgWrites, "\n")
	pool := slices.Concat(original, []string{
		"[deps.A.deps]", "[deps.A.weakdeps]", "[deps.B.syntax]", "[deps.B]", "[deps]", "[[deps.A.extensions]]", "[[A]]", "[[deps.D]]",
		"deps = []", `deps = "B"`, "deps = true", `extensions = "x"`, `path = ""`, "path = false", `uuid = "x"`, `uuid = ["x"]`,
		"version = true", `julia_version = ["1.10.0"]`, "manifest_format = false", "<<<<<<< HEAD", "\ufeff",
	})
	random := rand.New(rand.NewPCG(1, 2))
	const tries = 20_000
	walked := 0
	for range tries {
		lines := slices.Clone(original)
		for range 1 + random.IntN(3) {
			at := random.IntN(len(lines))
			removed := random.IntN(2)
			added := []string{pool[random.IntN(len(pool))]}[:random.IntN(2)]
			lines = slices.Replace(lines, at, at+removed, added...)
		}
		if walkAgrees(t, strings.Join(lines, "\n")) {
			walked++
		}
	}
	if walked < tries/10 || walked > tries*9/10 {
		t.Errorf("%d of %d texts were walked, which tests little", walked, tries)
	}
}

func FuzzWalkManifest(f *testing.F) {
	f.Add(asPkgWrites)
	f.Fuzz(func(t *testing.T, text string) { walkAgrees(t, text) })
}
