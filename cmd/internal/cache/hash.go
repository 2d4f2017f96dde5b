package cache

import (
	"math"
	"slices"

	"github.com/pelletier/go-toml/v2"
	"github.com/twmb/murmur3"

	"github.com/cudapin/cudapin/prefs"
)

// preferenceHash follows get_preferences_hash in base/loading.jl: it hashes the
// values of keys, in that order, and not their names. It returns false for a
// value whose hash is not known: an array, a table or a date.
func preferenceHash(config *prefs.Config, pkg string, keys []string) (uint64, bool) {
	var hash uint64
	for _, key := range keys {
		text, isSet := preference(config, pkg, key)
		if !isSet {
			continue
		}
		var ok bool
		if hash, ok = hashValue(text, hash); !ok {
			return 0, false
		}
	}
	return hash, true
}

// preference returns the value of a key in a package's merged table, in TOML syntax.
func preference(config *prefs.Config, pkg, key string) (text string, isSet bool) {
	for _, layer := range config.Layers {
		i := slices.IndexFunc(layer.Values, func(v prefs.Value) bool {
			return v.Package == pkg && v.Key == key && !v.Lost
		})
		if i >= 0 {
			return layer.Values[i].Text, true
		}
	}
	return "", false
}

// hashValue is Julia's hash(value, seed) for a value in TOML syntax, in Julia
// 1.10 to 1.12 on 64 bits. See base/hashing.jl and base/float.jl.
func hashValue(text string, seed uint64) (uint64, bool) {
	var document struct{ Value any }
	if toml.Unmarshal([]byte("Value = "+text), &document) != nil {
		return 0, false
	}

	switch value := document.Value.(type) {
	case string:
		seed += 0x71e729fd56419c81
		low := uint64(uint32(seed))
		_, second := murmur3.SeedStringSum128(low, low, value)
		return seed + second, true
	case bool:
		if value {
			return hashInteger(1, seed), true
		}
		return hashInteger(0, seed), true
	case int64:
		return hashInteger(uint64(value), seed), true
	case float64:
		return hashFloat(value, seed)
	default:
		return 0, false
	}
}

// hashFloat serves a version that was written without its quotes.
func hashFloat(value float64, seed uint64) (uint64, bool) {
	switch {
	case math.IsNaN(value), math.Abs(value) >= 1<<63, value == 0 && math.Signbit(value):
		return 0, false // Julia has special rules for these.
	case value == math.Trunc(value):
		return hashInteger(uint64(int64(value)), seed), true
	default:
		return hashInteger(math.Float64bits(value), seed), true
	}
}

// hashInteger is Thomas Wang's 64-bit mix, as hash_64_64 has it.
func hashInteger(n, seed uint64) uint64 {
	n = ^n + n<<21
	n ^= n >> 24
	n *= 265
	n ^= n >> 14
	n *= 21
	n ^= n >> 28
	n += n << 31
	return n - 3*seed
}
