//go:build unix

package site

import (
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestFirstReleaseIsTakenOver(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/first-release.txtar")
	fixture.Must(t, err)
	samples := map[string]string{}
	for _, f := range archive.Files {
		samples[f.Name] = string(f.Data)
	}
	first := []string{"/opt/cuda-12.4"}
	second := []string{`/opt/cuda's "12.6"`, "/opt/math"}

	// Each file is NAME=RUN, the run that wrote it, with + if the admin then edited it.
	cases := []struct {
		name, files string
		want        []string
	}{
		{name: "untouched", files: "activate.sh=second modulefile.lua=second modulefile.tcl=second", want: second},
		{name: "only activate.sh", files: "activate.sh=second", want: second},
		{name: "only Lua", files: "modulefile.lua=second", want: second},
		{name: "only Tcl", files: "modulefile.tcl=second", want: second},
		{name: "only an edited modulefile", files: "modulefile.lua=first+", want: first},
		{name: "edited", files: "activate.sh=first+ modulefile.lua=first", want: first},
		{name: "edited, then upgraded", files: "activate.sh=first+ activate.sh.new=second modulefile.lua=second", want: second},
		{name: "and the new one deleted", files: "activate.sh=first+ modulefile.tcl=second", want: second},
		{name: "and downgraded again", files: "activate.sh=first+ activate.sh.new=second modulefile.lua=first", want: first},
		{name: "all edited, then upgraded", files: "activate.sh=first+ activate.sh.new=second modulefile.lua=first+", want: second},
		{name: "edited, then toolkit dropped", files: "activate.sh=first+ activate.sh.new=third modulefile.lua=third"},
		{name: "forced past a new one", files: "activate.sh=third activate.sh.new=second"},
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			dir := t.TempDir()
			for file := range strings.FieldsSeq(c.files) {
				name, run, _ := strings.Cut(file, "=")
				run, edited := strings.CutSuffix(run, "+")
				text := samples[run+"/"+strings.TrimSuffix(name, pendingSuffix)]
				if edited {
					text = strings.ReplaceAll(text+"# ours\nexport OURS='1'\n", "\n", "\r\n")
				}
				fixture.Write(t, filepath.Join(dir, name), text)
			}
			s, err := Read(dir)
			fixture.Must(t, err)
			if !slices.Equal(s.Toolkits, c.want) || len(s.Env) > 0 || !Is(dir) {
				t.Errorf("got %+v, want the toolkits %q", s, c.want)
			}
		})
	}
}

func TestAnyValueIsReadBackFromEachScript(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`'`, `"`, `\`, "$", "[", "]", "{", "}", ")", ", ", " ", ":", "a", "é", "@SITE@", "@SETTINGS@"}
	for range 100 {
		value := ""
		for range random.IntN(6) {
			value += pieces[random.IntN(len(pieces))]
		}
		s := &Site{Dir: "/opt/site", Env: map[string]string{"NAME": value, "CUDA_HOME": "/opt/cuda"}}
		for _, sc := range scripts {
			body, err := sc.render(s, s.variables())
			fixture.Must(t, err)
			if got := parseScript(sc, sc.file(body)); !maps.Equal(got.env, s.Env) || got.home != "" {
				t.Fatalf("%s gave %+v for %q", sc.name, got, value)
			}
		}
	}
}
