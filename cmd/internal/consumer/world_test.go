//go:build linux && amd64

package consumer

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/prefs/release"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// scene describes a machine whose whole world is one directory.
type scene struct {
	// toolkits holds words such as "cuda=12.4", each a whole toolkit.
	toolkits string
	// tree is for fixture.Tree. Its files replace those of the toolkits.
	tree string
	// without lists files to remove from the toolkits.
	without string
	// files maps a path to its content.
	files map[string][]byte
	// env holds NAME=VALUE words, in which $R is the directory.
	env string

	discovery string
	pin       cuda.Version
}

func (s scene) build(t *testing.T) (World, string) {
	t.Helper()
	root := t.TempDir()
	for word := range strings.FieldsSeq(s.toolkits) {
		dir, version, _ := strings.Cut(word, "=")
		fixture.Toolkit(t, filepath.Join(root, dir), version)
	}
	remove(t, root, s.without)
	fixture.Tree(t, root, s.tree)
	for path, content := range s.files {
		fixture.Write(t, filepath.Join(root, path), content)
	}

	env := map[string]string{}
	for word := range strings.FieldsSeq(s.env) {
		name, value, _ := strings.Cut(word, "=")
		env[name] = strings.ReplaceAll(value, "$R", root)
	}
	w := NewWorld(detect.Options{Env: env, Dir: root, SysRoot: root, Prefer: s.pin})
	w.Discovery = release.Parse(s.discovery)
	return w, root
}

// under puts a directory before each word.
func under(dir, words string) string {
	return " " + dir + "/" + strings.Join(strings.Fields(words), " "+dir+"/") + " "
}

// library returns a shared library that needs others, and finds them through a run path.
func library(soname, runpath string, needed ...string) []byte {
	return fixture.Library{Soname: soname, Runpath: runpath, Needed: needed}.Bytes()
}

func banner(version string) []byte {
	return fmt.Appendf(nil, "Cuda compilation tools, release %s, V%s\n", version[:strings.LastIndex(version, ".")], version)
}

var fixNames = map[Fix]string{NoFix: "", FixBySettings: "+env", FixByLink: "+link", FixByInstall: "+install"}

// faults puts all that an audit objects to in a few words each.
func faults(a *Audit) []string {
	var words []string
	if a.Unreachable && a.SettingsReach {
		words = append(words, "unreachable+env")
	} else if a.Unreachable {
		words = append(words, "unreachable")
	}
	add := func(kind string, list []detect.Component) {
		for _, component := range list {
			words = append(words, kind+":"+component.Name)
		}
	}
	add("missing", a.Missing)
	add("unseen", a.Unseen)
	add("misplaced", a.Misplaced)
	add("misnamed", a.Misnamed)
	for _, problem := range a.Unloadable {
		words = append(words, "unloadable"+fixNames[problem.Fix])
	}
	for _, problem := range a.Conflicts {
		words = append(words, "conflict"+fixNames[problem.Fix])
	}
	if a.Objection != "" {
		words = append(words, "objection")
	}
	if len(a.Shadows) > 0 {
		words = append(words, "shadowed")
	}
	return words
}

// auditCase is a scene and what an audit must make of it.
type auditCase struct {
	name string
	scene
	// faults is what the function of that name returns, joined by blanks.
	faults string
	// loads, if not empty, is the version of the libcudart that is loaded.
	loads string
	// says, if not empty, is part of a message.
	says string
}

func runAudits(t *testing.T, c *Consumer, cases []auditCase) {
	t.Helper()
	for _, test := range cases {
		t.Run(test.name, func(t *testing.T) {
			w, root := test.build(t)
			a := c.Audit(w, w.Machine.Toolkit())
			messages := strings.ReplaceAll(fmt.Sprint(a.Unloadable, a.Conflicts, a.Objection, a.Shadows), root, "$R")

			if got := strings.Join(faults(a), " "); got != test.faults {
				t.Errorf("faults are %q, not %q: %s", got, test.faults, messages)
			}
			if test.loads != "" && (a.Runtime == nil || a.Runtime.Version.String() != test.loads) {
				t.Errorf("it loads %+v, not %s", a.Runtime, test.loads)
			}
			if !strings.Contains(messages, test.says) {
				t.Errorf("%s does not say %q", messages, test.says)
			}
		})
	}
}

func remove(t *testing.T, root, words string) {
	t.Helper()
	for name := range strings.FieldsSeq(words) {
		fixture.Must(t, os.Remove(filepath.Join(root, name)))
	}
}
