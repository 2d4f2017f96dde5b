package nodes

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// describeFile returns what a file means, or else its error.
func describeFile(file string) string {
	types, err := ReadTypes(file)
	if err != nil {
		return strings.TrimPrefix(err.Error(), file)
	}
	var text strings.Builder
	for _, t := range types {
		var version cuda.Version
		if t.Declared.Driver != nil {
			version = t.Declared.Driver.CUDA
		}
		var gpus []cuda.Version
		for _, gpu := range t.Declared.GPUs {
			gpus = append(gpus, gpu.Capability)
		}
		fmt.Fprintf(&text, "%s %s %v %q %t;", t.Name, version, gpus, t.Declared.Platform, t.Declared.Offline)
	}
	return text.String()
}

func fileWith(t *testing.T, content string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "nodes.toml")
	fixture.Write(t, file, content)
	return file
}

const plainType = "[nodes.a]\ndriver = \"550.54\"\ngpus = [\"A100\"]\n"

// spellings all mean what plainType does.
var spellings = map[string]string{
	"plain":           plainType,
	"byte order mark": "\ufeff" + plainType,
	"CRLF":            strings.ReplaceAll(plainType, "\n", "\r\n"),
	"UTF-16":          "\xff\xfe" + strings.Join(strings.Split(plainType, ""), "\x00") + "\x00",
	"Latin-1 comment": "# \xe9\n" + plainType,
	"format":          "format = 1\n" + plainType,
	"no quotes":       "[nodes.a]\ndriver = 550.54\ngpus = 8.0\noffline = \"false\"",
	"gpu":             "[nodes.a]\ndriver = 550\ngpu = 'A100'",
	"inline":          "[nodes]\na = { driver = 550, gpus = \"a100\" }\n",
	"all inline":      "nodes = { a = { driver = 550, gpus = [80] } }\n",
	"dotted":          "nodes.a.driver = 12.4\nnodes.a.gpus = 'NVIDIA A100-SXM4-80GB'\n",
}

func TestEverySpellingIsReadAndEdited(t *testing.T) {
	const a, b = `a 12.4 [8.0] "" false;`, `b.1 0.0 [7.5] "" true;`
	for name, content := range spellings {
		t.Run(name, func(t *testing.T) {
			file := fileWith(t, content)
			want := func(text string) {
				t.Helper()
				if got := describeFile(file); got != text {
					t.Fatalf("got %s, want %s, from:\n%s", got, text, fixture.Read(t, file))
				}
			}
			want(a)
			_, err := Merge(t.Context(), file, []Update{{Name: "b.1", Written: Written{GPUs: []string{"T4"}}, SetOffline: new(true)}}, false, nil)
			fixture.Must(t, err)
			want(a + b)
			_, err = Merge(t.Context(), file, []Update{{Name: "a", Written: Written{Platform: "ppc64le", GPUs: []string{"T4"}}, GPUsJoin: true}}, false, nil)
			fixture.Must(t, err)
			want(`a 12.4 [8.0 7.5] "powerpc64le-linux-gnu" false;` + b)
			fixture.Must(t, RemoveType(t.Context(), file, "a", nil))
			want(b)
			fixture.Must(t, RemoveType(t.Context(), file, "b.1", nil))
			want("")
		})
	}
}

func TestFaultsOfTheFile(t *testing.T) {
	var many strings.Builder
	for i := range mostTypes + 1 {
		fmt.Fprintf(&many, "[nodes.n%d]\n", i)
	}
	for content, want := range map[string]string{
		"[nodes.a]\ndriver = 535.104.05":   "need quotes",
		"[nodes.a]\ndriver = [535, 550]":   ":2: driver of a: it takes one value",
		"[nodes.a]\ngpus = ['MI300']":      `:2: gpus of a: "MI300" is neither`,
		"[nodes.a]\ngpus = [['A100']]":     ":2: gpus of a: it takes a list",
		"[nodes.a]\nplatform = 'vax'":      `:2: platform of a: "vax"`,
		"[nodes.a]\noffline = 'sometimes'": `:2: offline of a: "sometimes" is neither true nor false`,
		"[nodes.a]\n[nodes.a]":             ":2: a is already defined on line 1",
		"[nodes.here]":                     `:1: "here" cannot name a node type`,
		"[nodes.'a b']":                    `:1: "a b" cannot name a node type`,
		"[nodes]\ndriver = 550":            `:2: "driver" is not a table`,
		"[[nodes]]\nname = 'a'":            ":1: nodes must be a table",
		"format = 2\n" + plainType:         ":1: this cudapin reads only format 1",
		many.String():                      ":257: there are more than 256",

		"[nodes.a]\ngpus = '" + strings.Repeat("T4,", mostGPUs+1) + "'": ":2: gpus of a: a type has at most 64 GPUs",

		"[nodes.a]\ngpu = 'T4'\ngpus = 'L4'": ":2: a has both gpu and gpus",
		"[nodes.a]\ndirver = 550":            `:2: unknown key "dirver"; did you mean driver?`,
		"[nodes.a]\nowner = 'ann'":           `:2: unknown key "owner"; a type has driver, gpus`,
		"[node.a]\ngpus = 'A100'":            `:1: unknown key "node"; did you mean nodes?`,
		"[v100]\ngpus = 'V100'":              `:1: unknown key "v100"; each type is a table [nodes.NAME]`,
		"[nodes.a100.80gb]":                  `needs quotes: [nodes."a100.80gb"]`,
	} {
		if got := describeFile(fileWith(t, content)); !strings.Contains(got, want) {
			t.Errorf("%.40q gives %q, want %q", content, got, want)
		}
	}
}

func TestFromDriver(t *testing.T) {
	hopper, turing := cuda.Version{Major: 9}, cuda.V(7, 5)
	for _, c := range []struct {
		driver detect.Driver
		want   string
	}{
		{detect.Driver{Version: "550.54.14", GPUs: []cuda.Version{hopper, hopper}, GPUNames: []string{"NVIDIA H100 PCIe", "NVIDIA H100 PCIe"}},
			`550.54.14 ["NVIDIA H100 PCIe"]`},
		// A name that is unknown, or that would be read as another capability, gives way to the capability.
		{detect.Driver{CUDA: cuda.V(12, 6), GPUs: []cuda.Version{hopper, turing}, GPUNames: []string{"", "Tesla V100"}},
			`12.6 ["sm_90" "sm_75"]`},
		{detect.Driver{Version: "575.57.08", Kernel: "535.104.05", GPUs: []cuda.Version{turing}, GPUNames: []string{"NVIDIA CMP 50HX"}},
			`535.104.05 ["sm_75"]`},
	} {
		written := FromDriver(&c.driver, "")
		if got := fmt.Sprintf("%s %q", written.Driver, written.GPUs); got != c.want {
			t.Errorf("got %s, want %s", got, c.want)
		}
	}
}
