package main

import "fmt"

// size spells a number of bytes in decimal units, such as "2.1 MB".
func size(bytes int64) string {
	value, unit := float64(bytes), "B"
	for _, next := range []string{"kB", "MB", "GB", "TB"} {
		if value < 999.95 {
			break
		}
		value, unit = value/1000, next
	}
	if unit == "B" {
		return fmt.Sprintf("%d B", bytes)
	}
	return fmt.Sprintf("%.1f %s", value, unit)
}

// count returns "1 link" or "2 links".
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// or returns what text points to, or fallback.
func or(text *string, fallback string) string {
	if text == nil {
		return fallback
	}
	return *text
}
