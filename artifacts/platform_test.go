package artifacts

import (
	"errors"
	"testing"
)

func TestATripletWithABadTagIsRefused(t *testing.T) {
	for _, triplet := range []string{"x86_64-linux-gnu-arch+foo", "x86_64-linux-gnu-cuda+12.4"} {
		if got, err := ParsePlatform(triplet); !errors.Is(err, ErrPlatform) {
			t.Errorf("%s gave %q, %v", triplet, got, err)
		}
	}
}
