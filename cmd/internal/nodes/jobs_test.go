//go:build unix

package nodes

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// The jobs run at once, so this test says the most under the race detector.
func TestEachKindGetsTheAnswerOfItsOwnJob(t *testing.T) {
	const kinds = 40
	listing := ""
	for i := range kinds {
		listing += fmt.Sprintf("%d|gpu|up|idle|gpu:v100:1|rack%d\n", 500+i, i)
	}
	programs := map[string]string{
		"sinfo":    "echo '" + listing + "'",
		"scontrol": "echo NodeName=500 Arch=x86_64",
		// Each node's driver is named after it.
		"srun": `for word; do case $word in --nodelist=*) echo "${word#*=}.10, Tesla V100";; esac; done`,
	}
	bin := t.TempDir()
	for name, script := range programs {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
			t.Fatal(err)
		}
	}

	cluster, err := Scan(t.Context(), map[string]string{"PATH": bin}, time.Minute)
	if err != nil {
		t.Fatal(err)
	}
	if err := cluster.Probe(t.Context(), time.Minute, nil); err != nil {
		t.Fatal(err)
	}
	if len(cluster.kinds) != kinds {
		t.Fatalf("got %d kinds, want %d", len(cluster.kinds), kinds)
	}
	for _, k := range cluster.kinds {
		if want := k.hosts[0].name + ".10"; k.driver != want {
			t.Errorf("got driver %q, want %q: %s", k.driver, want, k.failure)
		}
	}
}
