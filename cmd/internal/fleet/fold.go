package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// maxDigits is what fits an int.
const maxDigits = 18

// hostName is a host's name, split around the number that tells it from its neighbours.
type hostName struct{ prefix, digits, suffix string }

// splitHost takes the last number before the domain, or of an IP address the very last.
func splitHost(host string) hostName {
	const digits = "0123456789"
	head, _, _ := strings.Cut(host, ".")
	if isNumber(head) {
		head = host
	}
	end := strings.LastIndexAny(head, digits) + 1
	start := len(strings.TrimRight(head[:end], digits))
	if end == 0 || end-start > maxDigits {
		return hostName{prefix: host}
	}
	return hostName{prefix: host[:start], digits: host[start:end], suffix: host[end:]}
}

// sortHosts puts gpu9 before gpu10, and drops repeats.
func sortHosts(hosts []string) []string {
	slices.SortFunc(hosts, func(first, second string) int {
		a, b := splitHost(first), splitHost(second)
		return cmp.Or(
			cmp.Compare(a.prefix, b.prefix),
			cmp.Compare(a.suffix, b.suffix),
			cmp.Compare(len(a.digits), len(b.digits)),
			cmp.Compare(a.digits, b.digits),
		)
	})
	return slices.Compact(hosts)
}

// Fold writes sorted hosts as Slurm and ClusterShell read them: gpu[001-064,070],login1.
func Fold(hosts []string) string {
	var parts []string
	for len(hosts) > 0 {
		first := splitHost(hosts[0])
		numbers := []string{first.digits}
		for _, host := range hosts[1:] {
			next := splitHost(host)
			if first.digits == "" || next.prefix != first.prefix || next.suffix != first.suffix {
				break
			}
			numbers = append(numbers, next.digits)
		}
		if len(numbers) == 1 {
			parts = append(parts, hosts[0])
		} else {
			parts = append(parts, first.prefix+"["+ranges(numbers)+"]"+first.suffix)
		}
		hosts = hosts[len(numbers):]
	}
	return strings.Join(parts, ",")
}

// ranges writes 001, 002, 003 and 007 as "001-003,007".
func ranges(numbers []string) string {
	var parts []string
	for len(numbers) > 0 {
		start, _ := strconv.Atoi(numbers[0])
		width := len(numbers[0])
		length := 1
		for length < len(numbers) && numbers[length] == fmt.Sprintf("%0*d", width, start+length) {
			length++
		}
		if length == 1 {
			parts = append(parts, numbers[0])
		} else {
			parts = append(parts, numbers[0]+"-"+numbers[length-1])
		}
		numbers = numbers[length:]
	}
	return strings.Join(parts, ",")
}
