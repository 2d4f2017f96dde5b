package site

// IsGenerated reports whether dir is a site that cudapin wrote, in any release.
func IsGenerated(dir string) bool { return generated(dir) }
