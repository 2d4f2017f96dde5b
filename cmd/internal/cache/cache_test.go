package cache

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

var fixtures = []struct {
	name, pkg, table, cuda string
	local                  bool
}{
	{name: "1.10/none", pkg: prefs.Runtime, cuda: "none"},
	{name: "1.10/none-no-image", pkg: prefs.Runtime, cuda: "none"},
	{name: "1.10/driver-12.9", pkg: prefs.Runtime, cuda: "12.9"},
	{name: "1.12/none", pkg: prefs.Runtime, cuda: "none"},
	{name: "1.12/none-no-image", pkg: prefs.Runtime, cuda: "none"},
	{name: "1.12/driver-12.9", pkg: prefs.Runtime, cuda: "12.9"},
	{name: "1.12/pinned-12.4", pkg: prefs.Runtime, table: "version = '12.4'\nlocal = 'true'", cuda: "12.4", local: true},
	{name: "1.12/local-12.4", pkg: prefs.Runtime, table: "local = 'true'", cuda: "12.4", local: true},
	// actual_version is not hashed.
	{name: "1.12/legacy-12.4", pkg: prefs.Runtime, table: "version = 'local'\nactual_version = '12.6'\nlocal = 'true'", cuda: "12.4", local: true},
	// Nor is the runtime's table, for the compiler.
	{name: "1.12/compiler-13.3", pkg: prefs.Compiler, table: "version = '12.4'", cuda: "13.3"},
	{name: "1.12/compiler-13", pkg: prefs.Compiler, cuda: "13"},
}

func TestFixturesFitAndTellTheirTags(t *testing.T) {
	for _, test := range fixtures {
		t.Run(test.name, func(t *testing.T) {
			w := newWorld(t, test.name[:4])
			w.add(test.name)
			w.pin(test.table)
			f, verdict := w.only(test.pkg)
			tags, err := f.Baked()
			if verdict != fits || err != nil || tags.CUDA != test.cuda || tags.Local != test.local {
				t.Errorf("got %+v, %+v, %v", verdict, tags, err)
			}
		})
	}
}

func TestJudge(t *testing.T) {
	later := time.Unix(1800000000, 0)
	tests := []struct {
		name, julia string
		change      func(w *world, ji string)
		want        Fit
		why         string
	}{
		{name: "a pin", want: Unused, why: "other preferences", change: func(w *world, _ string) {
			w.pin("version = '12.9'")
		}},
		{name: "a key that is not hashed", want: Fits, change: func(w *world, _ string) {
			w.pin("colour = 'green'")
		}},
		{name: "an inherited pin that is cleared", want: Fits, change: func(w *world, _ string) {
			fixture.Write(w, w.path("app/Project.toml"), fixture.Listing+"[preferences.CUDA_Runtime_jll]\nversion = '12.4'")
			w.pin("__clear__ = ['version']")
		}},
		{name: "an array as the version", want: Unknown, why: "hash is not known", change: func(w *world, _ string) {
			w.pin("version = ['12.4']")
		}},
		{name: "another release in the Manifest", want: Unused, why: "not installed", change: func(w *world, _ string) {
			w.replace(w.path("app/Manifest.toml"), "1111", "3333")
		}},
		{name: "a copy in development", want: Unused, why: "another copy", change: func(w *world, _ string) {
			fixture.Write(w, w.path("app/dev/src/CUDA_Runtime_jll.jl"), fixture.Read(w, w.path(entryFile)))
			w.replace(w.path("app/Manifest.toml"), `version = "0.21.0+1"`, `path = "dev"`)
		}},
		{name: "the same copy in development", want: Fits, change: func(w *world, _ string) {
			w.replace(w.path("app/Manifest.toml"), `version = "0.21.0+1"`, `path = "../depot/packages/CUDA_Runtime_jll/rHNkN"`)
		}},
		{name: "a Manifest without the JLL", want: Unused, why: "does not load", change: func(w *world, _ string) {
			fixture.Write(w, w.path("app/Manifest.toml"), "")
		}},
		{name: "the JLL in a later environment", want: Fits, change: func(w *world, _ string) {
			fixture.Write(w, w.path("other/Project.toml"), "")
			fixture.Write(w, w.path("other/Manifest.toml"), "")
			w.options.Env["JULIA_LOAD_PATH"] = w.path("other") + string(os.PathListSeparator) + w.path("app")
			w.options.Project = w.path("other")
		}},
		{name: "no Manifest", want: Unknown, why: "no Manifest", change: func(w *world, _ string) {
			fixture.Must(w, os.Remove(w.path("app/Manifest.toml")))
		}},
		{name: "a broken Manifest", want: Unknown, why: "cannot be read", change: func(w *world, _ string) {
			fixture.Write(w, w.path("app/Manifest.toml"), "[")
		}},
		{name: "an edited source", want: Unused, why: "has changed", change: func(w *world, _ string) {
			w.replace(w.path(entryFile), "Test", "Best")
		}},
		{name: "a touched driver", julia: "1.10", want: Unused, why: "has changed", change: func(w *world, _ string) {
			w.touch(w.path("depot/libcuda.so.1"), later)
		}},
		{name: "a touched driver", julia: "1.12", want: Fits, change: func(w *world, _ string) {
			w.touch(w.path("depot/libcuda.so.1"), later)
		}},
		{name: "a time that Docker rounded", want: Fits, change: func(w *world, _ string) {
			w.touch(w.path(entryFile), time.Unix(1700000000, 0))
		}},
		{name: "no driver", want: Unused, why: "is not here", change: func(w *world, _ string) {
			fixture.Must(w, os.Remove(w.path("depot/libcuda.so.1")))
		}},
		{name: "a moved depot", julia: "1.10", want: Unused, why: "another copy", change: func(w *world, _ string) {
			fixture.Must(w, os.Rename(w.path("depot"), w.path("site")))
		}},
		{name: "a moved depot", julia: "1.12", want: Fits, change: func(w *world, _ string) {
			fixture.Must(w, os.Rename(w.path("depot"), w.path("site")))
		}},
		{name: "no native image", want: Unused, why: "image is missing", change: func(w *world, ji string) {
			fixture.Must(w, os.Remove(strings.TrimSuffix(ji, "ji")+"so"))
		}},
		{name: "another patch release", want: Unused, why: "made by Julia", change: func(w *world, _ string) {
			w.options.Julia += ".1"
		}},
		{name: "a Manifest from an older Julia", julia: "1.12", want: Fits, change: func(w *world, _ string) {
			w.options.Julia = ""
			w.replace(w.path("app/Manifest.toml"), "manifest_format", "julia_version = '1.12.1'\nmanifest_format")
		}},
		{name: "a Manifest from a newer Julia", julia: "1.12", want: Unknown, why: "--julia", change: func(w *world, _ string) {
			w.options.Julia = ""
			w.replace(w.path("app/Manifest.toml"), "manifest_format", "julia_version = '1.12.9'\nmanifest_format")
		}},
		{name: "another architecture", want: Unused, why: "aarch64", change: func(w *world, ji string) {
			w.patch(ji, "Linux\x00x86_64", "Linu\x00aarch64")
		}},
		{name: "another format", want: Unknown, why: "format (15", change: func(w *world, ji string) {
			w.patch(ji, magic+"\x0c", magic+"\x0f")
		}},
		{name: "a changed byte", want: Unknown, why: "checksum", change: func(w *world, ji string) {
			w.replace(ji, "Test stand-in", "Best stand-in")
		}},
		{name: "a huge file", want: Unknown, why: "64 MiB", change: func(w *world, ji string) {
			fixture.Must(w, os.Truncate(ji, sizeLimit+1))
		}},
	}
	for _, test := range tests {
		for _, julia := range []string{"1.10", "1.12"} {
			if test.julia != "" && test.julia != julia {
				continue
			}
			t.Run(test.name+" "+julia, func(t *testing.T) {
				w := newWorld(t, julia)
				test.change(w, w.add(julia+"/driver-12.9"))
				w.want(prefs.Runtime, test.want, test.why)
			})
		}
	}
}

// The lengths at which real Julia starts and stops throwing were found by trying each.
func TestCutOffFiles(t *testing.T) {
	w := newWorld(t, "1.12.5")
	ji := w.add("1.12/none")
	whole := fixture.Read(t, ji)
	for length, want := range map[int]Fit{
		0: Unknown, 50: Unknown, 80: Unknown,
		81: Damaged, 400: Damaged, 834: Damaged,
		835: Unknown, 957: Unknown,
		958: Damaged, 1030: Damaged,
		1031: Unknown, 2061: Unknown,
		2062: Damaged, 2064: Damaged,
		2065: Unknown, 2072: Unknown,
	} {
		fixture.Write(t, ji, whole[:length])
		f, verdict := w.only(prefs.Runtime)
		if tags, err := f.Baked(); verdict.Fit != want || err == nil {
			t.Errorf("cut to %d bytes: got %+v and %+v, want %d and no tags", length, verdict, tags, want)
		}
	}

	fixture.Write(t, ji, whole[:400])
	w.options.Julia = "1.12.1"
	w.want(prefs.Runtime, Unused, "made by Julia 1.12.5")
}

func TestDamagedImageHasNoTags(t *testing.T) {
	w := newWorld(t, "1.12")
	w.replace(strings.TrimSuffix(w.add("1.12/driver-12.9"), "ji")+"so", "12.9\x00", "12.8\x00")
	f, _ := w.only(prefs.Runtime)
	if tags, err := f.Baked(); err == nil {
		t.Errorf("got %+v", tags)
	}
}

func TestUntestedJulias(t *testing.T) {
	// relabel passes off a fixture as the work of another Julia.
	relabel := func(name, julia string) *world {
		w := newWorld(t, julia)
		w.patch(w.add(name), "\x00"+name[:4], "\x00"+julia)
		fixture.Must(t, os.Rename(w.path("depot/compiled/v"+name[:4]), w.path("depot/compiled/v"+julia)))
		return w
	}
	relabel("1.12/none", "1.11").want(prefs.Runtime, Fits, "")
	relabel("1.10/none", "1.11").want(prefs.Runtime, Unknown, "another format")
	relabel("1.12/none", "1.13").want(prefs.Runtime, Unknown, "Julia 1.13")

	// The heap still says 1.12.5.
	f, _ := relabel("1.12/none", "1.11").only(prefs.Runtime)
	if tags, err := f.Baked(); err == nil {
		t.Errorf("got %+v from a file that fails a self-check", tags)
	}
}

func TestDependencyMustBeTheSameBuild(t *testing.T) {
	w := newWorld(t, "1.12")
	w.add("1.12/compiler-13")
	set, config := w.open()
	compiler := set.Files(prefs.Compiler)[0]
	if got := set.Without(set.Files(prefs.Runtime)[0].Path).Check(compiler, config); got.Fit != Unused {
		t.Errorf("without the runtime's cache: got %+v", got)
	}
	if got := set.Check(compiler, config); got != fits {
		t.Errorf("Without changed the original set: got %+v", got)
	}

	w.pin("version = '12.4'")
	w.want(prefs.Compiler, Unused, "another build of CUDA_Runtime_jll")

	w.pin("")
	w.add("1.12/none") // It has the same name, and overwrites.
	w.want(prefs.Compiler, Unused, "another build of CUDA_Runtime_jll")

	// The name of the compiler's cuda tag was in the heap of the file that is gone.
	compiler, _ = w.only(prefs.Compiler)
	if tags, err := compiler.Baked(); err == nil {
		t.Errorf("got %+v", tags)
	}
}

func TestFilesComeInJuliasOrder(t *testing.T) {
	for _, julia := range []string{"1.10", "1.12"} {
		w := newWorld(t, julia)
		oldest := w.add(julia + "/none")
		middle := fixture.Cache(t, w.path("site"), julia+"/driver-12.9")[0]
		newest := w.add(julia + "/none-no-image")
		for i, path := range []string{oldest, middle, newest} {
			w.touch(path, time.Unix(int64(i), 0))
		}
		dir := filepath.Dir(oldest)
		fixture.Tree(t, dir, "Hs50y_a.ji.off Hs50y_a.ji.pidfile other_a.ji Hs50y_directory.ji/file")

		want := []string{newest, middle, oldest}
		if julia == "1.12" {
			want = []string{middle, oldest, newest}
		}
		set, _ := w.open()
		var got []string
		for _, f := range set.Files(prefs.Runtime) {
			got = append(got, f.Path)
			if f.InFirstDepot == (f.Path == middle) {
				t.Errorf("%s: InFirstDepot is %t", f.Path, f.InFirstDepot)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("Julia %s: got %q, want %q", julia, got, want)
		}
	}
}

func TestTrialPinsReadNothingAgain(t *testing.T) {
	w := newWorld(t, "1.12")
	w.add("1.12/none")
	set, unpinned := w.open()
	f := set.Files(prefs.Runtime)[0]
	set.Check(f, unpinned)
	_, err := f.Baked()
	fixture.Must(t, err)

	trial, err := prefs.Write(t.Context(), w.options, prefs.Change{Version: &cuda.Version{Major: 12, Minor: 4}, DryRun: true})
	fixture.Must(t, err)
	fixture.Must(t, os.RemoveAll(w.path("depot")))

	_, err = f.Baked()
	if err != nil || set.Check(f, trial.Config).Fit != Unused || set.Check(f, unpinned) != fits {
		t.Errorf("got %v, %+v and %+v", err, set.Check(f, trial.Config), set.Check(f, unpinned))
	}
}

func TestLargeIncludeIsComparedBySize(t *testing.T) {
	w := newWorld(t, "1.12")
	set, _ := w.open()
	driver := include{path: w.path("depot/libcuda.so.1"), modified: -1, size: hashLimit + 1, crc: 1}
	fixture.Must(t, os.Truncate(driver.path, hashLimit+1))
	if got := set.checkInclude(driver); got != fits {
		t.Errorf("the same size: got %+v", got)
	}
	driver.size++
	if got := set.checkInclude(driver); got.Fit != Unused {
		t.Errorf("another size: got %+v", got)
	}
}

func TestWrapperMustAgreeWithHeap(t *testing.T) {
	w := newWorld(t, "1.12")
	w.add("1.12/driver-12.9")
	for wrapper, agrees := range map[string]bool{
		"x86_64-linux-gnu-cuda+12.9.jl":                     true,
		"aarch64-linux-gnu-cuda+12.9-cuda_platform+sbsa.jl": true,
		"x86_64-linux-gnu-cuda+12.8.jl":                     false,
	} {
		f, _ := w.only(prefs.Runtime)
		f.header.includes = append(f.header.includes, include{path: "@depot/src/wrappers/" + wrapper})
		if _, err := f.Baked(); (err == nil) != agrees {
			t.Errorf("%s: got %v", wrapper, err)
		}
	}
}

func TestParseTags(t *testing.T) {
	if tags, err := parseTags("local", ""); err != nil || tags != (Tags{CUDA: "local", Kind: Unversioned, Local: true}) {
		t.Errorf("local: got %+v, %v", tags, err)
	}
	for _, pair := range [][2]string{{"12.4.1", "false"}, {"v12.4", "false"}, {"latest", ""}, {"12.4", "yes"}} {
		if tags, err := parseTags(pair[0], pair[1]); err == nil {
			t.Errorf("%q: got %+v", pair, tags)
		}
	}
}

// FuzzCache feeds the same bytes to the header's parser and, past the checksums
// that would stop nearly every input, to the heap's.
func FuzzCache(f *testing.F) {
	for _, test := range fixtures {
		w := newWorld(f, test.name[:4])
		w.add(test.name)
		file, _ := w.only(test.pkg)
		data := []byte(fixture.Read(f, file.Path))
		f.Add(data)
		if !file.hasImage() {
			f.Add(data[file.header.heapStart:file.header.heapEnd])
		}
	}

	f.Fuzz(func(t *testing.T, data []byte) {
		if h, err := parseHeader(data); err == nil {
			h.sourceListCutOff(data)
			_, _ = findHeap(data, h)
		}
		for _, julia := range []string{"1.10.4", "1.12.5"} {
			own, err := splitHeap(data, parseJulia(julia))
			if err != nil {
				continue
			}
			h := &header{preamble: preamble{juliaText: julia}, required: make([]requirement, 64)}
			tags, err := tagsIn(own, h, func(requirement) *heap { return own })
			if err == nil && !bytes.Contains(data, []byte(tags.CUDA+"\x00")) {
				t.Errorf("the tag %s is not in the input", tags.CUDA)
			}
		}
	})
}
