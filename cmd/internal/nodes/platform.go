package nodes

import (
	"fmt"
	"strings"

	"github.com/cudapin/cudapin/artifacts"
)

// ParsePlatform reads the value of --platform, and returns a Julia triplet. It also
// takes a processor alone, such as aarch64, and Docker's spelling, such as linux/arm64.
func ParsePlatform(text string) (string, error) {
	triplet := strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "linux/")
	triplet = strings.Replace(strings.TrimSuffix(triplet, "/v8"), "x86-64", "x86_64", 1)
	// Plain "arm" is 32-bit to Julia, and hardly what a user with a GPU means.
	if !strings.Contains(triplet, "-") && triplet != "arm" {
		triplet += "-linux-gnu"
	}
	triplet, err := artifacts.ParsePlatform(triplet)
	if err != nil {
		return "", fmt.Errorf("%q is %w", text, artifacts.ErrPlatform)
	}
	return triplet, nil
}
