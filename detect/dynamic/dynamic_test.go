package dynamic

import (
	"bytes"
	"slices"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

var sample = fixture.Library{Needed: []string{"libcublas.so.12", "libc.so.6"}, Runpath: "$ORIGIN::/a"}.Bytes()

func TestSectionsAreNotNeeded(t *testing.T) {
	o, err := Read(bytes.NewReader(sample[:len(sample)-4*64]))
	if err != nil || !slices.Equal(o.Needed, []string{"libcublas.so.12", "libc.so.6"}) || !slices.Equal(o.Runpath, []string{"$ORIGIN", "/a"}) {
		t.Errorf("got %+v, %v", o, err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, data []byte) {
		if o, err := Read(bytes.NewReader(data)); err == nil {
			for _, name := range o.Needed {
				if len(name) > len(data) {
					t.Errorf("%q is longer than the file", name)
				}
			}
		}
	})
}
