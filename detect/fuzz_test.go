package detect

import (
	"bytes"
	"strings"
	"testing"

	"github.com/cudapin/cudapin/testdata/fixture"
)

// plausible fails for a version that no release could have.
func plausible(t *testing.T, o *object) {
	t.Helper()
	if v := o.version; !v.IsZero() && (v.Major < 1 || v.Major > 29 || v.Minor > 20) {
		t.Errorf("read %v", v)
	}
}

func FuzzELF(f *testing.F) {
	for _, behaviour := range []string{"real", "liar", "foreign", "truncated"} {
		f.Add(fixture.Cudart(behaviour, "12.4"))
	}
	f.Add(fixture.Stub())
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, name := range []string{"libcudart.so.12", "libcuda.so.1"} {
			var o object
			o.readELF(bytes.NewReader(data), int64(len(data)), name)
			plausible(t, &o)
		}
	})
}

func FuzzPE(f *testing.F) {
	f.Add(fixture.DLL(6, 14, 11, 12040))
	f.Add(fixture.DLL(13, 0, 0, 96))
	f.Fuzz(func(t *testing.T, data []byte) {
		var o object
		o.readPE(bytes.NewReader(data))
		plausible(t, &o)
	})
}

func FuzzLoaderCache(f *testing.F) {
	cache := fixture.LoaderCache("libcudart.so.12", "/c/libcudart.so.12", "libc.so.6", "/lib/libc.so.6")
	f.Add(cache)
	f.Add(append([]byte("ld.so-1.7.0\x00\x00\x00\x00\x00"), cache...))
	f.Add(cache[:60])
	f.Fuzz(func(t *testing.T, data []byte) {
		for _, path := range parseCache(data).lookup("libcudart.so") {
			if strings.Contains(path, "\x00") || !bytes.Contains(data, []byte(path)) {
				t.Errorf("%q is not a string of the file", path)
			}
		}
	})
}
