package prefs_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs"
	"github.com/cudapin/cudapin/testdata/fixture"
)

const (
	packageHead = "name = \"App\"\nuuid = \"11111111-2222-3333-4444-555555555555\"\n"
	workspace   = "[workspace]\nprojects = [\"test\"]\n"
	runtimeLine = "CUDA_Runtime_jll = \"76a88914-d11a-5bdc-97e0-2f5a05c973a2\"\n"
	cudaLine    = "CUDA = \"052768ef-5323-5732-b1bb-66c8b64840ba\"\n"
)

// tree maps paths to contents.
type tree map[string]string

func manifestOf(names ...string) string {
	text := "manifest_format = \"2.0\"\n"
	for _, name := range names {
		text += "[[deps." + name + "]]\nuuid = \"" + prefs.UUID(name) + "\"\n"
	}
	return text
}

// packageWithTests makes a package that is pinned to 12.4 in local mode, and
// then applies the changes. The content "-" leaves a file out.
func packageWithTests(t *testing.T, julia string, changes tree) (prefs.Options, string) {
	t.Helper()
	files := tree{
		"app/Project.toml":          packageHead + fixture.Listing,
		"app/LocalPreferences.toml": fixture.Pin("12.4", true),
		"app/Manifest.toml":         manifestOf(prefs.Runtime, prefs.Compiler, prefs.Driver),
		"app/test/runtests.jl":      "",
	}
	maps.Copy(files, changes)
	root := t.TempDir()
	for name, content := range files {
		if content != "-" {
			fixture.Write(t, filepath.Join(root, name), content)
		}
	}
	env := map[string]string{
		"HOME":            filepath.Join(root, "home"),
		"JULIA_LOAD_PATH": string(os.PathListSeparator) + filepath.Join(root, "site"),
	}
	return prefs.Options{Env: env, Dir: root, Project: "app", Julia: julia}, root
}

func withSite(files tree) tree {
	files["site/Project.toml"] = fixture.Listing
	files["site/LocalPreferences.toml"] = fixture.Pin("12.2", true)
	return files
}

func withCompiler(version string, files tree) tree {
	files["app/Manifest.toml"] = manifestOf(prefs.Runtime, prefs.Compiler) + "version = \"" + version + "\"\n"
	return files
}

var testLayouts = []struct {
	name          string
	julia         string
	files         tree
	before, after prefs.TestsState
	// written lists the files that Change.Tests rewrites. The last one must then hold the text.
	written, text string
}{
	{
		name:   "no tests",
		files:  tree{"app/test/runtests.jl": "-"},
		before: prefs.NoTests, after: prefs.NoTests,
	},
	{
		name:   "no package",
		files:  tree{"app/Project.toml": fixture.Listing},
		before: prefs.NoTests, after: prefs.NoTests,
	},
	{
		name:   "extras alone",
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "Project.toml", text: `test = ["CUDA_Runtime_jll", "CUDA_Compiler_jll"]`,
	},
	{
		name:   "weakdeps alone",
		files:  tree{"app/Project.toml": packageHead + "[weakdeps]\n" + runtimeLine, "app/Manifest.toml": manifestOf(prefs.Runtime)},
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "Project.toml", text: `test = ["CUDA_Runtime_jll"]`,
	},
	{
		name: "a target that exists, and no compiler in the Manifest",
		files: tree{
			"app/Project.toml":  packageHead + fixture.Listing + "[targets]\ntest = [\"Test\"] # ours\n",
			"app/Manifest.toml": manifestOf(prefs.Runtime),
		},
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "Project.toml", text: `test = ["Test", "CUDA_Runtime_jll"] # ours`,
	},
	{
		name:   "no Manifest",
		files:  tree{"app/Manifest.toml": "-"},
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "Project.toml", text: `test = ["CUDA_Runtime_jll"]`,
	},
	{
		name:   "a Manifest without the runtime",
		files:  tree{"app/Manifest.toml": manifestOf()},
		before: prefs.TestsNothingToSee, after: prefs.TestsNothingToSee,
	},
	{
		name:   "an empty Manifest",
		files:  tree{"app/Project.toml": packageHead + fixture.Listing + "[deps]\n" + cudaLine, "app/Manifest.toml": ""},
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "Project.toml", text: `test = ["CUDA_Runtime_jll"]`,
	},
	{
		name: "CUDA for the tests only",
		files: tree{
			"app/Project.toml":  packageHead + fixture.Listing + cudaLine + "[targets]\ntest = [\"CUDA\"]\n",
			"app/Manifest.toml": manifestOf(),
		},
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "Project.toml", text: `test = ["CUDA", "CUDA_Runtime_jll"]`,
	},
	{
		name:   "a dependency, and a site's pin",
		files:  withSite(tree{"app/Project.toml": packageHead + strings.Replace(fixture.Listing, "extras", "deps", 1), "app/LocalPreferences.toml": "-"}),
		before: prefs.TestsPinned, after: prefs.TestsPinned,
	},
	{
		name:   "a site's pin, and no listing",
		files:  withSite(tree{"app/Project.toml": packageHead, "app/LocalPreferences.toml": "-"}),
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "Project.toml", text: runtimeLine,
	},
	{
		name: "the driver's compat",
		files: tree{"app/Project.toml": packageHead + fixture.Listing + "CUDA_Driver_jll = \"" + prefs.UUID(prefs.Driver) + "\"\n" +
			"[preferences.CUDA_Driver_jll]\ncompat = \"false\"\n"},
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "Project.toml", text: `"CUDA_Compiler_jll", "CUDA_Driver_jll"]`,
	},
	{
		name:   "a test project beats the package's dependencies",
		files:  tree{"app/Project.toml": packageHead + "[deps]\n" + runtimeLine, "app/test/Project.toml": "[deps]\n" + cudaLine},
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "test/Project.toml", text: runtimeLine,
	},
	{
		name:   "a test project with a byte order mark and CRLF",
		files:  tree{"app/test/JuliaProject.toml": "\ufeff[extras]\r\n"},
		before: prefs.TestsInvalid, after: prefs.TestsPinned,
		written: "test/JuliaProject.toml", text: "2\"\r\nCUDA_Compiler_jll",
	},
	{
		name: "another name",
		files: tree{
			"app/Project.toml":          packageHead + "[extras]\nRt = \"" + prefs.UUID(prefs.Runtime) + "\"\n",
			"app/LocalPreferences.toml": "[Rt]\nversion = \"12.4\"\n",
			"app/test/Project.toml":     "",
		},
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "test/Project.toml", text: "\nRt = ",
	},
	{
		name:   "a test project that lists the packages",
		files:  tree{"app/test/Project.toml": fixture.Listing},
		before: prefs.TestsPinned, after: prefs.TestsPinned,
	},
	{
		name:   "a compiler that does not follow the runtime",
		files:  withCompiler("0.5.0+0", tree{"app/test/Project.toml": "[extras]\n" + runtimeLine}),
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "test/Project.toml", text: "CUDA_Compiler_jll",
	},
	{
		name:   "a compiler that follows the runtime",
		files:  withCompiler("0.5.1+0", tree{"app/test/Project.toml": "[extras]\n" + runtimeLine}),
		before: prefs.TestsPinned, after: prefs.TestsPinned,
		written: "test/Project.toml", text: "CUDA_Compiler_jll",
	},
	{
		name: "a compiler that does not read its table",
		files: withCompiler("0.3.0+1", tree{
			"app/test/Project.toml":          fixture.Listing,
			"app/test/LocalPreferences.toml": "[CUDA_Compiler_jll]\nversion = \"11.8\"\n",
		}),
		before: prefs.TestsPinned, after: prefs.TestsPinned,
	},
	{
		name:   "the same pin in the tests",
		files:  tree{"app/test/Project.toml": fixture.Listing, "app/test/LocalPreferences.toml": fixture.Pin("12.4", true)},
		before: prefs.TestsPinned, after: prefs.TestsPinned,
	},
	{
		name:   "another pin in the tests",
		files:  tree{"app/test/Project.toml": fixture.Listing, "app/test/LocalPreferences.toml": "[MPI]\nx = 1\n" + fixture.Pin("11.8", true)},
		before: prefs.TestsOverridden, after: prefs.TestsPinned,
		written: "test/LocalPreferences.toml", text: "[MPI]\nx = 1\n",
	},
	{
		name:   "the tests clear local mode",
		files:  tree{"app/test/Project.toml": fixture.Listing + "[preferences.CUDA_Runtime_jll]\n__clear__ = [\"local\", \"x\"]\n"},
		before: prefs.TestsOverridden, after: prefs.TestsPinned,
		written: "test/Project.toml", text: `__clear__ = ["x"]`,
	},
	{
		name:   "another pin that listing would bring to life",
		files:  tree{"app/test/Project.toml": "", "app/test/LocalPreferences.toml": fixture.Pin("11.8", true)},
		before: prefs.TestsOverridden, after: prefs.TestsPinned,
		written: "test/LocalPreferences.toml test/Project.toml", text: runtimeLine,
	},
	{
		name: "only the tests have a pin",
		files: tree{
			"app/LocalPreferences.toml":      "-",
			"app/test/Project.toml":          fixture.Listing,
			"app/test/LocalPreferences.toml": fixture.Pin("11.8", true),
		},
		before: prefs.TestsNothingToSee, after: prefs.TestsNothingToSee,
	},
	{
		name:   "a workspace",
		files:  tree{"app/Project.toml": packageHead + fixture.Listing + workspace, "app/test/Project.toml": ""},
		before: prefs.TestsPinned, after: prefs.TestsPinned,
	},
	{
		name:   "a workspace on Julia 1.10",
		julia:  "1.10",
		files:  tree{"app/Project.toml": packageHead + fixture.Listing + workspace, "app/test/Project.toml": ""},
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "test/Project.toml", text: runtimeLine,
	},
	{
		name: "a workspace and a site's pin",
		files: withSite(tree{
			"app/Project.toml":          packageHead + fixture.Listing + workspace,
			"app/LocalPreferences.toml": "-",
			"app/test/Project.toml":     fixture.Listing,
		}),
		before: prefs.TestsUnreachable, after: prefs.TestsUnreachable,
	},
	{
		name: "a workspace and a site's mode",
		files: withSite(tree{
			"app/Project.toml":          packageHead + fixture.Listing + workspace,
			"app/LocalPreferences.toml": "[CUDA_Runtime_jll]\nversion = \"12.4\"\n[CUDA_Compiler_jll]\nversion = \"12.4\"\n",
			"app/test/Project.toml":     "",
		}),
		before: prefs.TestsUnpinned, after: prefs.TestsPinned,
		written: "LocalPreferences.toml", text: fixture.Pin("12.4", true),
	},
	{
		name: "the pin of a workspace above the package",
		files: tree{
			"Project.toml":              fixture.Listing + "[workspace]\nprojects = [\"app\"]\n",
			"LocalPreferences.toml":     fixture.Pin("12.6", false),
			"app/LocalPreferences.toml": "-",
			"app/test/Project.toml":     fixture.Listing,
		},
		before: prefs.TestsUnreachable, after: prefs.TestsUnreachable,
	},
}

func TestTestsSeeThePin(t *testing.T) {
	for _, layout := range testLayouts {
		t.Run(layout.name, func(t *testing.T) {
			julia := layout.julia
			if julia == "" {
				julia = "1.12"
			}
			opts, root := packageWithTests(t, julia, layout.files)
			before, err := prefs.Load(opts)
			fixture.Must(t, err)
			if got := before.Tests(); got.State != layout.before {
				t.Fatalf("before: got %+v, want state %d", got, layout.before)
			}
			untouched := fixture.Snapshot(t, root)
			trial, err := prefs.Write(t.Context(), opts, prefs.Change{Tests: true, DryRun: true})
			fixture.Must(t, err)
			if fixture.Snapshot(t, root) != untouched {
				t.Fatal("the dry run wrote")
			}
			foreseen := trial.Config.Tests()

			edit, err := prefs.Write(t.Context(), opts, prefs.Change{Tests: true})
			fixture.Must(t, err)
			if got := edit.Config.Tests(); got.State != layout.after || got != foreseen {
				t.Errorf("after: got %+v, want state %d; the dry run said %+v", got, layout.after, foreseen)
			}
			was, now := before.Runtime, edit.Config.Runtime
			if was.Version.Value != now.Version.Value || was.Local.Value != now.Local.Value {
				t.Errorf("the project's pin went from %+v to %+v", was, now)
			}
			var written []string
			var last string
			for _, f := range edit.Files {
				name, _ := filepath.Rel(filepath.Join(root, "app"), f.Path)
				written = append(written, filepath.ToSlash(name))
				last = fixture.Read(t, f.Path)
			}
			if !slices.Equal(written, strings.Fields(layout.written)) || !strings.Contains(last, layout.text) {
				t.Errorf("wrote %q, the last of them as\n%s", written, last)
			}
			again, err := prefs.Write(t.Context(), opts, prefs.Change{Tests: true})
			fixture.Must(t, err)
			if len(again.Files) > 0 {
				t.Errorf("a second run changed %s", again.Files[0].Path)
			}
		})
	}
}

// No copy of the pin is made, so the tests follow later changes that do not mention them.
func TestTestsFollowLaterChanges(t *testing.T) {
	for _, layout := range testLayouts {
		if layout.before != prefs.TestsUnpinned {
			continue
		}
		t.Run(layout.name, func(t *testing.T) {
			opts, _ := packageWithTests(t, "1.12", layout.files)
			_, err := prefs.Write(t.Context(), opts, prefs.Change{Version: &cuda.Version{Major: 12, Minor: 6}, Tests: true})
			fixture.Must(t, err)
			newer := cuda.V(12, 9)
			edit, err := prefs.Write(t.Context(), opts, prefs.Change{Version: &newer})
			fixture.Must(t, err)
			if got := edit.Config.Tests(); got.State != prefs.TestsPinned || got.Runtime.Version.Value != newer {
				t.Errorf("after another set: %+v", got)
			}
			edit, err = prefs.Reset(t.Context(), opts, prefs.Removal{})
			fixture.Must(t, err)
			if got := edit.Config.Tests(); got.Runtime.Version.Value == newer || got.OwnPin.File != "" {
				t.Errorf("after reset: %+v", got)
			}
		})
	}
}

func TestBadTestFilesStopTheWholeWrite(t *testing.T) {
	for want, files := range map[string]tree{
		"Project.toml:2: ":             {"app/test/Project.toml": "[deps]\nTest\n"},
		"LocalPreferences.toml:1: ":    {"app/test/Project.toml": "", "app/test/LocalPreferences.toml": "[x"},
		"Manifest.toml:2: ":            {"app/Manifest.toml": "\n[[deps"},
		"extras must be a table":       {"app/test/Project.toml": "extras = 1\n"},
		"has the wrong UUID":           {"app/test/Project.toml": "[deps]\n" + strings.Replace(runtimeLine, "76a", "000", 1)},
		"must be a list of names, not": {"app/Project.toml": packageHead + fixture.Listing + "[targets]\ntest = \"Test\"\n"},
	} {
		opts, root := packageWithTests(t, "1.12", files)
		untouched := fixture.Snapshot(t, root)
		_, err := prefs.Write(t.Context(), opts, prefs.Change{Version: &cuda.Version{Major: 12, Minor: 6}, Tests: true})
		if _, ok := errors.AsType[*prefs.FileError](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if fixture.Snapshot(t, root) != untouched {
			t.Errorf("%s: a file changed", want)
		}
	}
}
