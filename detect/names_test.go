//go:build linux && amd64

package detect_test

import (
	"slices"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

func TestExactNames(t *testing.T) {
	m, root := machine(t, "lib/libcudnn.so.9 lib/libcudnn_ops.so.9 lib/libcudnn.so->gone", "")
	dir := root + "/lib"
	if got := m.Names("cudnn", dir); !slices.Equal(got, []string{"libcudnn.so", "libcudnn.so.9"}) {
		t.Errorf("the names are %v", got)
	}
	for name, want := range map[string]bool{"libcudnn.so.9": true, "libcudnn.so": false, "libcudnn.so.8": false} {
		if m.Has(dir, name) != want {
			t.Errorf("Has(%s) is not %t", name, want)
		}
	}
}

func TestLoaderNames(t *testing.T) {
	const tree = "module/libnccl.so.2 usr/lib/libnccl.so"
	m, _ := machine(t, tree, "LD_LIBRARY_PATH=$R/module")
	if got := m.LoaderNames("nccl"); !slices.Equal(got, []string{"libnccl.so.2", "libnccl.so"}) {
		t.Errorf("with no cache the names are %v", got)
	}

	m, root := machine(t, tree, "LD_LIBRARY_PATH=$R/module")
	fixture.Write(t, root+"/etc/ld.so.cache", fixture.LoaderCache("libnccl.so.1", "/old/libnccl.so.1"))
	if got := m.LoaderNames("nccl"); !slices.Equal(got, []string{"libnccl.so.1", "libnccl.so.2"}) {
		t.Errorf("with a cache the names are %v", got)
	}
}
