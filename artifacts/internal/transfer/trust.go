package transfer

import (
	"crypto/x509"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// certificates reads a file or a directory of them. For "" it returns nil, which means the system's.
func certificates(path string) (*x509.CertPool, error) {
	if path == "" {
		return nil, nil
	}
	files := []string{path}
	entries, _ := os.ReadDir(path)
	for _, entry := range entries {
		files = append(files, filepath.Join(path, entry.Name()))
	}
	pool := x509.NewCertPool()
	found := false
	for _, file := range files {
		data, _ := os.ReadFile(file)
		if pool.AppendCertsFromPEM(data) {
			found = true
		}
	}
	if !found {
		return nil, fmt.Errorf("no certificate can be read from %s", path)
	}
	return pool, nil
}

// verifiesHost reports whether a host's certificate is checked. It follows
// verify_host in NetworkOptions.jl.
func verifiesHost(env map[string]string, host string) bool {
	if listsHost(env["JULIA_ALWAYS_VERIFY_HOSTS"], host) {
		return true
	}
	exempt := listsHost(env["JULIA_NO_VERIFY_HOSTS"], host) || listsHost(env["JULIA_SSL_NO_VERIFY_HOSTS"], host)
	return !exempt
}

// listsHost matches a host against patterns that are separated by commas.
func listsHost(patterns, host string) bool {
	labels := strings.Split(strings.ToLower(host), ".")
	for pattern := range strings.SplitSeq(strings.ToLower(patterns), ",") {
		pattern = strings.TrimSpace(pattern)
		if pattern != "" && matchLabels(strings.Split(pattern, "."), labels) {
			return true
		}
	}
	return false
}

// matchLabels compares the parts between the dots. "*" stands for one label, and
// "**" for any number; at the end of a pattern, for at least one.
func matchLabels(pattern, labels []string) bool {
	if len(pattern) == 0 || len(labels) == 0 {
		return len(pattern) == len(labels)
	}
	switch pattern[0] {
	case "**":
		isLast := len(pattern) == 1
		return isLast || matchLabels(pattern[1:], labels) || matchLabels(pattern, labels[1:])
	case "*", labels[0]:
		return matchLabels(pattern[1:], labels[1:])
	}
	return false
}
