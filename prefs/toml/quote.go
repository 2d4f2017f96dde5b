package toml

import (
	"fmt"
	"strings"
)

// Quote writes s as a basic string. go-toml would choose a literal string,
// which is not how Julia writes preferences.
func Quote(s string) string {
	var b strings.Builder
	b.WriteByte('"')
	for _, r := range s {
		switch {
		case r == '"' || r == '\\':
			b.WriteByte('\\')
			b.WriteRune(r)
		case r < ' ' || r == 0x7f:
			fmt.Fprintf(&b, `\u%04X`, r)
		default:
			b.WriteRune(r)
		}
	}
	b.WriteByte('"')
	return b.String()
}

// List writes an array of strings.
func List(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// Key writes a dotted key, quoting the parts that need it.
func Key(path ...string) string {
	const bareCharacters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-"
	parts := make([]string, len(path))
	for i, part := range path {
		isBare := part != "" && strings.Trim(part, bareCharacters) == ""
		if !isBare {
			part = Quote(part)
		}
		parts[i] = part
	}
	return strings.Join(parts, ".")
}
