package fleet

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// name is a host's name around the number that tells it from its neighbours.
type name struct{ prefix, digits, suffix string }

// split takes the last number before the domain, or of an IP address the very last.
func split(host string) name {
	head := host
	if dot := strings.IndexByte(host, '.'); dot > 0 && !isNumber(host[:dot]) {
		head = host[:dot]
	}
	end := strings.LastIndexAny(head, "0123456789") + 1
	start := len(strings.TrimRight(head[:end], "0123456789"))
	if end == 0 || end-start > 18 {
		return name{prefix: host}
	}
	return name{host[:start], host[start:end], host[end:]}
}

// sortHosts puts gpu9 before gpu10, and drops repeats.
func sortHosts(hosts []string) []string {
	names := make([]name, len(hosts))
	for i, host := range hosts {
		names[i] = split(host)
	}
	slices.SortFunc(names, func(a, b name) int {
		return cmp.Or(cmp.Compare(a.prefix, b.prefix), cmp.Compare(a.suffix, b.suffix), len(a.digits)-len(b.digits), cmp.Compare(a.digits, b.digits))
	})
	for i, n := range names {
		hosts[i] = n.prefix + n.digits + n.suffix
	}
	return slices.Compact(hosts)
}

// Fold writes a group's hosts as Slurm and ClusterShell read them: gpu[001-064,070],login1.
func Fold(hosts []string) string {
	var parts []string
	for len(hosts) > 0 {
		first, n := split(hosts[0]), 1
		numbers := []string{first.digits}
		for ; n < len(hosts) && first.digits != ""; n++ {
			next := split(hosts[n])
			if next.prefix != first.prefix || next.suffix != first.suffix {
				break
			}
			numbers = append(numbers, next.digits)
		}
		if n == 1 {
			parts = append(parts, hosts[0])
		} else {
			parts = append(parts, first.prefix+"["+ranges(numbers)+"]"+first.suffix)
		}
		hosts = hosts[n:]
	}
	return strings.Join(parts, ",")
}

func ranges(numbers []string) string {
	var parts []string
	for len(numbers) > 0 {
		start, _ := strconv.Atoi(numbers[0])
		n := 1
		for n < len(numbers) && numbers[n] == fmt.Sprintf("%0*d", len(numbers[0]), start+n) {
			n++
		}
		if n == 1 {
			parts = append(parts, numbers[0])
		} else {
			parts = append(parts, numbers[0]+"-"+numbers[n-1])
		}
		numbers = numbers[n:]
	}
	return strings.Join(parts, ",")
}
