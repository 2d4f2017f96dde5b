package needs

import (
	"bytes"
	"slices"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

var sample = fixture.Library{Needed: []string{"libcublas.so.12", "libc.so.6"}, Runpath: "$ORIGIN::/a"}.Bytes()

func TestSectionsAreNotNeeded(t *testing.T) {
	o, err := parseObject(bytes.NewReader(sample[:len(sample)-4*64]))
	if err != nil || !slices.Equal(o.needed, []string{"libcublas.so.12", "libc.so.6"}) || !slices.Equal(o.runpath, []string{"$ORIGIN", "/a"}) {
		t.Errorf("got %+v, %v", o, err)
	}
}

func FuzzParseObject(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, data []byte) {
		if o, err := parseObject(bytes.NewReader(data)); err == nil {
			for _, name := range o.needed {
				if len(name) > len(data) {
					t.Errorf("%q is longer than the file", name)
				}
			}
		}
	})
}
