package cache

import "testing"

// The hashes are those of real Julia 1.10.4 and 1.12.5.
func TestHashValue(t *testing.T) {
	tests := []struct {
		values []string
		want   uint64
	}{
		{values: []string{`"12.4"`}, want: 0xe73d2cccd990b392},
		{values: []string{`"local"`}, want: 0x3c18b2ac353e2f80},
		{values: []string{`"true"`}, want: 0x610e5640bb1eeec0},
		{values: []string{`""`}, want: 0xbd32f78d463d7cfb},
		{values: []string{`"é long enough to fill more than sixteen bytes"`}, want: 0xbf3e27d3cad2a5c7},
		{values: []string{`true`}, want: 0x5bca7c69b794f8ce},
		{values: []string{`0x1`}, want: 0x5bca7c69b794f8ce},
		{values: []string{`false`}, want: 0x77cfa1eef01bca90},
		{values: []string{`-1`}, want: 0x1f89206e3f8ec794},
		{values: []string{`12.0`}, want: 0x4d7e8e449afd1c48},
		{values: []string{`-3.0`}, want: 0xa7140a8dcea49bc9},
		{values: []string{`12.4`}, want: 0xe81e1a583e7a433e},
		{values: []string{`"true"`, `"12.4"`}, want: 0x67048bf1451b84c1},
		{values: []string{`true`, `"12.4"`}, want: 0x09a48f5192c15071},
		{values: []string{`"true"`, `"12.6"`}, want: 0x5a35bddcf73dd6f1},
		{values: []string{`"true"`, `12.4`}, want: 0xc4f317960d1d76fe},
	}
	for _, test := range tests {
		var hash uint64
		for _, value := range test.values {
			hash, _ = hashValue(value, hash)
		}
		if hash != test.want {
			t.Errorf("the hash of %s is %x, want %x", test.values, hash, test.want)
		}
	}
}

func TestHashValueDoesNotGuess(t *testing.T) {
	for _, value := range []string{`["12.4"]`, `[...]`, `{...}`, `2024-01-01`, `nan`, `inf`, `-0.0`, `1e19`} {
		if hash, known := hashValue(value, 0); known {
			t.Errorf("%s was given the hash %x", value, hash)
		}
	}
}
