package julia

import (
	"regexp"
	"strings"

	"github.com/cudapin/cudapin/artifacts"
)

// secrets matches where a failed download may print one. The first group of each stays, and so does the second.
var secrets = []*regexp.Regexp{
	regexp.MustCompile(`(://)\S*(@)`),                                      // the login in a URL
	regexp.MustCompile(`(^|[\s"'=(])[^\s"'=(:/@]+:(?:[^\s/]|/[^\s/])+(@)`), // the same with no scheme, as for a proxy
	regexp.MustCompile(`((?i:proxy)(?:\w*=|[^'"]*['"]))[^'"]*:[^'"]*(@)`),  // a proxy's password may have blanks
	regexp.MustCompile(`(://[^\s?]*\?)[^\s"')]+()`),                        // the query of a URL
	regexp.MustCompile(`\b((?i:Bearer)\s+|(?i:Authorization)\W+(?:Basic\s+|token\s+))[^\s"']+()`),
	regexp.MustCompile(`(?i)((?:token|password|passwd|secret|api[_-]?key|x-[\w-]*(?:api|auth|key)|cookie)\w*["']?\s*(?:=>|=|:)\s*["']?)[^\s"'&]+()`),
}

// withoutSecrets hides passwords and tokens. Every line from Julia goes through it, since reports get mailed.
func withoutSecrets(line string, environ []string) string {
	for _, pair := range environ {
		if server, found := strings.CutPrefix(pair, "JULIA_PKG_SERVER="); found {
			line = artifacts.HideServerToken(line, server)
		}
	}
	for _, secret := range secrets {
		line = secret.ReplaceAllString(line, "${1}***${2}")
	}
	return line
}
