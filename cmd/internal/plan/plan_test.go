package plan_test

import (
	"strings"
	"testing"

	"github.com/cudapin/cudapin/cmd/internal/check"
	"github.com/cudapin/cudapin/cmd/internal/consumer"
	"github.com/cudapin/cudapin/cmd/internal/nodes"
	"github.com/cudapin/cudapin/cmd/internal/plan"
	"github.com/cudapin/cudapin/cmd/internal/predict"
	"github.com/cudapin/cudapin/cmd/internal/testdata/inmemory"
	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/detect/cuda"
	"github.com/cudapin/cudapin/testdata/fixture"
)

// cluster reads words such as v100:535:V100.
func cluster(t *testing.T, types string) nodes.Set {
	set := nodes.Set{HasTypes: true, Here: inmemory.Node(t, nodes.HereName, "", "", "")}
	for word := range strings.FieldsSeq(types) {
		parts := strings.Split(word, ":")
		set.Taken = append(set.Taken, inmemory.Node(t, parts[0], parts[1], parts[2], ""))
	}
	return set
}

func commands(p *plan.Plan) string {
	var list []string
	for _, step := range p.Steps {
		list = append(list, step.Command)
	}
	return strings.Join(list, "; ")
}

func TestChoosesTheVersion(t *testing.T) {
	for _, c := range []struct{ name, pin, manifest, types, want, why string }{
		{"the newest", "", "CUDA=5.11.3", "h100:580:H100", "cudapin set 13.2 --no-local", "it is the newest"},
		{"for the oldest GPU", "", "CUDA=5.11.3", "h100:580:H100 v100:580:V100", "cudapin set 12.9 --no-local", "CUDA 13.0 cannot run on sm_70 (v100)"},
		{"with no driver known", "", "CUDA=5.11.3", "h100::H100", "cudapin set 12.9 --no-local", "not both are known"},
		{"with no GPU known", "", "CUDA=5.11.3", "new:580:", "cudapin set 12.9 --no-local", "not both are known"},
		{"with no forward-compatible driver", "13.0", "CUDA=5.11.3", "a100:550:A100", "cudapin set 12.9 --no-local", "needs"},
		{"a pin that works stays", "12.4", "CUDA=5.11.3", "h100:580:H100", "", ""},
		{"no node is given up for two", "11.8", "CUDA=5.8.5", "k80:470:K80 b200:570:B200 rtx:570:RTX5090", "", ""},
		{"a node that no version serves has no say", "", "CUDA=5.5.0", "k80:470:K80 b200:570:B200", "cudapin set 11.8 --no-local", "(k80)"},
	} {
		p := plan.Make(check.Run(inmemory.Facts(c.pin, "", c.manifest), cluster(t, c.types), nil))
		if got, _, _ := strings.Cut(commands(p), "julia"); strings.TrimSuffix(got, "; ") != c.want || !strings.Contains(p.Why, c.why) {
			t.Errorf("%s: got %q, since %q", c.name, commands(p), p.Why)
		}
	}
}

// An error that no version causes must not keep the version from being corrected.
func TestCorrectsDriftBesideOtherErrors(t *testing.T) {
	facts := inmemory.Facts("12.4", "true", "CUDA=5.9.5")
	toolkit := &detect.Toolkit{Root: "/opt/cuda", Version: cuda.V(12, 6)}
	audit := &consumer.Audit{Toolkit: toolkit, Missing: []detect.Component{{Name: "cublas"}}}
	facts.Searches = []predict.Search{{Found: toolkit, System: predict.System{Toolkit: toolkit, Wanted: toolkit, Audit: audit}}}
	set := cluster(t, "a100:550:A100 v100:550:V100")
	set.Named = []string{"all"}
	for _, n := range set.Taken {
		n.NeedsToolkit = true
	}

	checked := check.Run(facts, set, nil)
	if errors := checked.All().With(check.Fails); !errors.Has(check.ComponentMissing) {
		t.Fatalf("the errors are %v", errors)
	}
	if got := commands(plan.Make(checked)); got != "cudapin set 12.6" {
		t.Errorf("the plan is %q", got)
	}
}

func TestBlamesOnlyWhatSomeVersionLacks(t *testing.T) {
	checked := check.Run(inmemory.Facts("12.5", "", "CUDA=5.4.3"), cluster(t, "k80:580:K80"), nil)
	table, err := plan.NewTable(checked, []cuda.Version{cuda.V(12, 5), cuda.V(11, 8)})
	fixture.Must(t, err)
	errors := checked.All().With(check.Fails)
	for _, f := range errors {
		if got := table.Blames(checked.Nodes.Taken[0], f); got != (f.Subject == check.TheVersion) {
			t.Errorf("%v: blames the version: %t", f.ID(), got)
		}
	}
	if len(errors) != 3 {
		t.Errorf("the errors are %v", errors)
	}
}
