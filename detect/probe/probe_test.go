//go:build linux && amd64

package probe

import (
	"os"
	"sync"
	"testing"

	"github.com/cudapin/cudapin/detect"
	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestMain(m *testing.M) {
	if !Serve(os.Args) {
		m.Run()
	}
}

func TestTheDriverIsAskedOnce(t *testing.T) {
	library := t.TempDir() + "/libcuda.so.1"
	fixture.Write(t, library, fixture.Libcuda{Version: "12.4", GPU: "8.9", Name: "NVIDIA L4"}.Bytes())
	ask := New(withSMI(t, `echo "8.9, NVIDIA L4"; rm "$0"`), Usual)
	wantL4 := func() {
		if answer, err := ask(library, detect.Devices); err != nil || answer.Names[0] != "NVIDIA L4" {
			t.Errorf("got %+v, %v", answer, err)
		}
	}
	wantL4()

	// Neither the library nor nvidia-smi is there to be asked again.
	fixture.Must(t, os.Remove(library))
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(wantL4)
	}
	workers.Wait()
}
